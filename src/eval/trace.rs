//! The chain from a failing expression to its cause.

use crate::syntax::Location;

#[derive(Clone, Debug)]
pub struct TraceStep {
    pub location: Location,
    /// A clause about the code at `location`: "`var.ids` is passed here".
    pub message: String,
}
