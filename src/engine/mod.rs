//! Proposes fixes, proves each in memory, and repeats until nothing changes.

mod draft;
mod findings;
mod outcome;
mod proof;
mod session;
mod settle;
mod states;
mod subject;
mod survey;
mod targets;
mod work;

use std::path::PathBuf;
use std::sync::Arc;

pub use outcome::{Finding, Fix, Move, Outcome};
use rayon::prelude::*;

pub use crate::codemod::{Level, Risk};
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
    let (states, mut problems) = states::assign(workspace, &options.states);
    let misplaced_state = !problems.is_empty();
    let run_group = |group| {
        let outcome = session::run(group, &states, options, observer);
        observer.group_done();
        outcome
    };
    let outcomes: Vec<Outcome> = match observer.reviews_fixes() {
        true => workspace.groups.iter().map(run_group).collect(),
        false => workspace.groups.par_iter().map(run_group).collect(),
    };
    problems.extend(workspace.problems.iter().cloned());
    let mut outcome = Outcome::combine(outcomes, problems);
    if misplaced_state {
        outcome.changes.clear();
        outcome.findings.iter_mut().for_each(|finding| finding.fix = None);
    }
    outcome
}
