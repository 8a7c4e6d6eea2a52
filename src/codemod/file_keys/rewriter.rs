//! Fixes that change addresses: the same documents, keyed by file or by kind and name.

use super::documents::{Documents, Source};
use super::locals::{self, Basis};
use super::templates::{pieces, split_template, template_name};
use crate::edit::{LocalPlace, free_name};
use crate::eval::{BoundExpr, Scope};
use crate::rewrite::names::{free_binding, identifier};
use crate::rewrite::{
    Code, Decline, FixBuilder, KeyGroup, OldKeyCode, OldKeys, Proposal, code, make,
};
use crate::semantic::usages_of_local;
use crate::syntax::{ExprKind, For};
use crate::workspace::Declaration;

/// It does not apply if `basis` does not tell the keys, or adds nothing to the one before it.
pub fn rekey<'p>(
    scope: Scope<'p>,
    block: &'p Declaration,
    documents: &Documents<'p>,
    basis: Basis,
    old_keys: OldKeys,
) -> Result<Proposal, Decline> {
    if basis == Basis::Outline && !documents.any(&|it| matches!(it.source, Source::Read(_))) {
        return Err(Decline::NotApplicable);
    }
    let (group, mut fix) = (KeyGroup::of(scope, block), FixBuilder::default());
    let new_keys = FileKeyRewriter { group: &group, fix: &mut fix, basis }.new_keys(documents)?;
    with_new_keys(&mut fix, &group, new_keys)?;
    let noun = if basis == Basis::Files { "file" } else { "kind and name" };
    fix.finish(format!("key `{}` by {noun}", block.address()), group.effects(old_keys))
}

pub struct NewKeys {
    pub for_each: Code,
    /// A map from each new key to the old one, unless `for_each` is that.
    pub old_keys: Option<Code>,
}

/// Gives `group` its new `for_each`, and each use of an old key what it had.
pub fn with_new_keys(
    fix: &mut FixBuilder,
    group: &KeyGroup<'_>,
    NewKeys { mut for_each, old_keys }: NewKeys,
) -> Result<(), Decline> {
    let (module, first) = (group.module(), *group.siblings.first().ok_or(Decline::NotApplicable)?);
    let map = old_keys.clone().unwrap_or_else(|| for_each.clone());
    let is_named = map.as_named("local").is_some();
    let ending = if old_keys.is_some() { "old_keys" } else { "by_file" };
    let name = fix.free_local(module, &format!("{}_{ending}", identifier(first.name())));
    let old = OldKeyCode {
        map: if is_named { map.clone() } else { make::local(&name) },
        in_instance: old_keys.is_none().then(|| code!("each.value")),
        noun: "document".to_owned(),
        elements: Vec::new(),
    };
    if group.rewrite_usages(&old, fix)? && !is_named {
        let local = fix.ensure_local(module, LocalPlace::Above(first), &name, &map, None);
        if old_keys.is_none() {
            for_each = local;
        }
    }
    group.for_each_arguments().for_each(|it| fix.replace(&group.scope.node(it), &for_each));
    Ok(())
}

/// What the elements of a map under the new keys are.
#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    /// Nothing but the `for_each` comes this way, so locals may be rewritten.
    ValuesInPlace,
    Values,
    OldKeys,
}

impl Wanted {
    fn leaving_locals(self) -> Self {
        if self == Self::ValuesInPlace { Self::Values } else { self }
    }
}

struct FileKeyRewriter<'a, 'p> {
    group: &'a KeyGroup<'p>,
    fix: &'a mut FixBuilder,
    basis: Basis,
}

