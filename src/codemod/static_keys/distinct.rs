//! `distinct` hides the whole of a list as soon as one object in it holds an apply-time value.

use super::shapes::is_shaped_list;
use crate::eval::{BoundExpr, Fault, one_line};
use crate::rewrite::{Code, Decline, Effects, FixBuilder, Proposal, Risk};

/// Drops such a `distinct`. The engine checks that it removes nothing today, and a later step deals
/// with the keys if they need it.
pub fn without_distinct(fault: &Fault<'_>) -> Result<Proposal, Decline> {
    let provenance = fault.node.provenance(&fault.origin);
    let (call, list) =
        provenance.references.iter().find_map(distinct_around).ok_or(Decline::NotApplicable)?;
    let mut fix = FixBuilder::default();
    fix.replace(&call, &Code::of(&list));
    fix.risk(Risk::new(
        "With inputs that repeat an element, the plan stops at a duplicate key where `distinct` dropped it.",
    ));
    fix.finish(format!("drop `distinct` from `{}`", one_line(call.text())), Effects::default())
}

/// The call of `distinct` on a list of objects that `reference` is written in, and that list.
fn distinct_around<'p>(reference: &BoundExpr<'p>) -> Option<(BoundExpr<'p>, BoundExpr<'p>)> {
    let mut found = None;
    reference.argument.value().walk(&mut |expr, enclosing| {
        let is_around = expr.span.contains(reference.expr.span);
        if let (Some([list]), []) = (expr.arguments_of("distinct").filter(|_| is_around), enclosing)
        {
            found = Some((reference.child(expr.unwrapped()), reference.child(list)));
        }
        is_around
    });
    found.filter(|(_, list)| {
        let holds_objects = list
            .value()
            .is_ok_and(|list| list.parts().all(|element| element.element_count().is_some()));
        is_shaped_list(list) && holds_objects
    })
}
