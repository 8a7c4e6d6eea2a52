//! Functions of numbers.

use super::Ty::{Number, Numbers, Sequence, Text};
use super::arguments::{if_typed, items, number};
use super::{Arguments, Function};
use crate::eval::value::{Error, Result, Type, Value, invalid};

/// Terraform refuses a longer `range`.
const LONGEST_RANGE: usize = 1024;

pub const FUNCTIONS: &[Function] = &[
    Function::spreading("abs", &[Number], Number, |it| real(it.number(0)?.abs())),
    Function::spreading("ceil", &[Number], Number, |it| real(it.number(0)?.ceil())),
    Function::spreading("floor", &[Number], Number, |it| real(it.number(0)?.floor())),
    Function::spreading("signum", &[Number], Number, |it| real(it.integer(0)?.signum() as f64)),
    Function::spreading("log", &[Number, Number], Number, |it| {
        real(it.number(0)?.log(it.number(1)?))
    }),
    Function::spreading("pow", &[Number, Number], Number, |it| {
        real(it.number(0)?.powf(it.number(1)?))
    }),
    Function::spreading("max", &[Number], Number, |it| folded(it.values, f64::max))
        .then_any(Number),
    Function::spreading("min", &[Number], Number, |it| folded(it.values, f64::min))
        .then_any(Number),
    Function::spreading("sum", &[Sequence], Number, sum).giving(|it| if_typed(it, Type::Number)),
    Function::spreading("parseint", &[Text, Number], Number, parseint),
    Function::spreading("range", &[Number], Numbers, range).then_up_to(2, Number),
];

fn real(number: f64) -> Result<Value> {
    if number.is_nan() {
        Err(invalid("the result is not a number"))
    } else {
        Ok(Value::number(number))
    }
}

fn folded(values: &[Value], fold: fn(f64, f64) -> f64) -> Result<Value> {
    let numbers: Vec<_> = values.iter().map(number).collect::<Result<_>>()?;
    real(numbers.into_iter().reduce(fold).unwrap_or(f64::NAN))
}

fn sum(arguments: &Arguments) -> Result<Value> {
    folded(items(&arguments[0].convert(&Numbers.ty(), arguments.context)?)?, |a, b| a + b)
}

fn parseint(arguments: &Arguments) -> Result<Value> {
    let base @ 2..=36 = arguments.integer(1)? else { return super::unread(arguments) };
    let parsed = i128::from_str_radix(arguments.text(0)?, base as u32);
    real(parsed.map_or(f64::NAN, |number| number as f64))
}

fn range(arguments: &Arguments) -> Result<Value> {
    let numbers: Vec<_> = arguments.values.iter().map(number).collect::<Result<_>>()?;
    let (start, end) =
        if let [start, end, ..] = numbers[..] { (start, end) } else { (0.0, numbers[0]) };
    let step = numbers.get(2).copied().unwrap_or(if end < start { -1.0 } else { 1.0 });
    if step == 0.0 || (end - start) * step < 0.0 {
        return Err(invalid("the step does not lead to the end"));
    }
    let count = ((end - start) / step).ceil() as usize;
    if count > LONGEST_RANGE {
        return Err(Error::Limit("a range has more than 1024 elements"));
    }
    let elements = (0..count).map(|at| Value::number(start + at as f64 * step));
    Ok(Value::list_of(Type::Number, elements.collect()))
}
