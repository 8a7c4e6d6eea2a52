//! OpenTofu's `assume…` functions, by which an author refines an apply-time value.

use super::Ty::{Any, Number, Text};
use super::{Arguments, Function};
use crate::eval::value::{Error, Range, Result, Type, Value, invalid};

pub const FUNCTIONS: &[Function] = &[
    assuming("assumeequal", &[Any, Any], equal),
    assuming("assumenotnull", &[Any], not_null),
    assuming("assumestringprefix", &[Text, Text], string_prefix),
    assuming("assumelistlength", &[Any, Number, Number], |it| between(it, Type::list)),
    assuming("assumelistlengthmin", &[Any, Number], |it| at_least(it, Type::list)),
    assuming("assumelistlengthmax", &[Any, Number], |it| at_most(it, Type::list)),
    assuming("assumesetlength", &[Any, Number, Number], |it| between(it, Type::set)),
    assuming("assumesetlengthmin", &[Any, Number], |it| at_least(it, Type::set)),
    assuming("assumesetlengthmax", &[Any, Number], |it| at_most(it, Type::set)),
    assuming("assumemaplength", &[Any, Number, Number], |it| between(it, Type::map)),
    assuming("assumemaplengthmin", &[Any, Number], |it| at_least(it, Type::map)),
    assuming("assumemaplengthmax", &[Any, Number], |it| at_most(it, Type::map)),
];

type Collection = fn(Type) -> Type;

const fn assuming(
    name: &'static str,
    takes: &'static [super::Ty],
    body: fn(&Arguments) -> Result<Value>,
) -> Function {
    Function::handling(name, takes, Any, body).taking_null().maybe_null()
}

fn not_upheld() -> Error {
    invalid("an assumption was not upheld")
}

fn equal(arguments: &Arguments) -> Result<Value> {
    let (actual, assumed) = (&arguments[0], &arguments[1]);
    if assumed.holds_apply_time() {
        return Err(invalid("an assumed value must be known"));
    }
    let is_exact = |value: &Value| value.is_wholly_known() && !value.holds_placeholder();
    let actual = actual.convert(&assumed.ty(), arguments.context)?;
    match is_exact(&actual) && is_exact(assumed) && !actual.same_as(assumed) {
        true => Err(not_upheld()),
        false => Ok(assumed.clone().marked(&actual.marks.without_assumption())),
    }
}

fn not_null(arguments: &Arguments) -> Result<Value> {
    if arguments[0].is_null() { Err(not_upheld()) } else { Ok(arguments[0].clone().not_null()) }
}

fn string_prefix(arguments: &Arguments) -> Result<Value> {
    let value = arguments[0].clone();
    if let Some(origin) = arguments[1].opaque_origin() {
        return Ok(value.with_facts(|it| it.opaque_prefix = Some(origin.clone())));
    }
    let prefix = arguments.text(1)?;
    let is_refined = |it: &crate::eval::value::Refinements| it.prefix.starts_with(prefix);
    let is_exact = !value.holds_placeholder() && !arguments[1].holds_placeholder();
    match value.as_str() {
        Some(text) if is_exact && !text.starts_with(prefix) => Err(not_upheld()),
        _ if value.refinements(arguments.context).is_some_and(is_refined) => Ok(value),
        _ => Ok(value.starting_with(prefix)),
    }
}

fn between(arguments: &Arguments, collection: Collection) -> Result<Value> {
    bounded(arguments, collection, Some(&arguments[1]), Some(&arguments[2]))
}

fn at_least(arguments: &Arguments, collection: Collection) -> Result<Value> {
    bounded(arguments, collection, Some(&arguments[1]), None)
}

fn at_most(arguments: &Arguments, collection: Collection) -> Result<Value> {
    bounded(arguments, collection, None, Some(&arguments[1]))
}

fn bounded(
    arguments: &Arguments,
    collection: Collection,
    low: Option<&Value>,
    high: Option<&Value>,
) -> Result<Value> {
    let context = arguments.context;
    let value = arguments[0].convert(&collection(Type::Any), context)?;
    let own = value.length_range(context);
    let range = Range {
        low: low.and_then(Value::as_number).map_or(own.low, |it| it.max(own.low)),
        high: high.and_then(Value::as_number).map_or(own.high, |it| it.min(own.high)),
    };
    if range.low > range.high && !value.holds_placeholder() {
        return Err(not_upheld());
    } else if range.low == range.high {
        context.spend(range.low as usize)?;
    }
    // Bounds that only the plan knows may be equal, and then it knows the length of a list.
    let opaque = low.zip(high).and_then(|(low, high)| low.opaque_origin().or(high.opaque_origin()));
    let refined = value.with_facts(|refinements| refinements.range = range).settled(context);
    Ok(match opaque.filter(|_| refined.is_apply_time()) {
        Some(origin) => refined.perhaps(origin),
        None => refined,
    })
}
