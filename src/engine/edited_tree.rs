//! A tree with edits made to it in memory.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::twins::with_twins;
use crate::edit::{ChangeSet, FileChange};
use crate::workspace::{Reach, Tree};

#[derive(Clone)]
pub struct EditedTree {
    pub tree: Arc<Tree>,
    /// Each edited file as it was before the first edit, and as it is.
    edited: BTreeMap<PathBuf, (Option<Arc<str>>, Arc<str>)>,
}

/// What `changes` come to in each file of `tree`. An error is a clause.
pub fn file_changes(tree: &Tree, changes: &ChangeSet) -> Result<Vec<FileChange>, String> {
    with_twins(tree, changes.apply().map_err(|_| "its edits overlap")?)
}

impl EditedTree {
    pub fn on(tree: &Arc<Tree>) -> Self {
        Self { tree: Arc::clone(tree), edited: BTreeMap::new() }
    }

    pub fn with_reach(&self, reach: Reach) -> Self {
        Self { tree: Arc::new(self.tree.with_reach(reach)), edited: self.edited.clone() }
    }

    pub fn with(&self, changes: &ChangeSet) -> Result<Self, String> {
        self.with_files(&file_changes(&self.tree, changes)?)
    }

    pub fn with_files(&self, changes: &[FileChange]) -> Result<Self, String> {
        let mut edited = self.edited.clone();
        let files: Vec<(PathBuf, Arc<str>)> =
            changes.iter().map(|change| (change.path.clone(), change.after().into())).collect();
        for (change, (path, after)) in changes.iter().zip(&files) {
            edited
                .entry(path.clone())
                .or_insert_with(|| (change.before.clone(), Arc::clone(after)))
                .1 = Arc::clone(after);
        }
        let tree = self
            .tree
            .with_files(&files)
            .map_err(|problem| format!("the result does not parse: {}", problem.cause))?;
        Ok(Self { tree: Arc::new(tree), edited })
    }

    pub fn is_same(&self, other: &EditedTree) -> bool {
        self.edited == other.edited
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.edited.keys().map(PathBuf::as_path)
    }

    pub fn changes(&self) -> Vec<FileChange> {
        let differing =
            self.edited.iter().filter(|(_, (before, after))| before.as_ref() != Some(after));
        differing
            .map(|(path, (before, after))| FileChange::new(path.clone(), before.clone(), after))
            .collect()
    }
}
