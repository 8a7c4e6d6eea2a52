//! What a future caller of a module might pass, by which latent faults are found.

use super::Scope;
use super::plan::origin;
use super::value::{Cause, Type, Value};
use crate::workspace::Declaration;

/// The variable by which a module lets callers order it without `depends_on`.
pub const ORDERING_INPUT: &str = "module_depends_on";

/// Apply-time for an input that looks like an identifier, and otherwise known but not to us.
pub(super) fn input(_scope: Scope<'_>, variable: &Declaration, ty: &Type) -> Value {
    let computed =
        ["_id", "_ids", "_arn", "_arns"].iter().any(|ending| variable.name().ends_with(ending));
    let cause = if computed { Cause::Supposed } else { Cause::Input };
    Value::unknown(ty.clone(), &origin(cause, variable.address(), Some(variable.location())))
}
