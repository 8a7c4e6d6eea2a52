//! A `count` or `for_each` that a plan rejects, in one module instance.

use std::rc::Rc;

use super::value::{Assumption, Cause, Origin};
use super::{BoundExpr, Meta, Scope};
use crate::workspace::Declaration;

#[derive(Clone)]
pub struct Fault<'p> {
    pub block: &'p Declaration,
    pub meta: Meta,
    /// The `count`, `for_each` or `enabled`.
    pub node: BoundExpr<'p>,
    /// The apply-time value that it rests on; one of them, if there are several.
    pub origin: Rc<Origin>,
    /// What decides it, where tffix cannot tell that the plan fails.
    pub doubt: Option<Rc<Assumption>>,
}

impl<'p> Scope<'p> {
    pub fn fault(self, block: &'p Declaration) -> Option<Fault<'p>> {
        let (meta, node) = self.meta_argument(block)?;
        if self.has_surely_known_instances(block) {
            return None;
        }
        let expansion = self.expansion(block);
        let value = expansion.fault.as_ref()?;
        let origin = Rc::clone(&value.as_unknown()?.origin);
        let guessed = (origin.cause == Cause::Guessed).then(|| Assumption::new(&origin, true));
        let assumed = value.marks.assumed.clone().filter(|assumption| assumption.doubtful);
        Some(Fault {
            block,
            meta,
            node,
            origin,
            doubt: guessed.or(assumed).or_else(|| self.doubt()),
        })
    }
}

impl<'p> Fault<'p> {
    pub fn scope(&self) -> Scope<'p> {
        self.node.scope
    }
}
