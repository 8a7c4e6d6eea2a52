//! What has changed since a git revision.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use rustc_hash::FxHashSet;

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
        let folder = path.ancestors().find(|it| it.is_dir()).unwrap_or(path);
        Self::ask_git(revision, folder).with_context(|| format!("--changed-since {revision}"))
    }

    fn ask_git(revision: &str, folder: &Path) -> Result<Self> {
        let top = git(folder, &["rev-parse", "--show-toplevel"])?;
        let top = Path::new(top.trim_end_matches('\n')).canonicalize()?;
        let wanted = format!("{revision}^{{commit}}");
        let commit = git(&top, &["rev-parse", "--verify", "--end-of-options", &wanted]);
        let commit = commit.ok().context("no such commit; a shallow clone may need to fetch it")?;
        // A shallow clone has both commits, but not the history that joins them.
        let fork = git(&top, &["merge-base", commit.trim(), "HEAD"]).unwrap_or(commit);
        let edited = git(&top, &["diff", "--name-only", "--no-renames", "-z", fork.trim(), "--"])?;
        let untracked = git(&top, &["ls-files", "--others", "--exclude-standard", "-z"])?;

        let names = edited.split_terminator('\0').chain(untracked.split_terminator('\0'));
        let files: FxHashSet<_> = names.map(|name| top.join(name)).collect();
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

fn git(folder: &Path, args: &[&str]) -> Result<String> {
    let output = Command::new("git").current_dir(folder).args(args).output();
    let output = output.context("cannot run git")?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
