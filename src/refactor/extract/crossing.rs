//! What a reference takes across the boundary of a module: no more than the attribute that it reads.

use smol_str::SmolStr;

use crate::eval::value::Value;
use crate::eval::{Reference, Referent, Scope, is_repeated, is_single};
use crate::refactor::edits::Edits;
use crate::rewrite::names::{free_binding, identifier, label, plural, singular};
use crate::rewrite::{Code, code, make};
use crate::semantic::{Mention, references_through_locals};
use crate::syntax::{Span, StepKind};
use crate::workspace::{Declaration, Target};

pub struct Crossing<'a> {
    pub reference: Reference<'a>,
    /// Of a block's instances, unless they cross whole.
    pub attribute: Option<&'a SmolStr>,
    /// On the side of the referent.
    pub value: Code,
}

impl<'a> Crossing<'a> {
    pub fn of(scope: Scope<'a>, reference: Reference<'a>) -> Option<Self> {
        let block = match reference.referent {
            Referent::Block(block) => block,
            Referent::Variable(name) => return Some(Self::whole(reference, make::var(name))),
            Referent::Local(name) => return Some(Self::whole(reference, make::local(name))),
            Referent::Builtin("path", "module") => {
                return Some(Self::whole(reference, code!("path.module")));
            }
            Referent::Builtin(..) | Referent::Undeclared => return None,
        };
        // What may fail stays where a `try` or a condition guards it.
        let is_there = |name: &&SmolStr| match block.kind() {
            "module" if let Target::Module(called) = scope.target(block) => {
                scope.plan.tree.module(called).declaration("output", &[name]).is_some()
            }
            _ => is_single(block) || is_repeated(block),
        };
        let (all, Some(attribute)) =
            (make::reference(block), reference.attribute().filter(is_there))
        else {
            return Some(Self::whole(reference, make::reference(block)));
        };
        let value = match (block.argument("count"), block.argument("for_each")) {
            (Some(_), _) => code!("_all[*]", all).attribute(attribute),
            (_, Some(_)) => {
                let (key, item) = (
                    free_binding("key", &[&all]),
                    free_binding("item", &[&all, &make::name("key")]),
                );
                code!(
                    "{ for _key, _item in _all : _key => _value }",
                    key,
                    value = item.attribute(attribute),
                    item,
                    all
                )
            }
            _ => all.attribute(attribute),
        };
        Some(Self { reference, attribute: Some(attribute), value })
    }

    fn whole(reference: Reference<'a>, value: Code) -> Self {
        Self { reference, attribute: None, value }
    }

