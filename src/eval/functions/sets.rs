//! Functions of sets.

use rustc_hash::FxHashSet;

use super::Ty::{Any, Sequence, Set};
use super::arguments::items;
use super::{Arguments, Function};
use crate::eval::value::{Assumption, Marks, Range, Result, Type, Value, invalid};

pub const FUNCTIONS: &[Function] = &[
    Function::passing("setunion", &[Set], set_type, setunion).then_any(Set).joining(),
    Function::spreading("setintersection", &[Set], Set, |it| filtered(it, true))
        .then_any(Set)
        .giving(set_type),
    Function::spreading("setsubtract", &[Set, Set], Set, |it| filtered(it, false)).giving(set_type),
    Function::handling("setproduct", &[Sequence, Sequence], Any, setproduct)
        .then_any(Sequence)
        .giving(product_type)
        .sampling(),
];

fn set_type(values: &[Value]) -> Type {
    let types: Vec<_> = values.iter().map(Value::ty).collect();
    Type::set(Type::unify(types.iter().filter_map(Type::element)).unwrap_or(Type::Any))
}

fn setunion(arguments: &Arguments) -> Result<Value> {
    let elements: Vec<_> = arguments.values.iter().map(items).collect::<Result<_>>()?;
    Value::tuple(elements.concat()).convert(&arguments.result_type(), arguments.context)
}

/// The elements of the first set that all the others have, or that they lack.
fn filtered(arguments: &Arguments, keep_shared: bool) -> Result<Value> {
    let ty = arguments.result_type();
    let elements = |set: &Value| Ok(items(&set.convert(&ty, arguments.context)?)?.to_vec());
    let mut kept = elements(&arguments[0])?;
    for other in &arguments.values[1..] {
        let others: FxHashSet<_> = elements(other)?.iter().map(Value::fingerprint).collect();
        kept.retain(|element| others.contains(&element.fingerprint()) == keep_shared);
    }
    Ok(Value::set_of(ty.element().cloned().unwrap_or(Type::Any), kept))
}

fn setproduct(arguments: &Arguments) -> Result<Value> {
    let context = arguments.context;
    let mut marks = Marks::default();
    arguments.values.iter().for_each(|factor| marks.add(&factor.marks));
    let unmeasured =
        arguments.values.iter().filter(|it| it.as_unknown().is_some() || it.is_partial_set());
    if let Some(unknown) = arguments.unknown_by(unmeasured) {
        match unknown.opaque_origin() {
            Some(origin) if arguments.unknown_argument().is_none() => {
                marks.assume(&Assumption::new(origin, false))
            }
            _ => return Ok(bounded(unknown, arguments).marked(&marks.without_assumption())),
        }
    }
    let factors = arguments.values.iter().map(|factor| match factor.is_set() {
        true => Ok(factor.clone()),
        false => factor.convert(&Type::list(Type::Any), context),
    });
    let factors: Vec<_> = factors.collect::<Result<_>>()?;
    let factors: Vec<_> = factors.iter().map(items).collect::<Result<_>>()?;
    let count = factors.iter().fold(1_usize, |count, factor| count.saturating_mul(factor.len()));
    context.spend(count.saturating_mul(factors.len() + 2))?;
    let combination = |mut number: usize| {
        let mut elements = Vec::with_capacity(factors.len());
        for factor in factors.iter().rev() {
            elements.push(factor[number % factor.len()].clone());
            number /= factor.len();
        }
        elements.reverse();
        Value::tuple(elements)
    };
    let combinations: Vec<_> = (0..count).map(combination).collect();
    let product = match arguments.result_type() {
        Type::Set(element) => {
            context.spend(combinations.iter().map(Value::size).sum())?;
            Value::set_of((*element).clone(), combinations)
        }
        Type::List(element) => Value::list_of((*element).clone(), combinations),
        _ => return Err(invalid("a list or a set is required")),
    };
    Ok(product.marked(&marks))
}

/// Where every factor has a greatest length, the plan takes the product not to be empty.
fn bounded(product: Value, arguments: &Arguments) -> Value {
    let lengths =
        arguments.values.iter().map(|factor| factor.promised_length(arguments.context).high);
    let high: f64 = lengths.product();
    let is_exact =
        product.is_apply_time() && arguments.values.iter().all(|it| it.marks.assumed.is_none());
    if !is_exact || !high.is_finite() {
        return product;
    }
    product.within(Range::exactly(high).merged(), arguments.context)
}

fn product_type(values: &[Value]) -> Type {
    let types: Vec<_> = values.iter().map(Value::ty).collect();
    if types.contains(&Type::Any) {
        return Type::Any;
    }
    let elements = types.iter().map(|ty| Type::unify(ty.parts()).unwrap_or(Type::Any));
    let combination = Type::Tuple(elements.collect());
    let of_a_set = types.iter().any(|ty| matches!(ty, Type::Set(_)));
    if of_a_set { Type::set(combination) } else { Type::list(combination) }
}
