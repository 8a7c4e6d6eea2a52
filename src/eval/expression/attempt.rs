//! `try` and `can`.

use std::rc::Rc;

use super::{Bindings, Evaluator};
use crate::eval::value::{Marks, Origin, Result, Type, Value, if_valid, invalid, unknown_from};
use crate::syntax::{Expr, ExprKind, Step, StepKind};

enum Attempt {
    Fails,
    /// The plan cannot tell, because of this unknown.
    ApplyTime(Value),
    /// Gives this, unless something opaque makes it fail.
    Gives(Value, Option<Rc<Origin>>),
}

impl Evaluator<'_> {
    /// `try(attempts...)`
    pub(super) fn first_valid(&self, attempts: &[Expr], bindings: &Bindings) -> Result<Value> {
        for (at, expr) in attempts.iter().enumerate() {
            match self.attempt(expr, bindings)? {
                Attempt::Fails => {}
                Attempt::ApplyTime(unknown) => return Ok(unknown),
                Attempt::Gives(value, None) => return Ok(value),
                Attempt::Gives(value, Some(risk)) => {
                    let later =
                        self.context.nested(|| self.first_valid(&attempts[at + 1..], bindings));
                    let Some(fallback) = if_valid(later)? else {
                        self.risk.replace(Some(risk));
                        return Ok(value);
                    };
                    return Ok(value.or_else(&fallback, &risk));
                }
            }
        }
        Err(invalid("no argument of `try` succeeds"))
    }

    /// `can(expr)`
    pub(super) fn is_valid(&self, expr: &Expr, bindings: &Bindings) -> Result<Value> {
        Ok(match self.attempt(expr, bindings)? {
            Attempt::Fails => Value::bool(false),
            Attempt::ApplyTime(unknown) => unknown.retyped(Type::Bool),
            Attempt::Gives(_, Some(risk)) => Value::unknown(Type::Bool, &risk),
            Attempt::Gives(value, None) => match value.opaque_origin() {
                Some(origin) => Value::unknown(Type::Bool, origin),
                None => Value::bool(true),
            },
        })
    }

    fn attempt(&self, expr: &Expr, bindings: &Bindings) -> Result<Attempt> {
        let outer_risk = self.risk.take();
        let attempt = self.attempt_alone(expr, bindings);
        self.risk.replace(outer_risk);
        attempt
    }

    fn attempt_alone(&self, expr: &Expr, bindings: &Bindings) -> Result<Attempt> {
        if !self.context.tries_by_value()
            && let Some(unknown) = self.apply_time_reference(expr, bindings)?
        {
            return Ok(Attempt::ApplyTime(unknown));
        }
        let Some(value) = if_valid(self.value(expr, bindings))? else { return Ok(Attempt::Fails) };
        Ok(match value.apply_time_part().filter(|_| self.context.tries_by_value()) {
            Some(part) => {
                Attempt::ApplyTime(part.retyped(Type::Any).marked(&Marks::within([&value])))
            }
            None => Attempt::Gives(value, self.risk.take()),
        })
    }

    /// An unknown held by any reference in `expr`, followed as far as its constant steps go.
    fn apply_time_reference(&self, expr: &Expr, bindings: &Bindings) -> Result<Option<Value>> {
        let mut references = Vec::new();
        expr.free_references(&mut |_, root, steps| references.push((root, steps)));
        let mut values = Vec::new();
        for (root, steps) in references {
            let constant = &steps[..steps.iter().take_while(|step| is_constant(step)).count()];
            values.extend(if_valid(self.reference(root, constant, bindings))?);
        }
        Ok(unknown_from(&values, Type::Any).filter(Value::is_apply_time))
    }
}

fn is_constant(step: &Step) -> bool {
    match &step.kind {
        StepKind::Attribute(_) | StepKind::LegacyIndex(_) => true,
        StepKind::Index(key) => matches!(key.kind, ExprKind::Number(_) | ExprKind::String(_)),
        StepKind::Splat | StepKind::LegacySplat => false,
    }
}
