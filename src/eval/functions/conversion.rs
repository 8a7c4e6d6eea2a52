//! Functions that change a value's type or marks.

use super::Ty::{Any, Bool};
use super::{Arguments, Function};
use crate::eval::value::{Marks, Result, Type, Value};

pub const FUNCTIONS: &[Function] = &[
    conversion("tobool", |it| converted(it, Type::Bool)),
    conversion("tonumber", |it| converted(it, Type::Number)),
    conversion("tostring", |it| converted(it, Type::String)),
    conversion("tolist", |it| converted(it, Type::list(Type::Any))),
    conversion("toset", |it| converted(it, Type::set(Type::Any))),
    conversion("tomap", |it| converted(it, Type::map(Type::Any))),
    conversion("sensitive", |it| Ok(it[0].clone().sensitive())),
    conversion("nonsensitive", nonsensitive),
    conversion("ephemeralasnull", |it| Ok(it[0].clone())),
    Function::handling("issensitive", &[Any], Bool, issensitive).taking_null(),
];

const fn conversion(name: &'static str, body: fn(&Arguments) -> Result<Value>) -> Function {
    Function::handling(name, &[Any], Any, body).taking_null().maybe_null()
}

/// An apply-time argument loses its facts, and the type of its elements.
fn converted(arguments: &Arguments, ty: Type) -> Result<Value> {
    let converted = arguments[0].convert(&ty, arguments.context)?;
    Ok(if arguments[0].is_apply_time() { arguments[0].retyped(ty) } else { converted })
}

fn nonsensitive(arguments: &Arguments) -> Result<Value> {
    let mut value = arguments[0].clone();
    value.marks.sensitive = false;
    Ok(value)
}

fn issensitive(arguments: &Arguments) -> Result<Value> {
    let Marks { sensitive, .. } = arguments[0].marks;
    let unknown = arguments.unknown_argument().filter(|_| !sensitive);
    Ok(unknown.unwrap_or(Value::bool(sensitive)))
}
