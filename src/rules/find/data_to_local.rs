//! Turns a data source that only computes a value into a local.

use super::change_type::{mentions_of, sole_declaration};
use super::site::Subject;
use super::{Check, Edit, Match, Sources};
use crate::edit::{ChangeSet, free_name};
use crate::eval::{Reference, is_repeated, step_name};
use crate::rewrite::names::free_binding;
use crate::rewrite::{Code, NewBlock, code, make};
use crate::rules::language::{DataForm, Operation, Rule};
use crate::semantic::{Mention, addresses_of};
use crate::syntax::{Span, StepKind};
use crate::workspace::{Declaration, Module};

pub fn at(sources: Sources<'_>, rule: &'static Rule, subject: Subject<'_>) -> Option<Match> {
    let Operation::DataToLocal { attribute, forms } = &rule.operation else { return None };
    let message = format!("`{}` becomes a local", subject.address());
    Some(Match::new(
        (rule, subject.module),
        subject.header(),
        message,
        convert(sources, subject, attribute, forms),
    ))
}

fn convert(
    sources: Sources<'_>,
    subject: Subject<'_>,
    attribute: &str,
    forms: &[DataForm],
) -> Result<Edit, String> {
    let ((declaration, name), module) = (sole_declaration(subject)?, subject.module);
    if declaration.argument("depends_on").is_some() {
        return Err("It has a `depends_on`, which a local cannot have.".to_owned());
    } else if !addresses_of(sources.tree, (module, &name), sources.tests).is_empty() {
        return Err("A test overrides it, which it cannot do to a local.".to_owned());
    }
    let arguments =
        declaration.arguments().into_iter().filter(|it| !matches!(it.name(), "count" | "for_each"));
    let object = make::object(arguments.map(|it| (make::string(it.name()), Code::of_argument(it))));
    let forms = forms.iter().filter(|_| declaration.nested_blocks().is_empty());
    let (form, holes) = (forms.filter_map(|form| Some((form, form.from.matches(&object)?))).next())
        .ok_or("Its arguments have none of the forms that the rule knows.")?;
    let values = subject.site("").values();
    let value = for_each_instance(declaration, values.build(&form.to, &holes));

    let is_taken = |name: &str| module.local(name).is_some();
    let plain = Some(declaration.name()).filter(|it| !is_taken(it)).map(str::to_owned);
    let local = plain
        .unwrap_or_else(|| free_name(&format!("{}_{attribute}", declaration.name()), is_taken));
    let mut changes = ChangeSet::default();
    changes.replace(
        subject.file,
        subject.block.span,
        NewBlock::new("locals", &[]).argument(&local, &value).print(),
    );
    for mention in mentions_of(sources, subject, &name) {
        read_local(module, mention, (declaration, attribute), &local, &mut changes).ok_or_else(
            || format!("`{}` is not a read of `{attribute}`.", mention.location().text()),
        )?;
    }
    let claims = vec![format!("{}:local.{local}", module.dir.display())];
    let mut edit = Edit { claims, ..changes.into() };
    edit.expect_nothing_sensitive(subject, declaration, Check::Local(local.into()));
    Ok(edit)
}

/// `value` for each instance, under its key.
fn for_each_instance(declaration: &Declaration, value: Code) -> Code {
    let Some(meta) = declaration.meta_argument() else { return value };
    let all = Code::of_argument(meta).unwrapped();
    let [index, key, element] = ["index", "key", "value"].map(|it| free_binding(it, &[&value]));
    let value = value.replacing(&|part| match (part.as_named("count"), part.as_named("each")) {
        (Some("index"), _) => Some(index.clone()),
        (_, Some("key")) => Some(key.clone()),
        (_, Some("value")) => Some(element.clone()),
        _ => None,
    });
    match meta.name() {
        "count" => code!("[for _index in range(_all) : _value]", index, all, value),
        _ => code!("{ for _key, _element in _all : _key => _value }", key, element, all, value),
    }
}

/// Nothing where `mention` is more than a dependency, or a read of `attribute`.
fn read_local(
    module: &Module,
    mention: Mention<'_>,
    (declaration, attribute): (&Declaration, &str),
    local: &str,
    changes: &mut ChangeSet,
) -> Option<()> {
    let (file, local) = (mention.file, make::local(local).print());
    if mention.is_dependency() {
        changes.replace(file, mention.expr.span, local);
        return Some(());
    }
    let reference = Reference::parse(module, mention.expr)?;
    let is_indexed = is_repeated(declaration) || reference.rest.first()?.is_splat();
    let (read, later) = reference.rest.get(usize::from(is_indexed)..)?.split_first()?;
    step_name(read).filter(|name| *name == attribute)?;
    let is_needless = is_repeated(declaration)
        && match (&reference.rest[0].kind, later.first().map(|it| &it.kind)) {
            (StepKind::LegacySplat, Some(StepKind::Index(_))) => true,
            (_, next) => reference.rest[0].is_splat() && next.is_none(),
        };
    let start = if is_needless { reference.rest[0].span.start } else { read.span.start };
    changes.replace(file, reference.head(), local);
    changes.replace(file, Span::new(start, read.span.end), "");
    Some(())
}
