//! Refactorings that a user asks for: renaming, moving, and the `moved` blocks for an edit of their own.
//!
//! `rename` and `extract` make edits, which `proof` checks on a second reading of the workspace.
//! `moved` compares the workspace with a revision or a state.

mod edits;
mod extract;
mod instances;
mod moved;
mod proof;
mod rename;
mod test_files;
mod to_file;
mod versions;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use self::extract::move_to_module;
pub use self::moved::{moves_from_revision, moves_from_states, prune};
pub use self::rename::rename;
pub use self::to_file::move_to_file;
use crate::edit::FileChange;
use crate::engine::Consequences;
use crate::problem::Problem;
use crate::rewrite::Risk;
use crate::rewrite::address_change::{MOVED_BLOCKS, doubt_about_version};
use crate::syntax::Location;
use crate::workspace::{Group, Module, MovedBlock, Overlay, Request, Workspace, relative};

/// Edits that land together.
#[derive(Default)]
pub struct Refactoring {
    /// In the imperative.
    pub summary: String,
    /// By path.
    pub changes: Vec<FileChange>,
    /// Those that it writes, or for `prune` removes.
    pub moved: Vec<MovedBlock>,
    pub consequences: Consequences,
}

#[derive(Default)]
pub struct Outcome {
    pub accepted: Option<Refactoring>,
    /// It needs `--unsafe-fixes`.
    pub held_back: Option<Refactoring>,
    /// What tffix cannot follow, and what is left to do. Sentences.
    pub notes: Vec<String>,
    /// Instances that no `moved` block would keep.
    pub destroyed: Vec<Destroyed>,
    pub undecided: Vec<Undecided>,
    pub problems: Vec<Problem>,
}

/// `address` has no key that is secret or made up.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Destroyed {
    pub root: PathBuf,
    pub address: String,
}

/// An instance that seems to have moved, and for which tffix writes no block.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Undecided {
    pub instance: Destroyed,
    /// A sentence.
    pub reason: String,
    pub candidates: Vec<String>,
}

/// What a refactoring works on.
pub struct Repository<'a> {
    pub workspace: &'a Workspace,
    /// What it was loaded by.
    pub request: &'a Request,
    /// The folder that messages spell paths from.
    pub base: &'a Path,
    /// Remote addresses whose calls it leaves alone, and the folders that hold their code.
    pub sources: &'a [(String, PathBuf)],
    pub unsafe_fixes: bool,
}

impl Refactoring {
    pub fn is_safe(&self) -> bool {
        self.consequences.risks.is_empty()
    }
}

impl<'a> Repository<'a> {
    fn module_at(&self, dir: &Path) -> Result<(&'a Group, &'a Module), String> {
        let found = self.workspace.module_at(dir);
        match (found, self.workspace.problems.iter().find(|it| it.path.parent() == Some(dir))) {
            (Some((_, module)), _) if module.downloaded => {
                Err(format!("{} is part of a downloaded module", self.path(dir)))
            }
            (Some(found), _) => Ok(found),
            (None, Some(problem)) => Err(problem.describe(self.base)),
            (None, None) => Err(format!(
                "{} has no Terraform or OpenTofu module; name its folder with `--in DIR`",
                self.folder(dir)
            )),
        }
    }

    /// The workspace of `paths` with other files.
    fn version(&self, paths: Vec<PathBuf>, overlay: Overlay) -> Workspace {
        let host = self.request.host.with_overlay(Arc::new(overlay));
        Workspace::load(&Request { paths, host, ..self.request.clone() }, crate::eval::read_unit)
    }

    fn outcome(&self, refactoring: Refactoring, notes: Vec<String>) -> Outcome {
        match refactoring.is_safe() || self.unsafe_fixes {
            true => Outcome { accepted: Some(refactoring), notes, ..Outcome::default() },
            false => Outcome { held_back: Some(refactoring), notes, ..Outcome::default() },
        }
    }

    /// An error where a root that reaches `module` has no `moved` blocks at all.
    fn doubt_about_moved_blocks(
        &self,
        group: &Group,
        module: &Module,
    ) -> Result<Option<Risk>, String> {
        let above = group.tree.modules_above([module.id]);
        match group.roots().find(|it| above.contains(&it.module) && it.version < MOVED_BLOCKS) {
            Some(root) => Err(format!(
                "`moved` blocks need Terraform 1.1, and {} is planned with an older version",
                self.folder(&root.dir)
            )),
            None => Ok(doubt_about_version(module)),
        }
    }

    /// For a sentence, in which `.` would be lost.
    fn folder(&self, dir: &Path) -> String {
        if dir == self.base { "this folder".to_owned() } else { self.path(dir) }
    }

    fn path(&self, path: &Path) -> String {
        relative(path, self.base)
    }

    fn place(&self, location: &Location) -> String {
        format!("{}:{}", self.path(&location.file.path), location.position().0)
    }
}