    pub fn block(&self) -> Option<&'a Declaration> {
        if let Referent::Block(block) = self.reference.referent { Some(block) } else { None }
    }

    /// For a variable or an output: `vpc_id`, `private_subnet_ids`.
    pub fn name(&self) -> String {
        let Some(block) = self.block() else {
            return self.reference.referent.name().unwrap_or("caller_path").to_owned();
        };
        let stem = stem(block);
        match self.attribute.map(|it| identifier(it)) {
            None if is_repeated(block) => plural(&singular(&stem)),
            None => stem,
            Some(name) if is_repeated(block) && name.starts_with(&stem) => plural(&singular(&name)),
            Some(name) if is_repeated(block) => {
                format!("{}_{}", singular(&stem), plural(&singular(&name)))
            }
            Some(name) if name.starts_with(&stem) => name,
            Some(name) if stem.ends_with(&format!("_{name}")) => stem,
            Some(name) => format!("{stem}_{name}"),
        }
    }

    /// `place` follows the name of the referent.
    pub fn description(&self, place: &str) -> String {
        let Some(block) = self.block() else {
            return match self.reference.referent {
                Referent::Builtin(..) => "The path of the calling module.".to_owned(),
                _ => format!("The value of {}{place}.", self.value),
            };
        };
        let address = block.address();
        let in_words = |name: &SmolStr| {
            let capitals = |word: &str| match word {
                "id" | "arn" | "ip" | "url" | "uri" | "dns" | "cidr" | "fqdn" | "json" | "vpc" => {
                    word.to_uppercase()
                }
                _ => word.to_owned(),
            };
            Vec::from_iter(name.split('_').map(capitals)).join(" ")
        };
        match (self.attribute.map(in_words), is_repeated(block), block.argument("count")) {
            (None, false, _) => format!("All the attributes of {address}."),
            (None, true, _) => format!("The instances of {address}."),
            (Some(words), false, _) => format!("The {words} of {address}."),
            (Some(words), true, Some(_)) => format!("The {words} of each instance of {address}."),
            (Some(words), true, None) => {
                format!("The {words} of each instance of {address}, by key.")
            }
        }
    }

    /// Whether it is sensitive as a whole. What only has sensitive parts keeps their marks.
    pub fn is_sensitive(&self, scope: Scope<'a>) -> bool {
        self.evaluate(scope).is_some_and(|value| value.marks.sensitive)
    }

    pub fn evaluate(&self, scope: Scope<'_>) -> Option<Value> {
        scope.plan.context.renew_allowance();
        crate::eval::expression::evaluate(&self.value.to_expr()?, &scope, &Default::default()).ok()
    }

    pub fn is_ephemeral(&self, scope: Scope<'a>) -> bool {
        let module = scope.module();
        let local = match self.reference.referent {
            Referent::Local(name) => module.local(name),
            _ => None,
        };
        let behind = local.into_iter().flat_map(|it| references_through_locals(module, it.value()));
        behind.chain([self.reference]).any(|it| match it.referent {
            Referent::Block(block) => block.kind() == "ephemeral",
            Referent::Variable(name) => module
                .declaration("variable", &[name])
                .is_some_and(|it| it.flag("ephemeral") == Some(true)),
            _ => false,
        })
    }

    /// Whether the reference stands for the whole of what crosses, and takes nothing out of it.
    pub fn is_used_whole(&self) -> bool {
        match (self.attribute, self.block().is_some_and(is_repeated), self.reference.rest) {
            (None, _, rest) => rest.is_empty(),
            (Some(_), false, rest) => rest.len() == 1,
            (Some(_), true, rest) => rest.len() == 2 && rest[0].is_splat(),
        }
    }

    /// Has the reference read `far`, which is this value on the other side.
    pub fn redirect(&self, mention: &Mention<'_>, far: &Code, edits: &mut Edits) {
        let (head, mut replace) =
            (self.reference.head(), |span, code: &str| edits.replace(mention.file, span, code));
        let is_repeated = self.block().is_some_and(is_repeated);
        match (self.attribute, self.reference.rest) {
            (None, _) if mention.file.slice(head) == far.to_string() => {}
            (Some(_), [attribute, ..]) if !is_repeated => {
                replace(Span::new(head.start, attribute.span.end), &far.to_string())
            }
            (Some(_), [pick, attribute, later @ ..]) => {
                let is_last_covered = matches!(
                    (&pick.kind, later.first().map(|it| &it.kind)),
                    (_, None) | (StepKind::LegacySplat, Some(StepKind::Index(_)))
                );
                if pick.is_splat() && is_last_covered {
                    return replace(Span::new(head.start, attribute.span.end), &far.to_string());
                }
                replace(head, &far.to_string());
                replace(attribute.span, "");
            }
            _ => replace(head, &far.to_string()),
        }
    }
}

/// Its label, and then what it is unless the label tells or the type says nothing.
fn stem(block: &Declaration) -> String {
    const GENERAL: [&str; 5] = ["external", "null", "random", "terraform", "time"];
    let (label, kind) =
        (identifier(&label(block)), block.type_name().and_then(|it| it.split_once('_')));
    match kind.filter(|(provider, _)| !GENERAL.contains(provider)) {
        Some((_, kind))
            if kind.split('_').all(|word| !label.contains(word)) && block.name() != "current" =>
        {
            format!("{label}_{kind}")
        }
        Some((_, kind)) if block.name() == "current" => kind.to_owned(),
        _ => label,
    }
}
