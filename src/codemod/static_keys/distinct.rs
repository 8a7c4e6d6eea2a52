//! `distinct` hides the whole of a list as soon as one object in it holds an apply-time value.

use super::keyer::{Refusal, is_shaped_list};
use crate::codemod::code::operand;
use crate::eval::{BoundExpr, Fault, one_line};
use crate::rewrite::{Proposal, Risk};

/// Drops such a `distinct`. The proof shows that it removes nothing today, and a later step deals
/// with the keys if they need it.
pub fn without_distinct(fault: &Fault<'_>) -> Result<Proposal, Refusal> {
    let provenance = fault.node.provenance(&fault.origin);
    let (call, list) =
        provenance.references.iter().find_map(distinct_around).ok_or(Refusal::NoRule)?;
    let summary = format!("drop `distinct` from `{}`", one_line(call.text()));
    let mut proposal = Proposal { summary, ..Proposal::default() };
    proposal.changes.replace(call.file(), call.expr.span, operand(list.text()));
    let reason = "With inputs that repeat a member, the plan stops at a duplicate key where `distinct` dropped it.";
    proposal.risks.push(Risk::new(reason));
    Ok(proposal)
}

/// The call of `distinct` on a list of objects that `reference` is written in, and that list.
fn distinct_around<'p>(reference: &BoundExpr<'p>) -> Option<(BoundExpr<'p>, BoundExpr<'p>)> {
    let mut found = None;
    reference.argument.value().walk(&mut |expr, enclosing| {
        if let Some(call) = expr.as_call().filter(|call| call.name == "distinct")
            && let [list] = &*call.arguments
            && enclosing.is_empty()
        {
            found = Some((reference.child(expr.unwrapped()), reference.child(list)));
        }
        expr.span.contains(reference.expr.span)
    });
    found.filter(|(call, list)| {
        let holds_objects = list
            .value()
            .is_ok_and(|list| list.parts().all(|element| element.element_count().is_some()));
        call.expr.span.contains(reference.expr.span) && is_shaped_list(list) && holds_objects
    })
}
