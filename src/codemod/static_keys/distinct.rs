//! `distinct` hides the whole of a list as soon as one object in it holds an apply-time value.

use super::keyer::{Refusal, is_shaped_list};
use crate::codemod::code::operand;
use crate::codemod::{Proposal, Risk};
use crate::eval::{Fault, Node, one_line};

/// Drops such a `distinct`. The proof shows that it removes nothing today, and a later step deals
/// with the keys if they need it.
pub fn without_distinct(fault: &Fault<'_>) -> Result<Proposal, Refusal> {
    let trail = fault.node.trail(&fault.origin);
    let (call, list) = trail.references.iter().find_map(distinct_around).ok_or(Refusal::NoRule)?;
    let summary = format!("drop `distinct` from `{}`", one_line(call.text()));
    let mut proposal = Proposal { summary, ..Proposal::default() };
    proposal.changes.replace(call.file(), call.expr.span, operand(list.text()));
    let reason = "With inputs that repeat a member, the plan stops at a duplicate key where `distinct` dropped it.";
    proposal.risks.push(Risk::new(reason));
    Ok(proposal)
}

/// The call of `distinct` on a list of objects that `reference` is written in, and that list.
fn distinct_around<'p>(reference: &Node<'p>) -> Option<(Node<'p>, Node<'p>)> {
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
            .is_ok_and(|list| list.parts().all(|member| member.member_count().is_some()));
        call.expr.span.contains(reference.expr.span) && is_shaped_list(list) && holds_objects
    })
}
