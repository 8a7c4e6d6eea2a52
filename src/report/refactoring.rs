//! What `rename`, `move` and `moved` say, as text and as JSON. Fields are only ever added.

use std::collections::BTreeSet;
use std::path::Path;

use serde::Serialize;

use super::json::{DeploymentRecord, Remark, deployment_record, pretty, problem_record};
use super::summary::{deployments_to_list, move_scripts};
use super::terminal::{Palette, printable};
use super::{
    Action, FixStatus, capitalise, counted, deployment_table, describe_deployment, patch, relative,
};
use crate::refactor::{Destroyed, Outcome, Refactoring, Undecided};
use crate::workspace::MovedBlock;

/// The text lists no more of one kind.
const MOST_LISTED: usize = 50;

pub struct RefactorReport<'a> {
    pub outcome: &'a Outcome,
    pub action: Action,
    pub base: &'a Path,
    /// The `tffix.toml` in use, or where a new one would be found.
    pub config_file: &'a Path,
}

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    refactorings: Vec<RefactoringRecord<'a>>,
    destroyed: Vec<InstanceRecord<'a>>,
    undecided: Vec<UndecidedRecord<'a>>,
    notes: &'a [String],
    problems: Vec<Remark<'a>>,
    files_written: usize,
    move_scripts: Vec<String>,
}

#[derive(Serialize)]
struct RefactoringRecord<'a> {
    summary: &'a str,
    safety: &'static str,
    status: FixStatus,
    risks: Vec<&'a str>,
    settled_by: BTreeSet<&'a str>,
    diff: String,
    files: Vec<String>,
    moves: Vec<MoveRecord>,
    secret_move_count: usize,
    deployments: Vec<DeploymentRecord<'a>>,
    unlisted_deployments: BTreeSet<String>,
}

#[derive(Serialize)]
struct MoveRecord {
    module: String,
    from: String,
    to: String,
}

#[derive(Serialize)]
struct InstanceRecord<'a> {
    root: String,
    address: &'a str,
}

#[derive(Serialize)]
struct UndecidedRecord<'a> {
    #[serde(flatten)]
    instance: InstanceRecord<'a>,
    reason: &'a str,
    candidates: &'a [String],
}

impl<'a> RefactorReport<'a> {
    fn refactorings(&self) -> impl Iterator<Item = (&'a Refactoring, FixStatus)> {
        let accepted = self.outcome.accepted.iter().map(|it| match &self.action {
            Action::Check | Action::Preview => (it, FixStatus::Available),
            Action::Write(done) if done.file_count == it.changes.len() => (it, FixStatus::Applied),
            Action::Write(_) => (it, FixStatus::WriteFailed),
        });
        accepted.chain(self.outcome.held_back.iter().map(|it| (it, FixStatus::HeldBack)))
    }

    pub fn text(&self, palette: Palette) -> String {
        let Outcome { destroyed, undecided, notes, problems, .. } = self.outcome;
        let mut lines = Vec::from_iter(
            self.refactorings().flat_map(|(it, status)| self.refactoring(it, status, palette)),
        );
        let heading = |count, rest: &str| {
            palette.paint(Palette::WARNING, &format!("{} {rest}:", counted(count, "instance")))
        };
        if !undecided.is_empty() {
            lines.push(heading(undecided.len(), "may have moved, and got no block"));
            lines.extend(listed(undecided.iter().map(
                |Undecided { instance, reason, candidates }| {
                    let perhaps = if candidates.is_empty() {
                        String::new()
                    } else {
                        format!(", perhaps to {}", candidates.join(" or "))
                    };
                    format!("{}{perhaps}\n    {reason}", self.instance(instance))
                },
            )));
        }
        if !destroyed.is_empty() {
            lines.push(heading(destroyed.len(), "would be destroyed"));
            lines.extend(listed(destroyed.iter().map(|it| self.instance(it))));
        }
        if self.refactorings().next().is_none() && undecided.is_empty() && problems.is_empty() {
            lines.push(
                palette.paint(Palette::STRONG, "No `moved` block is missing or to be removed."),
            );
        }
        lines.extend(notes.iter().map(|note| printable(&format!("note: {note}")).into_owned()));
        let label = palette.paint(Palette::ERROR, "error");
        lines.extend(
            problems.iter().map(|it| format!("{label}: {}", printable(&it.describe(self.base)))),
        );
        let unlisted = self.refactorings().flat_map(|(it, _)| &it.consequences.unlisted);
        lines.extend(deployments_to_list(unlisted.collect(), self.config_file, self.base));
        lines.extend(move_scripts(&self.action, palette));
        lines.join("\n") + "\n"
    }

