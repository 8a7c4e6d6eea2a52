//! Evaluates as a plan does.

pub mod expression;
mod functions;
mod trace;
pub mod value;

pub use trace::TraceStep;
