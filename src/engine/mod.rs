//! Proposes fixes, verifies each in memory, and repeats until nothing changes.

mod blockers;
mod candidate;
mod choose;
mod detect;
mod edited_tree;
mod log;
mod outcome;
mod rules;
mod scenario;
mod session;
mod targets;
#[cfg(test)]
mod tests;
mod tracker;
mod twins;
mod vendor;
mod verify;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::PathBuf;

pub use outcome::{
    Basis, BlockedFix, Covered, Finding, Fix, Grounds, Invocation, Move, Outcome, Upstream,
    Vendored,
};
use rayon::prelude::*;

pub use self::detect::ScenarioFindings;
pub use self::rules::has_fixes;
pub use self::scenario::{Scenario, Scenarios};
pub use self::verify::{
    Consequences, DEFAULT_KEYS, Ordering, changed_argument, has_secret_key, ignores_changes,
    is_secret_key, moved_blocks, unknown_deployments, why_no_moved_block,
};
use crate::codemod::Codemod;
pub use crate::codemod::Level;
pub use crate::rewrite::Risk;
use crate::rewrite::Settings;
use crate::syntax::Location;
use crate::workspace::{Group, Workspace};

#[derive(Clone, Default)]
pub struct Options {
    /// Those that may run, in their order.
    pub codemods: Vec<&'static Codemod>,
    pub unsafe_fixes: bool,
    pub preventive: bool,
    pub settings: Settings,
    /// Where nothing at a call helps, a fix may edit a copy of the download.
    pub vendors: bool,
    /// Faults that are certain, whatever tffix would doubt.
    pub reported: Vec<Reported>,
}

/// A block that a real plan has rejected.
#[derive(Clone)]
pub struct Reported {
    pub root: PathBuf,
    /// The folder of its module, and its address there.
    pub module: PathBuf,
    pub address: String,
    pub address_in_root: String,
    pub location: Location,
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

    /// Asked for each verified fix that the options allow.
    fn accepts(&self, _finding: &Finding, _fix: &Fix) -> bool {
        true
    }

    /// One of the workspace's groups is finished.
    fn group_done(&self) {}
}

/// Wants every finding, and accepts every fix.
pub struct Unattended;

impl Observer for Unattended {}

pub fn run(workspace: &Workspace, options: &Options, observer: &dyn Observer) -> Outcome {
    let run_group = |group| {
        let outcome = session::run(group, options, observer);
        observer.group_done();
        outcome
    };
    let outcomes: Vec<Outcome> = match observer.reviews_fixes() {
        true => workspace.groups.iter().map(run_group).collect(),
        false => {
            // The largest first, so that none is left to run alone at the end.
            let mut groups = Vec::from_iter(workspace.groups.iter().enumerate());
            groups.sort_by_cached_key(|(_, group)| Reverse(size(group)));
            let each = groups.into_iter().par_bridge().map(|(place, it)| (place, run_group(it)));
            BTreeMap::from_par_iter(each).into_values().collect()
        }
    };
    let unfollowed_units = workspace.unfollowed_units;
    Outcome { unfollowed_units, ..Outcome::combine(outcomes, workspace.problems.clone()) }
}

fn size(group: &Group) -> usize {
    let files = group.tree.modules().flat_map(|module| &module.files);
    files.map(|file| file.text.len()).sum::<usize>() * group.deployments.len()
}
