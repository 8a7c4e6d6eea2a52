//! Unary and binary operators.

use super::{Bindings, Evaluator};
use crate::eval::value::{Error, Marks, Result, Type, Value, invalid, unknown_from};
use crate::syntax::{BinaryOperator, Expr, UnaryOperator};

impl Evaluator<'_> {
    pub(super) fn unary(
        &self,
        operator: UnaryOperator,
        operand: &Expr,
        bindings: &Bindings,
    ) -> Result<Value> {
        let operand = self.value(operand, bindings)?;
        match operator {
            UnaryOperator::Not => Ok(negated(self.truth(operand)?)),
            UnaryOperator::Negate => {
                self.numeric(BinaryOperator::Subtract, &Value::number(0.0), &operand)
            }
        }
    }

    pub(super) fn binary(
        &self,
        operator: BinaryOperator,
        [left, right]: &[Expr; 2],
        bindings: &Bindings,
    ) -> Result<Value> {
        if matches!(operator, BinaryOperator::And | BinaryOperator::Or) {
            return self.logical(operator == BinaryOperator::Or, [left, right], bindings);
        }
        let (left, right) = (self.value(left, bindings)?, self.value(right, bindings)?);
        if !matches!(operator, BinaryOperator::Equal | BinaryOperator::NotEqual) {
            return self.numeric(operator, &left, &right);
        }
        self.context.spend(left.size().min(right.size()))?;
        let equal = left.equals(&right, self.context);
        Ok(if operator == BinaryOperator::Equal { equal } else { negated(equal) })
    }

    /// A value as a condition: a bool, known or not.
    pub(super) fn truth(&self, value: Value) -> Result<Value> {
        let truth = value.convert(&Type::Bool, self.context)?;
        if truth.as_bool().is_some() || truth.as_unknown().is_some() {
            return Ok(truth);
        }
        let not_bool = invalid("a condition must be true or false");
        Ok(not_bool.simulated("bool", &[&truth], &[], self.context)?.unmasked().retyped(Type::Bool))
    }

    /// `&&` or `||`: an operand that is `decisive` settles it.
    fn logical(&self, decisive: bool, operands: [&Expr; 2], bindings: &Bindings) -> Result<Value> {
        let short_circuits = self.context.short_circuits();
        let operand = |expr| match self.value(expr, bindings).and_then(|it| self.truth(it)) {
            Err(limit @ Error::Limit(_)) => Err(limit),
            result => Ok(result),
        };
        let settles =
            |it: &Result<Value>| it.as_ref().is_ok_and(|it| it.as_bool() == Some(decisive));
        let left = operand(operands[0])?;
        if short_circuits && settles(&left) {
            return left;
        }
        let right = operand(operands[1])?;
        if short_circuits && settles(&right) {
            return right;
        }
        let (left, right) = match (left?, right) {
            (left, Err(_)) if short_circuits && left.as_unknown().is_some() => {
                self.note_risk(&left);
                return Ok(left.not_null());
            }
            (left, right) => (left, right?),
        };
        let operands = [&left, &right];
        let is_settled = operands.iter().any(|it| it.as_bool() == Some(decisive));
        let opaque = left.opaque_origin().or(right.opaque_origin());
        let result = match (unknown_from(operands, Type::Bool), opaque) {
            (Some(unknown), Some(origin)) if short_circuits => unknown.perhaps(origin),
            (Some(unknown), _) if unknown.is_apply_time() || !is_settled => unknown,
            _ => Value::bool(is_settled == decisive),
        };
        Ok(result.not_null().marked(&Marks::within(operands)))
    }

    fn numeric(&self, operator: BinaryOperator, left: &Value, right: &Value) -> Result<Value> {
        let left = left.convert(&Type::Number, self.context)?;
        let right = right.convert(&Type::Number, self.context)?;
        let operands = [&left, &right];
        let is_number = |it: &Value| it.as_number().is_some() || it.as_unknown().is_some();
        let result = match (left.as_number(), right.as_number()) {
            (Some(left), Some(right)) => computed(operator, left, right)?,
            _ if is_number(&left) && is_number(&right) => self.numeric_unknown(operator, operands),
            _ => invalid("an operand must be a number").simulated(
                &format!("{operator:?}"),
                &operands,
                &[],
                self.context,
            )?,
        };
        Ok(result.marked(&Marks::within(operands)))
    }

    /// Ranges settle a comparison only if they do not so much as touch.
    fn numeric_unknown(&self, operator: BinaryOperator, operands: [&Value; 2]) -> Value {
        let unknown = |ty| unknown_from(operands, ty).unwrap_or_else(Value::null).not_null();
        let asks_if_less = match operator {
            BinaryOperator::Less | BinaryOperator::LessOrEqual => true,
            BinaryOperator::Greater | BinaryOperator::GreaterOrEqual => false,
            _ => return unknown(Type::Number),
        };
        let [left, right] = operands.map(|operand| operand.number_range(self.context));
        if left.overlaps(right) {
            return unknown(Type::Bool);
        }
        let verdict = Value::bool((left.high < right.low) == asks_if_less);
        verdict.marked(&operands[0].marks).marked(&operands[1].marks)
    }
}

fn negated(truth: Value) -> Value {
    match truth.as_bool() {
        Some(value) => Value::bool(!value).marked(&truth.marks),
        None => truth.not_null_if_typed(),
    }
}

fn computed(operator: BinaryOperator, left: f64, right: f64) -> Result<Value> {
    let number = match operator {
        BinaryOperator::Less => return Ok(Value::bool(left < right)),
        BinaryOperator::LessOrEqual => return Ok(Value::bool(left <= right)),
        BinaryOperator::Greater => return Ok(Value::bool(left > right)),
        BinaryOperator::GreaterOrEqual => return Ok(Value::bool(left >= right)),
        BinaryOperator::Add => left + right,
        BinaryOperator::Subtract => left - right,
        BinaryOperator::Multiply => left * right,
        BinaryOperator::Divide => left / right,
        BinaryOperator::Modulo if right == 0.0 => left,
        BinaryOperator::Modulo => left % right,
        _ => f64::NAN,
    };
    if number.is_nan() {
        Err(invalid("the result is not a number"))
    } else {
        Ok(Value::number(number))
    }
}
