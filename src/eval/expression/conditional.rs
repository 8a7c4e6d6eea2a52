//! `condition ? a : b`

use super::{Bindings, Evaluator};
use crate::eval::value::{Kind, Marks, Result, Type, Value, if_valid};
use crate::syntax::Expr;

impl Evaluator<'_> {
    pub(super) fn conditional(&self, parts: &[Expr; 3], bindings: &Bindings) -> Result<Value> {
        let [condition, then, otherwise] = parts;
        let condition = self.value(condition, bindings)?;
        self.choose(condition, |truth| self.value(if truth { then } else { otherwise }, bindings))
    }

    /// The result of `branch` for the truth of `condition`, of the type that both results share.
    pub(super) fn choose(
        &self,
        condition: Value,
        branch: impl Fn(bool) -> Result<Value>,
    ) -> Result<Value> {
        let condition = self.truth(condition)?;
        let mut marks = condition.marks.without_assumption();
        let result = match condition.as_bool() {
            Some(truth) => {
                marks.sensitive &= self.context.marks_conditionals();
                self.taken(branch(truth)?, || branch(!truth))?
            }
            None => {
                // A branch that fails may never be taken.
                let outcome = |truth| {
                    Ok(if_valid(branch(truth))?.unwrap_or_else(|| {
                        self.note_risk(&condition);
                        condition.retyped(Type::Any)
                    }))
                };
                self.undecided(&condition, &outcome(true)?, &outcome(false)?)?
            }
        };
        Ok(result.marked(&marks))
    }

    fn taken(&self, taken: Value, untaken: impl FnOnce() -> Result<Value>) -> Result<Value> {
        // No other result can change a string, so the work of finding it is spared.
        if taken.as_str().is_some() {
            return Ok(taken);
        }
        let risk = self.risk.take();
        let untaken = if_valid(untaken());
        self.risk.replace(risk);
        let Some(untaken) = untaken? else { return Ok(taken) };
        // Nor can a plain `null`, and to work out the type of a large value takes long.
        if matches!(untaken.kind, Kind::Null(Type::Any)) && !untaken.marks.sensitive {
            return Ok(taken);
        }
        let sensitive = untaken.marks.sensitive && self.context.marks_conditionals();
        let converted = self.converted(&taken, &self.shared_type(&taken, &untaken)?)?;
        Ok(converted.marked(&Marks { sensitive, ..Marks::default() }))
    }

    fn undecided(&self, condition: &Value, a: &Value, b: &Value) -> Result<Value> {
        let (context, ty) = (self.context, self.shared_type(a, b)?);
        if let Some(origin) = condition.opaque_origin() {
            return Ok(self.converted(a, &ty)?.or_else(&self.converted(b, &ty)?, origin));
        }
        let mut marks = a.marks.without_assumption();
        marks.add(&b.marks.without_assumption());
        let is_assumed = a.marks.assumed.is_some() || b.marks.assumed.is_some();
        let unknown = condition.retyped(if is_assumed { ty.loosened() } else { ty.clone() });
        let unknown = unknown.marked(&marks);
        if !context.has_refinements() {
            return Ok(unknown);
        }
        if a.is_null() && b.is_null() {
            return Ok(Value::from(Kind::Null(ty)).marked(&unknown.marks));
        }
        // What is opaque is taken not to be null, so as to raise no false alarm.
        let is_set = |it: &Value| it.is_never_null(context) || it.opaque_origin().is_some();
        let unknown = if is_set(a) && is_set(b) { unknown.not_null_if_typed() } else { unknown };
        let range = match a.ty() {
            _ if is_assumed || a.ty() != b.ty() => return Ok(unknown),
            Type::Number => a.number_range(context).spanning(b.number_range(context)),
            ty if ty.element().is_some() => {
                a.promised_length(context).spanning(b.promised_length(context))
            }
            _ => return Ok(unknown),
        };
        Ok(unknown.with_facts(|facts| facts.range = range).settled(context))
    }

    /// `Any` where the results do not agree: tffix knows too little of types to call that an error.
    fn shared_type(&self, a: &Value, b: &Value) -> Result<Type> {
        self.context.spend_on([a, b])?;
        Ok(match (a.ty(), b.ty()) {
            (Type::Any, ty) if a.is_null() => ty,
            (ty, Type::Any) if b.is_null() => ty,
            (Type::Any, _) | (_, Type::Any) => Type::Any,
            (a, b) => Type::unify([&a, &b]).unwrap_or(Type::Any),
        })
    }

    fn converted(&self, result: &Value, ty: &Type) -> Result<Value> {
        Ok(if_valid(result.convert(ty, self.context))?.unwrap_or_else(|| result.clone()))
    }
}
