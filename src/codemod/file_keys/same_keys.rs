//! Fixes that keep addresses: the plan is told what the number or the keys are going to be.

use super::locals::{self, Basis};
use super::outline::{Outline, is_outline};
use super::reading::Reading;
use super::rewriter::{NewKeys, with_new_keys};
use crate::eval::{BoundExpr, Fault, Provenance, Reference};
use crate::rewrite::names::free_binding;
use crate::rewrite::{Code, Decline, Effects, FixBuilder, KeyGroup, OldKeys, Proposal, code, make};
use crate::syntax::{Expr, ExprKind, For};

pub fn propose<'p>(
    fault: &Fault<'p>,
    provenance: &Provenance<'p>,
    reading: &Reading<'p>,
    basis: Basis,
) -> Result<Proposal, Decline> {
    let mut fix = FixBuilder::default();
    let is_whole = Reading::of(&reading.node).is_some();
    let inspection = inspection_of(provenance, reading);
    let is_plain_list = reading.attribute == "documents" && inspection.is_none();
    if is_whole && !is_outline(reading) && (is_plain_list || is_counted(&reading.node)) {
        list_documents(&mut fix, &Reading { attribute: "documents", ..reading.clone() }, basis)?;
    } else if basis == Basis::Outline {
        let outline = Outline::ensure(reading, &mut fix)?;
        match inspection {
            _ if is_outline(reading) => {}
            _ if !is_whole => {
                let head = reading.node.reference().ok_or(Decline::NotApplicable)?.head();
                let instances = locals::instances(&mut fix, reading, &outline);
                fix.replace_span(reading.node.argument, head, &instances);
            }
            Some((collection, each)) => {
                inspect_outline(&mut fix, reading, &outline, &collection, each)?
            }
            None if outline.in_keys.is_empty() => {
                let manifests = locals::manifests(&mut fix, reading, &outline);
                fix.replace(&reading.node, &manifests);
            }
            None => return with_placeholders_in_keys(fault, fix, reading, &outline),
        }
    } else {
        return Err(Decline::NotApplicable);
    }
    let summary =
        format!("list the {} of `{}` while planning", reading.attribute, reading.block.address());
    fix.finish(summary, Effects::default())
}

/// Replaces `reading`, and each reference like it in the same argument.
fn list_documents(
    fix: &mut FixBuilder,
    reading: &Reading<'_>,
    basis: Basis,
) -> Result<(), Decline> {
    let locals::Keyed { keys, by_key } = locals::documents(fix, reading, basis)?;
    let in_order = code!("[for key in _keys : _by_key[key]]", keys, by_key);
    let references = Reference::all_in(reading.node.module(), reading.node.argument.value());
    let repeats = references.iter().map(|reference| reading.node.child(reference.expr));
    for node in repeats.filter(|it| Code::of(it) == reading.code()).chain([reading.node.clone()]) {
        fix.replace(&node, if is_counted(&node) { &by_key } else { &in_order });
    }
    Ok(())
}

fn is_counted(node: &BoundExpr<'_>) -> bool {
    let parent = node.argument.value().parent_of(node.expr);
    parent.and_then(Expr::as_call).is_some_and(|call| call.name == "length")
}

/// The `for` over the documents whose keys or filter look inside them, and its collection.
fn inspection_of<'p>(
    provenance: &Provenance<'p>,
    reading: &Reading<'p>,
) -> Option<(BoundExpr<'p>, &'p For)> {
    provenance.references.iter().rev().take_while(|user| user.scope == reading.node.scope).find_map(
        |user| {
            let ExprKind::For(each) = &user.argument.value().parent_of(user.expr)?.kind else {
                return None;
            };
            let is_collection = each.clause.collection.unwrapped().span == user.expr.span;
            let inspects = each
                .key
                .iter()
                .chain(&each.condition)
                .any(|part| part.uses_name(&each.clause.value_name));
            (is_collection && inspects && user.resolved().expr.span == reading.node.expr.span)
                .then(|| (user.clone(), &**each))
        },
    )
}

/// Has the keys and the filter of `each` look at the outline, and its value at the real document.
fn inspect_outline(
    fix: &mut FixBuilder,
    reading: &Reading<'_>,
    outline: &Outline,
    collection: &BoundExpr<'_>,
    each: &For,
) -> Result<(), Decline> {
    let (argument, clause) = (collection.argument, &each.clause);
    let is_map = reading.attribute == "manifests";
    let key = match clause.key_name.as_ref().filter(|name| *name != "_") {
        Some(written) => make::name(written),
        None => {
            let key =
                free_binding(if is_map { "key" } else { "index" }, &[&Code::of_argument(argument)]);
            let names = make::for_names(Some(&key.to_string()), &clause.value_name);
            fix.replace_span(argument, clause.names_span, &names);
            key
        }
    };
    let real = if is_map {
        locals::manifests(fix, reading, outline).index(&key)
    } else {
        let locals::Keyed { keys, by_key } = locals::documents(fix, reading, Basis::Outline)?;
        by_key.index(&keys.index(&key))
    };
    fix.replace(collection, &outline.read(reading));
    for span in each.value.spans_of_name(&clause.value_name) {
        fix.replace_span(argument, span, &real);
    }
    Ok(())
}

/// An object's name or namespace is apply-time, so its key cannot stay what it is.
fn with_placeholders_in_keys(
    fault: &Fault<'_>,
    mut fix: FixBuilder,
    reading: &Reading<'_>,
    outline: &Outline,
) -> Result<Proposal, Decline> {
    let source = fault.node.resolved();
    if source.scope != fault.scope() || source.expr.span != reading.node.expr.span {
        return Err(Decline::Because(format!(
            "The keys of `{}` hold a name that is not known until apply.",
            reading.code()
        )));
    }
    let for_each = locals::manifests(&mut fix, reading, outline);
    let old_key = outline.real_key(&code!("key"));
    let old_keys =
        Some(code!("{ for key in keys(_for_each) : key => _old_key }", for_each, old_key));
    let group = KeyGroup::of(fault.scope(), fault.block);
    with_new_keys(&mut fix, &group, NewKeys { for_each, old_keys })?;
    let summary = format!("key `{}` by paths that hold no apply-time name", fault.block.address());
    fix.finish(summary, group.effects(OldKeys::ApplyTime))
}
