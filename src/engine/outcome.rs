//! What a run found and what it would write.

use std::path::PathBuf;

use crate::codemod::{Level, Risk};
use crate::edit::FileChange;
use crate::eval::TraceStep;
use crate::problem::Problem;
use crate::syntax::Location;

#[derive(Default)]
pub struct Outcome {
    /// By path and position. Latent ones are here with or without `preventive`.
    pub findings: Vec<Finding>,
    /// What the accepted fixes come to, by path, each against the file as it was read.
    pub changes: Vec<FileChange>,
    pub problems: Vec<Problem>,
    /// Calls of remote modules that have not been downloaded.
    pub unfollowed_calls: usize,
}

impl Outcome {
    /// The outcomes of independent groups as one.
    pub(super) fn combine(groups: Vec<Outcome>, problems: Vec<Problem>) -> Self {
        let mut all = Self { problems, ..Self::default() };
        let mut first_free_id = 0;
        for mut group in groups {
            let offset = first_free_id;
            for fix in group.findings.iter_mut().filter_map(|finding| finding.fix.as_mut()) {
                fix.id += offset;
                first_free_id = first_free_id.max(fix.id + 1);
            }
            all.findings.append(&mut group.findings);
            all.changes.append(&mut group.changes);
            all.problems.append(&mut group.problems);
            all.unfollowed_calls += group.unfollowed_calls;
        }
        let place =
            |finding: &Finding| (finding.location.file.path.clone(), finding.location.span.start);
        all.findings.sort_by_cached_key(place);
        all.findings.dedup_by(|later, first| first.absorb(later));
        all.changes.sort_by(|a, b| a.path.cmp(&b.path));
        all.problems.sort();
        all.problems.dedup();
        all
    }
}

/// One `count` or `for_each`, however many instances and roots reach it.
#[derive(Clone)]
pub struct Finding {
    pub level: Level,
    /// The expression, in the file as it was read.
    pub location: Location,
    /// In the first root that fails, without instance keys: `module.net.aws_route.out`.
    pub address: String,
    /// The folders of the roots that fail here. Never empty.
    pub roots: Vec<PathBuf>,
    pub message: String,
    /// From the expression to its cause.
    pub trace: Vec<TraceStep>,
    /// What the verdict rests on, and why a codemod declined. Each is a sentence.
    pub notes: Vec<String>,
    /// The codemod whose kind of fault this is, whether or not it has a fix.
    pub codemod: Option<&'static str>,
    pub fix: Option<Fix>,
    /// Where there is no fix: what to `-target` in the first root, one list for each apply that
    /// must come before a plain one.
    pub targets: Vec<Vec<String>>,
}

/// A proved change. Findings that one change repairs share an `id`.
#[derive(Clone)]
pub struct Fix {
    /// Unique within an outcome.
    pub id: usize,
    pub codemod: &'static str,
    /// What it does, in the imperative: "key `aws_route.out` by route table name".
    pub summary: String,
    /// Empty for a safe fix.
    pub risks: Vec<Risk>,
    /// Against the files as the fixes before it left them.
    pub changes: Vec<FileChange>,
    /// The folders of the roots that reach what it edits, sorted.
    pub roots: Vec<PathBuf>,
    /// The `moved` blocks among `changes`.
    pub moves: Vec<Move>,
    /// Moves whose old key is secret. They go to a private file and nowhere else.
    pub secret_moves: Vec<Move>,
    /// It is part of [`Outcome::changes`].
    pub accepted: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Move {
    pub root: PathBuf,
    pub from: String,
    pub to: String,
}

impl Finding {
    /// Takes in the same finding in another module, as a linked file gives.
    fn absorb(&mut self, other: &Finding) -> bool {
        let identity = |finding: &Finding| {
            let fix = finding.fix.as_ref().map(|fix| fix.id);
            (
                finding.location.file.path.clone(),
                finding.location.span,
                finding.level,
                finding.codemod,
                fix,
            )
        };
        let is_same = identity(self) == identity(other);
        if is_same {
            super::draft::add_new(&mut self.roots, &other.roots);
        }
        is_same
    }
}

impl Fix {
    pub fn is_safe(&self) -> bool {
        self.risks.is_empty()
    }
}
