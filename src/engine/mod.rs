//! Proposes fixes, proves each in memory, and repeats until nothing changes.

mod outcome;

use std::path::PathBuf;
use std::sync::Arc;

pub use outcome::{Finding, Fix, Level, Move, Outcome, Risk};

use crate::workspace::{State, Workspace};

#[derive(Clone, Default)]
pub struct Options {
    /// The names of the codemods that may run.
    pub codemods: Vec<&'static str>,
    pub unsafe_fixes: bool,
    pub preventive: bool,
    /// States given by the user, each with the absolute folder of its root if they named one. A
    /// root without one uses its own `terraform.tfstate`.
    pub states: Vec<(Option<PathBuf>, Arc<State>)>,
}

/// How a caller steers and watches a run. Called from several threads, unless `reviews_fixes`.
pub trait Observer: Sync {
    /// Asked once for each finding, before it has a fix. An unwanted one is dropped, unfixed.
    fn wants(&self, _finding: &Finding) -> bool {
        true
    }

    /// Whether to put fixes to `accepts`, one at a time and in order.
    fn reviews_fixes(&self) -> bool {
        false
    }

    /// Asked for each proved fix that the options allow.
    fn accepts(&self, _finding: &Finding, _fix: &Fix) -> bool {
        true
    }

    /// One of the workspace's groups is finished.
    fn group_done(&self) {}
}

pub fn run(workspace: &Workspace, options: &Options, observer: &dyn Observer) -> Outcome {
    todo!()
}
