//! Keeps apply-time parts in sight when the shape of a result depends on something opaque.

use super::signature::{Function, Ty};
use crate::eval::expression::{Context, SAMPLE_LENGTH};
use crate::eval::value::{Assumption, Marks, Result, Type, Value, if_valid};

/// The assumed result with samples in place of the opaque arguments, if it holds anything
/// apply-time.
pub fn retry(function: &Function, arguments: &[Value], context: &Context) -> Result<Option<Value>> {
    if !function.samples || !arguments.iter().any(Value::holds_apply_time) {
        return Ok(None);
    }
    let samplings = arguments.iter().filter_map(Value::sampling);
    let Some(sampling) = samplings.max_by_key(|sampling| sampling.doubtful) else {
        return Ok(None);
    };
    let with_length = |length| {
        let sample = |(at, argument)| sample_of(argument, function.parameter(at), length);
        let samples: Vec<_> = arguments.iter().enumerate().map(sample).collect();
        if_valid(super::apply(function, function.name, &samples, context))
    };
    // Some functions need their lists to be equally long, or an index to be in range.
    let other_length = arguments.iter().find_map(Value::element_count);
    for length in [SAMPLE_LENGTH].into_iter().chain(other_length).chain([0]) {
        if let Some(result) = with_length(length)?.filter(Value::holds_apply_time) {
            let doubtful = sampling.doubtful
                && with_length(0)?.is_some_and(|emptiest| result.is_worse_than(&emptiest));
            return Ok(Some(result.assuming(&Assumption::new(&sampling.origin, doubtful))));
        }
    }
    Ok(None)
}

/// For an opaque argument: a collection of `length` elements, or that number.
pub fn sample_of(argument: &Value, parameter: Ty, length: usize) -> Value {
    if argument.opaque_origin().is_none() {
        return argument.clone();
    }
    match (argument.ty(), parameter) {
        (_, Ty::Number) => Value::number(length as f64).marked(&argument.marks),
        (_, Ty::Text | Ty::Bool) => argument.clone(),
        (Type::Any, Ty::Mapping) => argument.sampled(length),
        (Type::Any, _) => argument.retyped(Type::list(Type::Any)).sampled(length),
        _ => argument.sampled(length),
    }
}

/// Before collections are joined: moves the doubt about some onto their elements, so that it does
/// not fall on the elements of the others, which are there for certain.
pub fn doubt_on_elements(collections: Vec<Value>) -> Vec<Value> {
    let is_certain = |it: &Value| !it.marks.is_doubtful() && it.holds_apply_time();
    if !collections.iter().any(|it| it.marks.is_doubtful()) || !collections.iter().any(is_certain) {
        return collections;
    }
    collections.into_iter().map(|it| with_doubtful_elements(&it).unwrap_or(it)).collect()
}

fn with_doubtful_elements(collection: &Value) -> Option<Value> {
    let doubt = collection.marks.assumed.as_ref().filter(|assumption| assumption.doubtful)?;
    let doubted = |element: &Value| element.clone().assuming(doubt);
    let rebuilt = match collection.entries().filter(|_| collection.rest().is_none()) {
        Some(entries) => {
            Value::object(entries.iter().map(|(key, it)| (key.clone(), doubted(it))).collect())
        }
        None if collection.is_set() => return None,
        None => collection.with_items(collection.items()?.iter().map(doubted).collect()),
    };
    let assumed = Some(Assumption::new(&doubt.origin, false));
    Some(rebuilt.marked(&Marks { assumed, ..collection.marks }))
}
