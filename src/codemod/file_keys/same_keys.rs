//! Fixes that keep addresses: the plan is told what the number or the keys are going to be.

use super::outline::{self, Outline};
use super::reading::Reading;
use super::writer::{Basis, Writer, in_outline, real_key};
use super::{Keyed, Outcome, with_new_keys};
use crate::codemod::code::free_binding;
use crate::codemod::rekey::Family;
use crate::eval::{BoundExpr, Fault, Provenance, Reference};
use crate::rewrite::{OldKeys, Proposal};
use crate::syntax::{Expr, ExprKind, For, Span};

pub fn propose<'p>(
    fault: &Fault<'p>,
    provenance: &Provenance<'p>,
    reading: &Reading<'p>,
    basis: Basis,
) -> Outcome {
    let mut writer = Writer::new(basis);
    let whole = Reading::of(&reading.node);
    let inspection = inspection_of(provenance, reading);
    let is_plain = whole.is_some()
        && reading.attribute == "documents"
        && inspection.is_none()
        && !outline::is_outline(reading);
    if is_plain || (whole.is_some() && is_counted(&reading.node) && !outline::is_outline(reading)) {
        let reading = &Reading { attribute: "documents", ..reading.clone() };
        let Some(documents) = writer.documents(reading)? else { return Ok(None) };
        let in_order = format!("[for key in {} : {}[key]]", documents.keys, documents.by_key);
        for node in std::iter::once(reading.node.clone()).chain(repeats_of(reading)) {
            replace(
                &mut writer,
                &node,
                if is_counted(&node) { &documents.by_key } else { &in_order }.clone(),
            );
        }
    } else if basis == Basis::Outline {
        let outline = outline::add(reading, &mut writer)?;
        match (whole, inspection) {
            _ if outline::is_outline(reading) => {}
            (None, _) => {
                let steps = reading.node.reference().map_or(&[][..], |reference| reference.rest);
                let span = reading.node.expr.span;
                let head =
                    Span::new(span.start, steps.first().map_or(span.end, |step| step.span.start));
                let instances = writer.instances(reading, &outline);
                writer.changes.replace(reading.node.file(), head, instances);
            }
            (Some(_), Some((user, each))) => {
                inspect_outline(&mut writer, reading, &outline, &user, each)?
            }
            (Some(_), None) if outline.in_keys.is_empty() => {
                let manifests = writer.manifests(reading, &outline);
                replace(&mut writer, &reading.node, manifests);
            }
            (Some(_), None) => {
                return with_placeholders_in_keys(fault, writer, reading, &outline).map(Some);
            }
        }
    } else {
        return Ok(None);
    }
    let summary =
        format!("list the {} of `{}` while planning", reading.attribute, reading.block.address());
    Ok(Some(Proposal { summary, changes: writer.changes, ..Proposal::default() }))
}

/// The references in the same argument that are written like `reading`.
fn repeats_of<'p>(reading: &Reading<'p>) -> Vec<BoundExpr<'p>> {
    let references = Reference::all_in(reading.node.module(), reading.node.argument.value());
    let nodes = references.into_iter().map(|reference| reading.node.child(reference.expr));
    nodes.filter(|node| node.text() == reading.code()).collect()
}

fn replace(writer: &mut Writer, node: &BoundExpr<'_>, code: String) {
    writer.changes.replace(node.file(), node.expr.span, code);
}

fn is_counted(node: &BoundExpr<'_>) -> bool {
    node.argument
        .value()
        .parent_of(node.expr)
        .and_then(Expr::as_call)
        .is_some_and(|call| call.name == "length")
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
                .any(|part| !uses_of(part, &each.clause.value_name).is_empty());
            (is_collection && inspects && user.resolved().expr.span == reading.node.expr.span)
                .then(|| (user.clone(), &**each))
        },
    )
}

/// Where `expr` names the `for` variable `name`.
fn uses_of(expr: &Expr, name: &str) -> Vec<Span> {
    let mut spans = Vec::new();
    expr.free_references(&mut |found, root, _| {
        spans.extend(
            (root == name)
                .then(|| Span::new(found.span.start, found.span.start + name.len() as u32)),
        );
    });
    spans
}

/// Has the keys and the filter of `each` look at the outline, and its value at the real document.
fn inspect_outline(
    writer: &mut Writer,
    reading: &Reading<'_>,
    outline: &Outline,
    collection: &BoundExpr<'_>,
    each: &For,
) -> Result<(), String> {
    let (file, iteration) = (collection.file(), &each.clause);
    let base = if reading.attribute == "manifests" { "key" } else { "index" };
    let written = iteration.key_name.as_ref().filter(|name| *name != "_");
    let key = written.map_or_else(
        || free_binding(base, &[collection.argument.location().text()]),
        ToString::to_string,
    );
    let real = match reading.attribute {
        "manifests" => format!("{}[{key}]", writer.manifests(reading, outline)),
        _ => writer
            .documents(reading)?
            .map(|it| format!("{}[{}[{key}]]", it.by_key, it.keys))
            .unwrap_or_default(),
    };
    if written.is_none() {
        writer.changes.replace(
            file,
            iteration.names_span,
            format!("{key}, {}", iteration.value_name),
        );
    }
    replace(writer, collection, in_outline(reading, outline));
    uses_of(&each.value, &iteration.value_name)
        .into_iter()
        .for_each(|span| writer.changes.replace(file, span, &real));
    Ok(())
}

/// An object's name or namespace is apply-time, so its key cannot stay what it is.
fn with_placeholders_in_keys(
    fault: &Fault<'_>,
    mut writer: Writer,
    reading: &Reading<'_>,
    outline: &Outline,
) -> Result<Proposal, String> {
    let source = fault.node.resolved();
    if source.scope != fault.scope() || source.expr.span != reading.node.expr.span {
        return Err(format!(
            "The keys of `{}` hold a name that is not known until apply.",
            reading.code()
        ));
    }
    let for_each = writer.manifests(reading, outline);
    let old_keys =
        Some(format!("{{ for key in keys({for_each}) : key => {} }}", real_key(outline)));
    let summary = format!("key `{}` by paths that hold no apply-time name", fault.block.address());
    with_new_keys(
        &Family::of(fault.scope(), fault.block),
        writer,
        Keyed { for_each, old_keys },
        summary,
        OldKeys::ApplyTime,
    )
}
