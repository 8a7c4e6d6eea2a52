//! Evaluates one expression, given what its references mean.

use std::cell::Cell;
use std::path::PathBuf;
use std::rc::Rc;

use smol_str::SmolStr;

use super::value::{Result, Value};
use crate::syntax::{Expr, Iteration, Step};
use crate::workspace::Version;

/// What the references of an expression mean.
pub trait Environment {
    /// The value of the start of a reference, and how many of `steps` that took.
    fn resolve(&self, root: &str, steps: &[Step]) -> Result<(Value, usize)>;

    fn context(&self) -> &Context;
}

/// What every expression of one plan shares.
pub struct Context {
    pub version: Version,
    /// The folder that relative paths start from.
    pub working_dir: PathBuf,
    /// Set in a rehearsal, where nothing is apply-time: whether placeholders are reversed.
    pub rehearsal: Option<bool>,
}

impl Context {
    pub fn new(version: Version, working_dir: PathBuf, rehearsal: Option<bool>) -> Self {
        todo!()
    }

    /// Counts work against the plan's limit.
    pub fn spend(&self, work: usize) -> Result<()> {
        todo!()
    }

    /// Runs `inner` one level deeper, within the limit on depth.
    pub fn deeper<T>(&self, inner: impl FnOnce() -> Result<T>) -> Result<T> {
        todo!()
    }
}

/// The names that enclosing `for` clauses and `dynamic` blocks bind. Cheap to clone.
#[derive(Clone, Default)]
pub struct Bindings {}

impl Bindings {
    pub fn with(&self, name: SmolStr, value: Value) -> Self {
        todo!()
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        todo!()
    }
}

pub fn evaluate(expr: &Expr, environment: &dyn Environment, bindings: &Bindings) -> Result<Value> {
    todo!()
}

/// The bindings of each turn of a `for`. Nothing if its collection is apply-time; the turns of a
/// sample if it is known only to the plan.
pub fn turns(
    iteration: &Iteration,
    environment: &dyn Environment,
    bindings: &Bindings,
) -> Result<Option<Vec<Bindings>>> {
    todo!()
}

/// Calls a built-in function.
pub fn call(name: &str, arguments: Vec<Value>, context: &Context) -> Result<Value> {
    todo!()
}

/// `value` itself if its shape is known; for a collection known only to the plan, one of its type
/// with two unknown members, under made-up keys if it has keys.
pub fn sample(value: &Value) -> Value {
    todo!()
}
