//! Input that could not be used. A problem changes the exit status but never stops a run.

use std::path::PathBuf;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Problem {
    /// Absolute.
    pub path: PathBuf,
    /// Line and column, both from 1.
    pub position: Option<(u32, u32)>,
    pub cause: String,
}

impl Problem {
    pub fn new(path: impl Into<PathBuf>, cause: impl ToString) -> Self {
        Self { path: path.into(), position: None, cause: cause.to_string() }
    }
}
