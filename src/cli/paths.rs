//! Questions about paths on disk.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::report::relative;

/// `path` with links resolved. The error names it relative to `base`.
pub fn existing(path: &Path, base: &Path) -> Result<PathBuf> {
    path.canonicalize().with_context(|| relative(path, base))
}

/// With links resolved.
pub fn current_folder() -> Result<PathBuf> {
    let here = std::env::current_dir().and_then(|dir| dir.canonicalize());
    here.context("cannot find the current folder")
}

pub fn all_existing(paths: &[PathBuf], from: &Path, base: &Path) -> Result<Vec<PathBuf>> {
    paths.iter().map(|path| existing(&from.join(path), base)).collect()
}

/// `paths` is not empty.
pub fn common_ancestor(paths: &[PathBuf]) -> &Path {
    let holds_all = |ancestor: &&Path| paths.iter().all(|path| path.starts_with(ancestor));
    paths[0].ancestors().find(holds_all).unwrap_or(&paths[0])
}

/// The top of the git work tree that `path` lies in.
pub fn repository_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}
