//! Patches, diagnostics and machine formats. Nothing here does I/O, or prints a secret move.

mod advice;
mod causes;
mod deployments;
mod diagnostics;
mod github;
mod hunks;
mod job_summary;
mod json;
mod line_hash;
pub mod markdown;
mod names;
mod patch;
mod refactoring;
mod sarif;
mod summary;
mod terminal;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use serde::Serialize;

pub use deployments::{deployment_table, describe_deployment, shell_word};
pub use diagnostics::{diagnostics, fix_for_review, problems};
pub use github::github;
pub use job_summary::job_summary;
pub use json::json;
pub use names::{block_address, capitalise, counted, enclosing_block, grounds, level_name};
pub use patch::{patch, readable_patch};
pub use refactoring::RefactorReport;
pub use sarif::sarif;
pub use summary::summary;
pub use terminal::{Palette, printable};

use crate::codemod::Catalog;
use crate::engine::{Finding, Fix, Level, Outcome};
use crate::syntax::Location;
pub use crate::workspace::relative;

/// What a run found, and what it did about it.
pub struct Report<'a> {
    pub outcome: &'a Outcome,
    pub catalog: &'a Catalog,
    pub unused_ignores: &'a [UnusedIgnore],
    pub set_aside: SetAside,
    pub file_count: usize,
    /// The folder that paths are relative to.
    pub base: &'a Path,
    /// The `tffix.toml` in use, or where a new one would be found.
    pub config_file: &'a Path,
    /// The paths of the run, and the flags that chose its fixes, for a command that repeats it.
    pub paths: &'a [PathBuf],
    pub choices: Vec<String>,
    /// What the user must know of the plan log and the copies. Sentences.
    pub remarks: Vec<String>,
    pub action: Action,
    pub unsafe_fixes: bool,
    pub shows_latent: bool,
    /// The user was asked about each fix that the flags allow.
    pub reviewed: bool,
}

pub enum Action {
    Check,
    /// The accepted fixes are printed as one patch.
    Preview,
    Write(Written),
}

#[derive(Default)]
pub struct Written {
    pub file_count: usize,
    /// The ids of accepted fixes that did not land.
    pub failed_fixes: FxHashSet<usize>,
    /// Private files of `state mv` commands.
    pub move_scripts: Vec<PathBuf>,
}

pub struct UnusedIgnore {
    pub location: Location,
    pub message: String,
}

/// How many findings were left out, by reason.
#[derive(Clone, Copy, Default, Serialize)]
pub struct SetAside {
    pub ignored: usize,
    pub baselined: usize,
    pub unchanged: usize,
    pub not_in_plan_log: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
enum FixStatus {
    Applied,
    /// A run that writes would apply it.
    Available,
    /// It needs `--unsafe-fixes`.
    HeldBack,
    Skipped,
    WriteFailed,
}

impl<'a> Report<'a> {
    /// Those that are listed one by one.
    pub fn findings(&self) -> impl Iterator<Item = &'a Finding> {
        let is_shown = |finding: &&Finding| self.shows_latent || finding.level != Level::Latent;
        self.outcome.findings.iter().filter(is_shown)
    }

    /// Each once, however many findings it repairs.
    fn fixes(&self) -> impl Iterator<Item = &'a Fix> {
        let mut seen = FxHashSet::default();
        let fixes = self.findings().filter_map(|finding| finding.fix.as_ref());
        fixes.filter(move |fix| seen.insert(fix.id))
    }

    fn count(&self, level: Level) -> usize {
        self.outcome.findings.iter().filter(|finding| finding.level == level).count()
    }

    fn status(&self, fix: &Fix) -> FixStatus {
        match &self.action {
            _ if !fix.accepted && !fix.is_safe() && !self.unsafe_fixes => FixStatus::HeldBack,
            _ if !fix.accepted => FixStatus::Skipped,
            Action::Check | Action::Preview => FixStatus::Available,
            Action::Write(done) if done.failed_fixes.contains(&fix.id) => FixStatus::WriteFailed,
            Action::Write(_) => FixStatus::Applied,
        }
    }

    /// The finding in plain sentences, for formats that have one field for it all.
    fn describe(&self, finding: &Finding) -> String {
        let mut lines = vec![finding.message.clone()];
        lines.extend(finding.trace.iter().map(|step| names::describe_step(step, self.base)));
        lines.extend(finding.notes.iter().cloned());
        if let Some(fix) = &finding.fix {
            lines.push(format!("{}: {}", names::fix_label(fix, self.status(fix)), fix.summary));
            lines.extend(grounds(fix).map(|it| format!("safe: {it}")));
            lines.extend(fix.risks.iter().map(|risk| format!("risk: {}", risk.reason)));
        }
        if let Some(blocked) = &finding.blocked_fix {
            lines.push(format!("{}: {}", names::blocked_label(blocked), blocked.fix.summary));
            lines.push(format!("to write it, run: {}", advice::writing_command(blocked, self)));
        }
        let commands = advice::readable_target_commands(finding, self.base);
        lines.extend(commands.iter().map(|command| format!("first run: {command}")));
        lines.join("\n")
    }
}
