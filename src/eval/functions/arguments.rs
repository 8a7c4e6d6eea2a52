//! The arguments of a call, as a function's body reads them.

use smol_str::SmolStr;

use super::signature::Gives;
use crate::eval::expression::Context;
use crate::eval::value::{Entries, Result, Type, Value, invalid, unknown_from};

/// As many as the function takes, converted to the types of its parameters.
#[derive(Clone, Copy)]
pub struct Arguments<'a> {
    pub name: &'a str,
    pub values: &'a [Value],
    pub gives: Gives,
    pub context: &'a Context,
}

impl<'a> Arguments<'a> {
    pub fn text(&self, at: usize) -> Result<&'a str> {
        text(&self.values[at])
    }

    pub fn number(&self, at: usize) -> Result<f64> {
        number(&self.values[at])
    }

    pub fn integer(&self, at: usize) -> Result<i64> {
        integer(&self.values[at])
    }

    pub fn count(&self, at: usize) -> Result<usize> {
        self.integer(at)?.try_into().map_err(|_| invalid("a number must not be negative"))
    }

    pub fn items(&self, at: usize) -> Result<&'a [Value]> {
        items(&self.values[at])
    }

    pub fn entries(&self, at: usize) -> Result<&'a Entries> {
        self.values[at].entries().ok_or_else(|| invalid("a map is required"))
    }

    pub fn result_type(&self) -> Type {
        match self.gives {
            Gives::Always(ty) => ty.ty(),
            Gives::By(arguments) => arguments(self.values),
        }
    }

    /// The result, if any of `needed` holds an unknown.
    pub fn unknown_by<'v>(&self, needed: impl IntoIterator<Item = &'v Value>) -> Option<Value> {
        Some(unknown_from(needed, Type::Any)?.retyped(self.result_type()))
    }

    /// The result, if any argument is unknown as a whole.
    pub fn unknown_argument(&self) -> Option<Value> {
        self.unknown_by(self.values.iter().filter(|value| value.as_unknown().is_some()))
    }
}

impl std::ops::Index<usize> for Arguments<'_> {
    type Output = Value;

    fn index(&self, at: usize) -> &Value {
        &self.values[at]
    }
}

pub fn text(value: &Value) -> Result<&str> {
    value.as_str().ok_or_else(|| invalid("a string is required"))
}

pub fn number(value: &Value) -> Result<f64> {
    value.as_number().ok_or_else(|| invalid("a number is required"))
}

pub fn integer(value: &Value) -> Result<i64> {
    let whole = value.as_number().filter(|number| number.fract() == 0.0);
    Ok(whole.ok_or_else(|| invalid("a whole number is required"))? as i64)
}

pub fn items(value: &Value) -> Result<&[Value]> {
    value.items().ok_or_else(|| invalid("a list is required"))
}

pub fn list_of_texts<T: Into<SmolStr>>(texts: impl IntoIterator<Item = T>) -> Value {
    Value::list_of(Type::String, texts.into_iter().map(Value::string).collect())
}

/// The type of a function that gives what its first argument is.
pub fn first_type(values: &[Value]) -> Type {
    values[0].ty()
}

/// The type of a function that gives an element of its first argument.
pub fn element_type(values: &[Value]) -> Type {
    values[0].ty().element().cloned().unwrap_or(Type::Any)
}

/// `ty`, for a function that the plan does not call at all if it lacks the type of an argument.
pub fn if_typed(values: &[Value], ty: Type) -> Type {
    if values.iter().any(|it| it.is_apply_time() && it.ty() == Type::Any) { Type::Any } else { ty }
}