impl<'p> FileKeyRewriter<'_, 'p> {
    fn new_keys(&mut self, documents: &Documents<'p>) -> Result<NewKeys, Decline> {
        let for_each = self.map(documents, Wanted::ValuesInPlace)?;
        let has_own_keys = documents.any(&|it| {
            let Source::Mapped(For { key: Some(key), value, .. }, _) = it.source else {
                return false;
            };
            Code::of(&it.node.child(key)) != Code::of(&it.node.child(value))
        });
        let old_keys = has_own_keys.then(|| self.map(documents, Wanted::OldKeys)).transpose()?;
        Ok(NewKeys { for_each, old_keys })
    }

    fn map(&mut self, documents: &Documents<'p>, wanted: Wanted) -> Result<Code, Decline> {
        let node = &documents.node;
        Ok(match &documents.source {
            Source::Empty => code!("{}"),
            Source::Read(reading) => locals::documents(self.fix, reading, self.basis)?.by_key,
            Source::Rendered(each) => Code::of(node).with_key(&make::name(&each.clause.value_name)),
            Source::Listed(files) => {
                let items =
                    files.iter().map(|(name, it)| (make::string(name), Code::of(&node.child(it))));
                make::object(items).broken()
            }
            Source::Split(None) => {
                let name = split_template(node.expr).and_then(|(_, call, _)| template_name(call));
                name.and_then(|name| pieces(node, &make::string(name)))
                    .ok_or(Decline::NotApplicable)?
            }
            Source::Split(Some(each)) => {
                let of_file =
                    pieces(&node.child(&each.value), &make::name(&each.clause.value_name));
                let hole = (each.value.span, of_file.ok_or(Decline::NotApplicable)?);
                code!("merge(_maps...)", maps = Code::edited(node, &[hole]))
            }
            Source::Mapped(each, inner) => self.mapped(node, each, inner, wanted)?,
            Source::Converted(inner) => self.map(inner, wanted)?,
            Source::Local(name, definition) => self.local(name, definition, wanted)?,
            Source::Choice(results) => {
                let ExprKind::Conditional(parts) = &node.expr.kind else {
                    return Err(Decline::NotApplicable);
                };
                let (then, otherwise) =
                    (self.map(&results[0], wanted)?, self.map(&results[1], wanted)?);
                Code::edited(node, &[(parts[1].span, then), (parts[2].span, otherwise)])
            }
            Source::Joined(lists) => self.joined(lists, wanted)?,
        })
    }

    fn mapped(
        &mut self,
        node: &BoundExpr<'p>,
        each: &'p For,
        inner: &Documents<'p>,
        wanted: Wanted,
    ) -> Result<Code, Decline> {
        let collection =
            self.map(inner, if each.key.is_some() { wanted.leaving_locals() } else { wanted })?;
        let result = each.key.as_ref().filter(|_| wanted == Wanted::OldKeys).unwrap_or(&each.value);
        if result.is_name(&each.clause.value_name) {
            return Ok(collection);
        }
        let key = free_binding("key", &[&Code::of(node)]);
        let names = make::for_names(Some(&key.to_string()), &each.clause.value_name);
        let holes = [
            (each.clause.names_span, names),
            (each.clause.collection.span, collection),
            (each.value.span, Code::of(&node.child(result))),
        ];
        Ok(Code::edited(node, &holes).with_key(&key))
    }

    fn local(
        &mut self,
        name: &str,
        definition: &Documents<'p>,
        wanted: Wanted,
    ) -> Result<Code, Decline> {
        let is_only_here = self.group.is_sole_user(&usages_of_local(self.group.module(), name));
        if wanted != Wanted::ValuesInPlace || !is_only_here {
            return self.map(definition, wanted.leaving_locals());
        }
        let map = self.map(definition, wanted)?;
        self.fix.replace(&self.group.scope.node(definition.node.argument), &map);
        Ok(make::local(name))
    }

    /// Two lists may each have a file of one name, so their keys get a prefix.
    fn joined(&mut self, lists: &[Documents<'p>], wanted: Wanted) -> Result<Code, Decline> {
        let (mut prefixes, mut maps) = (Vec::<String>::new(), Vec::new());
        for list in lists {
            let prefix = free_name(prefix_of(list), |name| prefixes.iter().any(|it| it == name));
            maps.push(code!(
                r#"{ for key, document in _map : "${_prefix}/${key}" => document }"#,
                map = self.map(list, wanted)?,
                prefix = make::string(&prefix),
            ));
            prefixes.push(prefix);
        }
        Ok(make::call("merge", maps).broken())
    }
}

fn prefix_of<'p>(documents: &Documents<'p>) -> &'p str {
    match &documents.source {
        Source::Read(reading) => reading.block.name(),
        Source::Local(name, _) => name,
        Source::Mapped(_, inner) | Source::Converted(inner) => prefix_of(inner),
        Source::Choice(results) => {
            prefix_of(&results[usize::from(matches!(results[0].source, Source::Empty))])
        }
        _ => "files",
    }
}
