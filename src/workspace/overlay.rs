//! Files as they are in another version than the one on disk: an earlier commit, or after an edit.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::Contents;
use super::locator::resolve;

/// By absolute path. Nothing stands for a file that this version lacks.
#[derive(Debug, Default)]
pub struct Overlay(BTreeMap<PathBuf, Option<Contents>>);

impl FromIterator<(PathBuf, Option<Contents>)> for Overlay {
    fn from_iter<I: IntoIterator<Item = (PathBuf, Option<Contents>)>>(files: I) -> Self {
        Self(files.into_iter().collect())
    }
}

impl Overlay {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Nothing for a file that is as on disk.
    pub fn get(&self, path: &Path) -> Option<Option<&Contents>> {
        if self.is_empty() {
            None
        } else {
            self.0.get(&resolve(Path::new(""), path)).map(Option::as_ref)
        }
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.0.keys().map(PathBuf::as_path)
    }

    /// Those at any depth that this version has.
    pub(super) fn files_under<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = &'a Path> {
        let inside =
            self.0.range(folder.to_owned()..).take_while(move |it| it.0.starts_with(folder));
        inside.filter(|(_, contents)| contents.is_some()).map(|(path, _)| path.as_path())
    }
}
