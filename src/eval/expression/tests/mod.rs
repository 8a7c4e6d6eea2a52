mod limits;
mod measured;
mod opaque;
mod simulation;

use super::{Context, evaluate_with};
use crate::eval::value::{Result, Value};
use crate::syntax::parse_expression;
use crate::workspace::Version;

const OLD: Version = Version::new(1, 5, 7);

fn context(version: Version, simulation: Option<bool>) -> Context {
    Context::new(version, env!("CARGO_MANIFEST_DIR").into(), Default::default(), simulation)
}

fn evaluated(text: &str, names: &[(&str, Value)], context: &Context) -> Result<Value> {
    let names = names.iter().map(|(name, value)| ((*name).into(), value.clone()));
    evaluate_with(&parse_expression(text).unwrap(), &Value::object(names.collect()), context)
}