    fn refactoring(&self, it: &Refactoring, status: FixStatus, palette: Palette) -> Vec<String> {
        let (summary, files) = (&it.summary, counted(it.changes.len(), "file"));
        let headline = match status {
            FixStatus::Applied => format!("{}: wrote {files}.", capitalise(summary)),
            FixStatus::Available => format!("{}: would write {files}.", capitalise(summary)),
            FixStatus::HeldBack => format!(
                "{}: held back as unsafe. `--unsafe-fixes` writes {files}.",
                capitalise(summary)
            ),
            FixStatus::Skipped | FixStatus::WriteFailed => {
                format!("{}: not written.", capitalise(summary))
            }
        };
        let moved = |MovedBlock { dir, from, to }: &MovedBlock| {
            self.in_folder(dir, format!("{from} -> {to}"))
        };
        let name = |path: &Path| relative(path, self.base);
        let covered = it
            .consequences
            .deployments
            .iter()
            .map(|it| format!("covers {}", describe_deployment(it, &name)));
        let risks = it.consequences.risks.iter().map(|risk| match &risk.resolved_by_flag {
            Some(flag) => format!("risk: {} `{flag}` lets tffix check.", risk.reason),
            None => format!("risk: {}", risk.reason),
        });
        [
            vec![palette.paint(Palette::STRONG, &headline)],
            listed(it.moved.iter().map(moved)),
            listed(covered),
            listed(risks),
        ]
        .concat()
    }

    fn instance(&self, it: &Destroyed) -> String {
        self.in_folder(&it.root, it.address.clone())
    }

    fn in_folder(&self, dir: &Path, text: String) -> String {
        if dir == self.base { text } else { format!("{}: {text}", relative(dir, self.base)) }
    }

    pub fn json(&self) -> String {
        let Outcome { destroyed, undecided, notes, problems, .. } = self.outcome;
        let instance = |it: &'a Destroyed| InstanceRecord {
            root: relative(&it.root, self.base),
            address: &it.address,
        };
        let written = match &self.action {
            Action::Write(written) => written,
            Action::Check | Action::Preview => &Default::default(),
        };
        pretty(&Document {
            version: 1,
            refactorings: self.refactorings().map(|(it, status)| self.record(it, status)).collect(),
            destroyed: destroyed.iter().map(instance).collect(),
            undecided: Vec::from_iter(undecided.iter().map(|it| UndecidedRecord {
                instance: instance(&it.instance),
                reason: &it.reason,
                candidates: &it.candidates,
            })),
            notes,
            problems: problems.iter().map(|it| problem_record(it, self.base)).collect(),
            files_written: written.file_count,
            move_scripts: written.move_scripts.iter().map(|it| it.display().to_string()).collect(),
        })
    }

    fn record(&self, it: &'a Refactoring, status: FixStatus) -> RefactoringRecord<'a> {
        let (base, found) = (self.base, &it.consequences);
        let moved = |it: &MovedBlock| MoveRecord {
            module: relative(&it.dir, base),
            from: it.from.to_string(),
            to: it.to.to_string(),
        };
        RefactoringRecord {
            summary: &it.summary,
            safety: if it.is_safe() { "safe" } else { "unsafe" },
            status,
            risks: found.risks.iter().map(|risk| risk.reason.as_str()).collect(),
            settled_by: found
                .risks
                .iter()
                .filter_map(|risk| risk.resolved_by_flag.as_deref())
                .collect(),
            diff: patch(&it.changes, base),
            files: it.changes.iter().map(|change| relative(&change.path, base)).collect(),
            moves: it.moved.iter().map(moved).collect(),
            secret_move_count: found.secret_moves.len(),
            deployments: found.deployments.iter().map(|it| deployment_record(it, base)).collect(),
            unlisted_deployments: found
                .unlisted
                .iter()
                .map(|id| deployment_table(id, self.config_file))
                .collect(),
        }
    }
}

fn listed(items: impl ExactSizeIterator<Item = String>) -> Vec<String> {
    let more = items.len().checked_sub(MOST_LISTED).filter(|more| *more > 0);
    let more = more.map(|more| format!("and {more} more, which `--format json` lists"));
    items.take(MOST_LISTED).chain(more).map(|item| format!("  {}", printable(&item))).collect()
}
