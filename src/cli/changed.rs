//! What has changed since a git revision.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rustc_hash::FxHashSet;

use super::revision::Revision;
use crate::engine::Finding;

pub struct Changed {
    files: FxHashSet<PathBuf>,
    /// Those that directly hold one of `files`.
    folders: FxHashSet<PathBuf>,
}

impl Changed {
    /// The work tree around `path`, untracked files included, against the commit where it left
    /// `revision`: what others have since added to that branch is not this change's doing.
    pub fn since(revision: &str, path: &Path) -> Result<Self> {
        let changes = Revision::find(revision, path).and_then(|it| it.fork().changes());
        let changes = changes.with_context(|| format!("--changed-since {revision}"))?;
        let files: FxHashSet<_> = changes.into_iter().map(|(path, _)| path).collect();
        let folders = files.iter().filter_map(|file| Some(file.parent()?.to_owned())).collect();
        Ok(Self { files, folders })
    }

    /// Whether a file on its trace, in its own module or in one of its roots has changed.
    pub fn touches(&self, finding: &Finding) -> bool {
        let module = finding.location.file.path.parent();
        let mut folders = finding.roots.iter().map(PathBuf::as_path).chain(module);
        folders.any(|folder| self.folders.contains(folder))
            || finding.trace.iter().any(|step| self.files.contains(&step.location.file.path))
    }
}
