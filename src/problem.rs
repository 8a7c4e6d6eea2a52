//! Input that could not be used. A problem changes the exit status but never stops a run.

use std::path::{Path, PathBuf};

use crate::workspace::relative;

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

    /// With its path spelt from `base`.
    pub fn describe(&self, base: &Path) -> String {
        let path = relative(&self.path, base);
        match self.position {
            Some((line, column)) => format!("{path}:{line}:{column}: {}", self.cause),
            None => format!("{path}: {}", self.cause),
        }
    }
}
