//! A part of a `for` that reads none of its names is evaluated once, and not for each element.

use std::rc::Rc;

use super::{Bindings, Evaluator};
use crate::eval::value::{Origin, Result, Value};
use crate::syntax::Expr;

/// They are searched one by one.
const MOST_INVARIANTS: usize = 16;

pub(super) struct Invariant {
    expr: *const Expr,
    value: Value,
    risk: Option<Rc<Origin>>,
}

impl Evaluator<'_> {
    pub(super) fn once_if_invariant(
        &self,
        expr: &Expr,
        bindings: &Bindings,
        evaluate: impl FnOnce() -> Result<Value>,
    ) -> Result<Value> {
        if bindings.is_empty() {
            return evaluate();
        }
        if let Some(known) = self.invariants.borrow().iter().find(|it| std::ptr::eq(it.expr, expr))
        {
            self.risk.replace_with(|earlier| known.risk.clone().or(earlier.take()));
            return Ok(known.value.clone());
        }
        let (earlier_read, earlier_risk) =
            (self.outermost_read.replace(usize::MAX), self.risk.take());
        let first_inner = self.invariants.borrow().len();
        let result = evaluate();
        if self.outermost_read.get() > bindings.depth()
            && first_inner < MOST_INVARIANTS
            && let Ok(value) = &result
        {
            let mut invariants = self.invariants.borrow_mut();
            invariants.truncate(first_inner);
            invariants.push(Invariant {
                expr,
                value: value.clone(),
                risk: self.risk.borrow().clone(),
            });
        }
        self.outermost_read.update(|depth| depth.min(earlier_read));
        self.risk.replace_with(|own| own.take().or(earlier_risk));
        result
    }
}
