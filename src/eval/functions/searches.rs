//! Functions that look through values for one that will do.

use super::Ty::{Any, Bool, Bools, List, Number, Ordered, Sequence};
use super::arguments::{first_type, if_typed, items};
use super::{Arguments, Function};
use crate::eval::value::{
    Marks, Origin, Result, Type, Value, all_in_order, any_of, if_valid, invalid,
};

pub const FUNCTIONS: &[Function] = &[
    Function::passing("alltrue", &[Bools], |_| Type::Bool, |it| verdict(it, all_in_order)),
    Function::passing("anytrue", &[Bools], |_| Type::Bool, |it| verdict(it, any_of)),
    Function::handling("contains", &[Sequence, Any], Bool, contains)
        .giving(|it| if_typed(it, Type::Bool)),
    Function::handling("index", &[Sequence, Any], Number, index)
        .giving(|it| if_typed(it, Type::Number)),
    Function::handling("coalesce", &[Any], Any, coalesce).then_any(Any).taking_null(),
    Function::handling("coalescelist", &[Ordered], Any, coalescelist)
        .then_any(Ordered)
        .taking_null(),
    Function::passing("matchkeys", &[List, List, List], first_type, matchkeys),
];

fn verdict(arguments: &Arguments, fold: fn(Vec<Value>) -> Value) -> Result<Value> {
    let elements = arguments.items(0)?;
    arguments.context.spend(elements.len())?;
    if arguments.context.simulation.is_some() && arguments[0].holds_placeholder() {
        return Err(invalid("a bool is required"));
    }
    Ok(fold(elements.to_vec()).marked(&Marks::within(elements)))
}

fn contains(arguments: &Arguments) -> Result<Value> {
    let (sequence, wanted, context) = (&arguments[0], &arguments[1], arguments.context);
    context.spend_on([sequence])?;
    let found = match arguments.unknown_argument() {
        Some(unknown) if unknown.is_apply_time() || sequence.items().is_none() => unknown,
        _ if wanted.as_str().is_some() && sequence.is_wholly_known() => {
            Value::bool(items(sequence)?.iter().any(|it| it.as_str() == wanted.as_str()))
        }
        _ => {
            // One opaque verdict says as much as many.
            let mut has_opaque = false;
            let verdicts = items(sequence)?.iter().filter_map(|element| {
                let is_opaque = element.opaque_origin().or(wanted.opaque_origin()).is_some();
                if has_opaque
                    && is_opaque
                    && !element.holds_apply_time()
                    && !wanted.holds_apply_time()
                {
                    return None;
                }
                let verdict = element.equals(wanted, context);
                has_opaque |= verdict.opaque_origin().is_some();
                Some(verdict)
            });
            any_of(verdicts).marked(&sequence.marks)
        }
    };
    Ok(found.marked(&Marks::within(arguments.values)))
}

fn index(arguments: &Arguments) -> Result<Value> {
    if let Some(unknown) = arguments.unknown_argument() {
        return Ok(unknown);
    }
    arguments.context.spend_on(arguments.values)?;
    let may_be_it = |(_, it): &(usize, &Value)| {
        it.as_str().zip(arguments[1].as_str()).is_none_or(|(a, b)| a == b)
    };
    for (at, element) in arguments.items(0)?.iter().enumerate().filter(may_be_it) {
        let equal = element.equals(&arguments[1], arguments.context);
        if equal.as_bool() != Some(false) {
            let index = arguments.unknown_by([&equal]).unwrap_or(Value::number(at as f64));
            return Ok(index.marked(&arguments[0].marks).marked(&Marks::within(arguments.values)));
        }
    }
    Err(invalid("the list has no such element"))
}

fn coalesce(arguments: &Arguments) -> Result<Value> {
    let context = arguments.context;
    context.spend_on(arguments.values)?;
    let ty =
        Type::unify(&Vec::from_iter(arguments.values.iter().map(Value::ty))).unwrap_or(Type::Any);
    let mut candidates = Vec::new();
    for value in arguments.values.iter().filter(|it| !it.is_null() && it.as_str() != Some("")) {
        let converted = if_valid(value.convert(&ty, context))?.unwrap_or_else(|| value.clone());
        let is_unknown = value.as_unknown().is_some();
        candidates.push(if is_unknown { value.retyped(converted.ty()) } else { converted });
    }
    Ok(first_present(&candidates)?.marked(&Marks::within(arguments.values)))
}

fn coalescelist(arguments: &Arguments) -> Result<Value> {
    if arguments.values.iter().any(Value::is_chameleon) {
        return Err(invalid("a list is required"));
    }
    let all_known = arguments.values.iter().all(|value| value.as_unknown().is_none());
    let ty = if all_known { Type::shared_by(arguments.values) } else { Type::Any };
    let candidates =
        arguments.values.iter().filter(|it| !it.is_null() && it.element_count() != Some(0));
    let candidates: Vec<_> = candidates.map(|candidate| candidate.retyped(ty.clone())).collect();
    Ok(first_present(&candidates)?.marked(&Marks::within(arguments.values)))
}

/// The first of `candidates`, unless only the plan knows whether it is there or empty.
fn first_present(candidates: &[Value]) -> Result<Value> {
    fn doubt(candidate: &Value) -> Option<&std::rc::Rc<Origin>> {
        let doubtful = candidate.marks.assumed.as_ref().filter(|assumption| assumption.doubtful);
        candidate.opaque_origin().or(doubtful.map(|assumption| &assumption.origin))
    }
    let certain = candidates.iter().position(|candidate| doubt(candidate).is_none());
    let reached = candidates[..certain.map_or(candidates.len(), |at| at + 1)].iter().cloned();
    let chosen = reached.rev().reduce(|later, earlier| match doubt(&earlier) {
        Some(origin) => earlier.or_else(&later, origin),
        None => earlier,
    });
    chosen.ok_or_else(|| invalid("every argument is null or empty"))
}

/// Terraform gives an empty list as soon as it meets an apply-time element of the search set.
fn matchkeys(arguments: &Arguments) -> Result<Value> {
    let (values, keys, wanted) = (arguments.items(0)?, arguments.items(1)?, arguments.items(2)?);
    let context = arguments.context;
    if values.len() != keys.len() {
        return Err(invalid("there must be as many values as keys"));
    } else if !wanted.is_empty()
        && let Some(unknown) = arguments.unknown_by(&arguments.values[..2])
    {
        return Ok(unknown);
    }
    context.spend(keys.len().saturating_mul(arguments[2].size()) / 8)?;
    let types = [arguments[1].ty(), arguments[2].ty()];
    let ty = Type::unify(&types).ok_or_else(|| invalid("the keys must be of one type"))?;
    let (keys, wanted) = (arguments[1].convert(&ty, context)?, arguments[2].convert(&ty, context)?);
    let mut matched = Vec::new();
    for (value, key) in values.iter().zip(keys.parts()) {
        let mut verdicts = wanted.parts().map(|it| it.equals(key, context));
        match verdicts.find(|verdict| verdict.as_bool() != Some(false)) {
            Some(verdict) if verdict.is_apply_time() => return Ok(arguments[0].with_items(vec![])),
            Some(verdict) if verdict.as_bool().is_none() => {
                return Ok(verdict.retyped(arguments[0].ty()));
            }
            Some(_) => matched.push(value.clone()),
            None => {}
        }
    }
    Ok(arguments[0].with_items(matched).marked(&Marks::within(arguments.values)))
}
