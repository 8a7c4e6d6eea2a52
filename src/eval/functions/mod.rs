//! The built-in functions of Terraform and OpenTofu.
//!
//! Each file lists its functions in a table that says how they treat unknowns, so that a body sees
//! only what it has asked to see.

mod arguments;
mod assumptions;
mod conversion;
mod encoding;
mod files;
mod format;
mod mappings;
mod network;
mod numbers;
mod pattern;
mod sampling;
mod searches;
mod sequences;
mod sets;
mod signature;
mod strings;
#[cfg(test)]
mod tests;
mod time;
mod yaml;

use std::borrow::Cow;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use smol_str::format_smolstr;

use self::arguments::Arguments;
pub use self::files::cleaned;
use self::signature::{Function, Ty, Unknowns};
use super::expression::Context;
use super::value::{Cause, Error, Marks, Origin, Result, Type, Value, invalid, unknown_from};

static FUNCTIONS: LazyLock<FxHashMap<&str, &Function>> = LazyLock::new(|| {
    let tables = [
        assumptions::FUNCTIONS,
        conversion::FUNCTIONS,
        encoding::FUNCTIONS,
        files::FUNCTIONS,
        format::FUNCTIONS,
        mappings::FUNCTIONS,
        network::FUNCTIONS,
        numbers::FUNCTIONS,
        pattern::FUNCTIONS,
        searches::FUNCTIONS,
        sequences::FUNCTIONS,
        sets::FUNCTIONS,
        strings::FUNCTIONS,
        time::FUNCTIONS,
        yaml::FUNCTIONS,
    ];
    tables.into_iter().flatten().map(|function| (function.name, function)).collect()
});

/// A provider's function, or one that is newer than tffix.
static UNFAMILIAR: Function = Function::unread("", &[], Ty::Any).then_any(Ty::Any).taking_null();

/// Calls a built-in function.
pub fn call(name: &str, arguments: Vec<Value>, context: &Context) -> Result<Value> {
    let function = FUNCTIONS.get(name).copied().unwrap_or(&UNFAMILIAR);
    if !function.takes(arguments.len()) {
        return Err(Error::Invalid(format_smolstr!("wrong number of arguments to `{name}`")));
    }
    let result = match apply(function, name, &arguments, context) {
        Ok(result) if result.opaque_origin().is_some() => {
            sampling::retry(function, &arguments, context)?
                .unwrap_or_else(|| result.with_doubt_of(&arguments))
        }
        Ok(result) => result,
        Err(error) => {
            let mut marks = Marks::default();
            arguments.iter().for_each(|argument| marks.add(&argument.marks));
            // A null is to blame, whatever a placeholder beside it stands for.
            let is_certain = !function.takes_null && arguments.iter().any(Value::is_null);
            let suspects = Vec::from_iter(arguments.iter().filter(|_| !is_certain));
            marks.carry(error.simulated(name, &suspects, &[], context))?
        }
    };
    Ok(if function.never_null { result.not_null_if_typed() } else { result })
}

/// Calls a function whose last argument is followed by `...`.
pub fn call_expanding(name: &str, mut arguments: Vec<Value>, context: &Context) -> Result<Value> {
    let last = arguments.pop().ok_or_else(|| invalid("there is no argument to expand"))?;
    if last.is_apply_time() {
        return Ok(last.retyped(Type::Any));
    }
    let expanded = sampling::sample_of(&last, Ty::Sequence, super::expression::SAMPLE_LENGTH);
    let Some(items) = expanded.items() else {
        let not_a_list = invalid("only a list can be expanded");
        return not_a_list.simulated(name, &[&last], &Vec::from_iter(&arguments), context);
    };
    context.spend(items.len())?;
    let mut marks = last.marks.clone();
    if let Some(sampling) = last.sampling() {
        // What the other arguments hold is there however few elements the last has.
        let doubtful = sampling.doubtful && !arguments.iter().any(Value::holds_apply_time);
        marks.assume(&super::value::Assumption::new(&sampling.origin, doubtful));
    }
    arguments.extend_from_slice(items);
    marks.carry(call(name, arguments, context))
}

fn apply(function: &Function, name: &str, given: &[Value], context: &Context) -> Result<Value> {
    let mut values = Cow::from(given);
    for (at, argument) in given.iter().enumerate() {
        if argument.is_null() && !function.takes_null {
            return Err(invalid("an argument must not be null"));
        } else if !function.parameter(at).plainly_admits(argument) {
            values.to_mut()[at] = function.parameter(at).admit(argument, context)?;
        }
    }
    if function.joins {
        values = sampling::doubt_on_elements(values.into_owned()).into();
    }
    let mut marks = Marks::default();
    let unknown = match function.unknowns {
        Unknowns::Spread => {
            context.spend_on(&*values)?;
            marks = Marks::within(&*values);
            values.iter().filter(|it| !it.is_wholly_known()).collect()
        }
        Unknowns::PassInside => {
            values.iter().for_each(|value| marks.add(&value.marks));
            values.iter().filter(|it| it.as_unknown().is_some()).collect()
        }
        Unknowns::Handled => Vec::new(),
    };
    let arguments = Arguments { name, values: &values, gives: function.gives, context };
    if !unknown.is_empty()
        && let Some(unknown) = unknown_from(unknown, arguments.result_type())
    {
        return Ok(unknown.marked(&marks.without_assumption()));
    }
    let result = (function.body)(&arguments)?;
    // What a function builds is about as much work as it has elements, or as it is long.
    if function.unknowns != Unknowns::Handled {
        context.spend(result.element_count().unwrap_or_else(|| result.size()))?;
    }
    Ok(result.marked(&marks))
}

/// The result of a call that the plan can work out and tffix cannot.
fn unread(arguments: &Arguments) -> Result<Value> {
    let Arguments { name, values, context, .. } = *arguments;
    let ty = arguments.result_type();
    let simulated =
        || invalid("not computed").simulated(name, &Vec::from_iter(values), &[], context);
    Ok(unknown_from(values, ty.clone()).or_else(|| simulated().ok()).unwrap_or_else(|| {
        Value::unknown(ty, &Origin::unplaced(Cause::Unread, format_smolstr!("{name}()")))
    }))
}
