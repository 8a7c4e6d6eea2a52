//! Code that a plan can evaluate, for a property of a value that it does not know.

use super::{Code, Decline, Proposal, Settings};
pub use crate::codemod::foresight::Question as Property;
use crate::eval::BoundExpr;

/// Plan-time code for `property` of `node`, which can stand in the place of `node`.
pub fn expression(node: &BoundExpr<'_>, property: Property, _: Settings) -> Result<Code, Decline> {
    let mut needs = Proposal::default();
    let text = crate::codemod::foresight::foreseen(node, property, &mut needs)?;
    let needs =
        super::code::Needs { changes: needs.changes, risks: needs.risks, ..Default::default() };
    Ok(Code::from_pattern(&text, &[]).needing(needs))
}
