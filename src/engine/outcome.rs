//! What a run found and what it would write.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use crate::codemod::Level;
use crate::edit::FileChange;
use crate::eval::TraceStep;
use crate::problem::Problem;
use crate::rewrite::Risk;
use crate::syntax::{Location, SourceFile};
use crate::workspace::{Address, Deployment, DeploymentId, Package, Program, Root};

#[derive(Default)]
pub struct Outcome {
    /// By path and position. Latent ones are here with or without `preventive`.
    pub findings: Vec<Finding>,
    /// What the accepted fixes come to, by path, each against the file as it was read.
    pub changes: Vec<FileChange>,
    /// The copies of downloads that they need besides.
    pub vendored: Vec<Vendored>,
    pub problems: Vec<Problem>,
    /// For each codemod with a rule that matches and is for other versions: one such place's reason, as a clause.
    pub unfit: BTreeMap<&'static str, String>,
    /// Calls of remote modules that have not been downloaded.
    pub unfollowed_calls: usize,
    /// Terragrunt units whose module is not on this machine.
    pub unfollowed_units: usize,
    /// The program of the first root that has any.
    pub downloader: Option<Program>,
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
            group.vendored.into_iter().for_each(|copy| all.add_copy(copy));
            all.problems.append(&mut group.problems);
            all.unfit.append(&mut group.unfit);
            all.unfollowed_calls += group.unfollowed_calls;
            all.downloader = all.downloader.or(group.downloader);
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

    /// Several groups may call different modules of one download.
    fn add_copy(&mut self, mut copy: Vendored) {
        match self.vendored.iter_mut().find(|it| it.package.copy == copy.package.copy) {
            Some(first) => {
                first.modules.append(&mut copy.modules);
                first.code.append(&mut copy.code);
                first.changes.append(&mut copy.changes);
                first.summaries.append(&mut copy.summaries);
            }
            None => self.vendored.push(copy),
        }
    }
}

/// One `count` or `for_each`, however many instances and roots reach it.
#[derive(Clone)]
pub struct Finding {
    pub level: Level,
    /// The expression, in the file as it was read.
    pub location: Location,
    /// Where that is in a download: the user's own code that leads to it.
    pub own_location: Option<Location>,
    /// In the first root that fails, without instance keys: `module.net.aws_route.out`.
    pub address: String,
    /// The folders of the roots that fail here. Never empty.
    pub roots: Vec<PathBuf>,
    pub message: String,
    /// From the expression to its cause.
    pub trace: Vec<TraceStep>,
    /// What the finding rests on, why a codemod declined, and what its fix leaves to do. Sentences.
    pub notes: Vec<String>,
    /// The codemod whose kind of fault this is, whether or not it has a fix.
    pub codemod: Option<&'static str>,
    /// All that take it for theirs. An ignore comment may name any of them.
    pub codemods: Vec<&'static str>,
    pub fix: Option<Fix>,
    /// Where there is none: one that needs a file which this run may not write.
    pub blocked_fix: Option<BlockedFix>,
    /// Where there is no fix: what to `-target` in the first root, one list for each apply that
    /// must come before a plain one. It is the same for all of that root's findings.
    pub targets: Arc<Vec<Vec<String>>>,
    /// Where those applies are run.
    pub invocation: Invocation,
}

/// A checked change. Findings that one change repairs share an `id`.
#[derive(Clone, Default)]
pub struct Fix {
    /// Unique within an outcome.
    pub id: usize,
    pub codemod: &'static str,
    /// What it does, in the imperative: "key `aws_route.out` by route table name".
    pub summary: String,
    /// Empty for a safe fix.
    pub risks: Vec<Risk>,
    /// What it rests on, if it is safe.
    pub grounds: Grounds,
    /// What else must be done with it, as sentences. Its findings show them.
    pub notes: Vec<String>,
    /// Against the files as the fixes before it left them.
    pub changes: Vec<FileChange>,
    /// The folders of the roots that reach what it edits, sorted.
    pub roots: Vec<PathBuf>,
    /// What the `moved` blocks among `changes` do in each deployment.
    pub moves: Vec<Move>,
    /// Moves whose old key is secret. They go to a private file and nowhere else.
    pub secret_moves: Vec<Move>,
    /// The deployments in which it may change addresses. A fix that changes none rests on none.
    pub deployments: Vec<Covered>,
    /// Further deployments that their roots may have.
    pub unlisted: Vec<DeploymentId>,
    /// It is part of [`Outcome::changes`].
    pub accepted: bool,
}

#[derive(Clone, Default, PartialEq, Eq)]
pub enum Grounds {
    /// The engine has compared the deployments before and after.
    #[default]
    Verification,
    /// A rule's new code is proved to give the values of the old.
    Proof,
    /// The author of the rule at this file and line vouches for it.
    Author(String),
}

#[derive(Clone)]
pub struct BlockedFix {
    pub fix: Fix,
    /// The files and folders that a run must be given as well.
    pub paths: Vec<PathBuf>,
    pub upstream: Option<Arc<Upstream>>,
}

/// What the fixes of a run would change in one download, together.
pub struct Upstream {
    pub package: Arc<Package>,
    pub changes: Vec<FileChange>,
}

/// A download to copy.
pub struct Vendored {
    pub package: Arc<Package>,
    /// The folders of the modules in it that are called, and their files.
    pub modules: Vec<PathBuf>,
    pub code: Vec<Arc<SourceFile>>,
    /// By their paths in the download.
    pub changes: Vec<FileChange>,
    /// Those of the fixes that make them.
    pub summaries: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Move {
    pub invocation: Invocation,
    pub from: Address,
    pub to: Address,
}

/// How a command is run for a deployment.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Invocation {
    pub program: Program,
    pub deployment: DeploymentId,
}

impl Invocation {
    pub fn of(deployment: &Deployment) -> Self {
        Self { program: deployment.root.program(), deployment: deployment.id.clone() }
    }

    /// For what is the same in all of its deployments.
    pub fn in_root(root: &Root) -> Self {
        let deployment = DeploymentId { root: root.dir.clone(), ..DeploymentId::default() };
        Self { program: root.program(), deployment }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Covered {
    pub id: DeploymentId,
    pub basis: Basis,
}

/// Where a deployment's old keys came from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Basis {
    State(PathBuf),
    /// It has never been applied.
    New,
    /// They follow from the configuration and its inputs.
    Source,
    /// They need a state that tffix does not have.
    Missing,
}

impl Finding {
    /// With no trace, codemod or fix.
    pub fn new(
        level: Level,
        location: Location,
        address: String,
        root: PathBuf,
        message: String,
    ) -> Self {
        Self {
            level,
            location,
            own_location: None,
            address,
            roots: vec![root],
            message,
            trace: Vec::new(),
            notes: Vec::new(),
            codemod: None,
            codemods: Vec::new(),
            fix: None,
            blocked_fix: None,
            targets: Arc::default(),
            invocation: Invocation::default(),
        }
    }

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
            crate::rewrite::add_new(&mut self.roots, &other.roots);
        }
        is_same
    }
}

impl Fix {
    pub fn is_safe(&self) -> bool {
        self.risks.is_empty()
    }
}
