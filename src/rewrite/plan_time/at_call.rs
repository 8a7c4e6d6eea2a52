//! Fixes that leave a module alone, and pass it the same value in a form whose shape a plan knows.

use crate::eval::{BoundExpr, Referent, one_line};
use crate::rewrite::builder::FixBuilder;
use crate::rewrite::code::Code;
use crate::rewrite::{Decline, Effects, Proposal};
use crate::semantic::Flow;

/// The outermost argument of a call that `subject` is no more than.
pub fn passed_argument<'p>(subject: &BoundExpr<'p>, flow: &Flow<'_, 'p>) -> Option<BoundExpr<'p>> {
    let (mut node, mut argument) = (subject.clone(), None);
    while let Some(reference) =
        node.reference().filter(|reference| !matches!(reference.referent, Referent::Block(_)))
    {
        let Some(definition) = flow.fuel.step(|| flow.definition(&node))? else { break };
        if matches!(reference.referent, Referent::Variable(_)) {
            argument = Some(definition.clone());
        }
        node = definition;
    }
    argument.filter(|argument| argument.declaration().is_some_and(|call| call.kind() == "module"))
}

pub fn replace_argument(passed: &BoundExpr<'_>, code: &Code) -> Result<Proposal, Decline> {
    let mut fix = FixBuilder::default();
    fix.replace(passed, code);
    let summary = format!("write `{}` in a form whose shape is known", one_line(passed.text()));
    fix.finish(summary, Effects::default())
}
