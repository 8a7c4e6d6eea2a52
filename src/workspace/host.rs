//! What Terraform's functions read from outside the configuration: files and the time.

use std::fs;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

/// The machine that tffix runs on, as far as the evaluator may see it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Host {
    /// When the run began, so that every plan in it has the same time.
    pub now: Timestamp,
}

impl Host {
    /// In bytes. Nothing unless `path` leads to a regular file.
    pub fn file_size(&self, path: &Path) -> Option<u64> {
        fs::metadata(path).ok().filter(fs::Metadata::is_file).map(|it| it.len())
    }

    pub fn has_folder(&self, path: &Path) -> bool {
        path.is_dir()
    }

    pub fn read(&self, path: &Path) -> Option<Vec<u8>> {
        match self.file_size(path)? {
            // A file of the kernel's claims to be empty, and may never end.
            0 => Some(Vec::new()),
            _ => fs::read(path).ok(),
        }
    }

    /// `folder` and all that is under it, each with whether it is a regular file. Links are followed.
    pub fn walk(
        &self,
        folder: &Path,
        max_depth: Option<usize>,
    ) -> impl Iterator<Item = (PathBuf, bool)> {
        let mut walk = ignore::WalkBuilder::new(folder);
        walk.standard_filters(false).follow_links(true).max_depth(max_depth);
        walk.build().flatten().map(|entry| {
            let is_file = entry.file_type().is_some_and(|it| it.is_file());
            (entry.into_path(), is_file)
        })
    }
}
