//! The base branch, fetched into a temporary folder with exactly the bytes that were committed.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::command::Git;
use super::remote::{Remote, UserClone};
use crate::workspace::download_folders;

/// Whatever the user's or the system's configuration says.
const SETTINGS: [(&str, &str); 9] = [
    ("core.hooksPath", "/dev/null"),
    ("core.fsmonitor", "false"),
    ("core.autocrlf", "false"),
    ("core.splitIndex", "false"),
    ("core.sparseCheckout", "false"),
    ("i18n.commitEncoding", "UTF-8"),
    ("gc.auto", "0"),
    ("maintenance.auto", "false"),
    ("push.gpgSign", "false"),
];

pub struct Checkout {
    /// The top of the files, with links resolved.
    pub root: PathBuf,
    clone_root: PathBuf,
    /// The name of the branch.
    pub base: String,
    /// The remote's default branch, if it tells.
    pub default_branch: Option<String>,
    pub(super) commit: String,
    pub(super) git: Git,
    pub(super) remote: Remote,
    /// The remote's branches and their commits.
    pub(super) heads: BTreeMap<String, String>,
    pub(super) scratch: TempDir,
}

impl Checkout {
    /// Fetches `base`, or else the default branch.
    pub fn fetch(clone: &UserClone, remote: Remote, base: Option<&str>) -> Result<Self> {
        let mut checkout = Self::empty(clone, remote)?;
        let listing = ["HEAD", "refs/heads/*"];
        let listing = checkout.remote.run(&checkout.git, &["ls-remote", "--symref"], &listing)?;
        for (value, name) in listing.lines().filter_map(|line| line.split_once('\t')) {
            match (value.strip_prefix("ref: refs/heads/"), name.strip_prefix("refs/heads/")) {
                (Some(default), None) if name == "HEAD" => {
                    checkout.default_branch = Some(default.to_owned());
                }
                (None, Some(branch)) => drop(checkout.heads.insert(branch.into(), value.into())),
                _ => {}
            }
        }
        let base = base.or(checkout.default_branch.as_deref());
        let base = base.context("`origin` names no default branch: pass --base")?;
        anyhow::ensure!(checkout.heads.contains_key(base), "`origin` has no branch {base}");
        let reference = format!("refs/heads/{base}");
        checkout.fill(clone, &reference)
    }

    /// The base branch as the clone last saw it.
    pub fn offline(clone: &UserClone, base: Option<&str>) -> Result<Self> {
        let (remote, reference) = clone.as_remote(base)?;
        Self::empty(clone, remote)?.fill(clone, &reference)
    }

    /// The counterpart here of an absolute path in the user's clone.
    pub fn mirror(&self, in_clone: &Path) -> Option<PathBuf> {
        Some(self.root.join(in_clone.strip_prefix(&self.clone_root).ok()?))
    }

    /// The counterpart in the user's clone of an absolute path here.
    pub fn original(&self, here: &Path) -> Option<PathBuf> {
        Some(self.clone_root.join(here.strip_prefix(&self.root).ok()?))
    }

    /// Copies in a file that the base branch lacks, if the user's clone has it.
    pub fn borrow(&self, here: &Path) -> Result<()> {
        let theirs = self.original(here).and_then(|path| path.canonicalize().ok());
        let Some(theirs) = theirs.filter(|path| path.is_file()) else { return Ok(()) };
        if let Some(ours) = self.mirror(&theirs).filter(|ours| ours.symlink_metadata().is_err()) {
            let made = fs::create_dir_all(ours.parent().unwrap_or(&self.root));
            let copied = made.and_then(|()| fs::copy(&theirs, &ours));
            copied.with_context(|| format!("cannot copy {}", theirs.display()))?;
        }
        Ok(())
    }

    fn empty(clone: &UserClone, remote: Remote) -> Result<Self> {
        let mut private = tempfile::Builder::new();
        #[cfg(unix)]
        private.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let scratch =
            private.prefix("tffix-").tempdir().context("cannot make a temporary folder")?;
        // Configurations may use the name of their folder.
        let name = clone.root.file_name().unwrap_or("repository".as_ref());
        let root = scratch.path().canonicalize()?.join("tree").join(name);
        fs::create_dir_all(root.join(".git/info"))?;
        // This outranks `.gitattributes`, so no line end is converted and no filter runs.
        let attributes = "* -text -eol -filter -ident -working-tree-encoding\n";
        fs::write(root.join(".git/info/attributes"), attributes)?;
        let git =
            SETTINGS.iter().fold(Git::new(&root), |git, (key, value)| git.setting(*key, *value));
        let format = clone.git.text(&["rev-parse", "--show-object-format"])?;
        git.text(&["init", "--quiet", "--template=", "--object-format", &format])?;
        let (base, default_branch, commit, heads) = Default::default();
        let clone_root = clone.root.clone();
        Ok(Self { root, clone_root, base, default_branch, commit, git, remote, heads, scratch })
    }

    fn fill(mut self, clone: &UserClone, reference: &str) -> Result<Self> {
        let name = reference.strip_prefix("refs/heads/");
        let name = name.or(reference.strip_prefix("refs/remotes/origin/")).unwrap_or(reference);
        self.base = name.to_owned();
        self.download("--depth=1", &format!("+{reference}:refs/base"))?;
        self.commit = self.git.text(&["rev-parse", "refs/base"])?;
        self.git.text(&["read-tree", "--reset", "-u", "--no-recurse-submodules", &self.commit])?;
        self.borrow_untracked(clone)?;
        Ok(self)
    }

    pub(super) fn download(&self, depth: &str, refspec: &str) -> Result<()> {
        let fetch = ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", depth];
        self.remote.run(&self.git, &fetch, &[refspec]).map(drop)
    }

    /// Brings in what git does not carry and an analysis reads: downloaded modules, local state,
    /// submodules at the right commit, and settings that the base branch does not have yet.
    fn borrow_untracked(&self, clone: &UserClone) -> Result<()> {
        let tree = self.git.text(&["ls-tree", "-r", "-d", "-z", &self.commit])?;
        let entries = tree.split_terminator('\0').filter_map(|entry| entry.split_once('\t'));
        for (object, folder) in entries.chain([("", "")]) {
            let (theirs, ours) = (clone.root.join(folder), self.root.join(folder));
            if let Some(commit) = object.strip_prefix("160000 commit ") {
                if Git::new(&theirs).text(&["rev-parse", "HEAD"]).is_ok_and(|head| head == commit) {
                    fs::remove_dir(&ours)?;
                    link(&theirs, &ours)?;
                }
                continue;
            }
            self.borrow(&ours.join("tffix.toml"))?;
            // Linked, so that a killed run leaves no copy of a state behind.
            for name in download_folders()
                .chain(["terraform.tfstate", "terraform.tfstate.d"].map(Path::new))
            {
                let (theirs, ours) = (theirs.join(name), ours.join(name));
                if theirs.exists() && ours.symlink_metadata().is_err() {
                    ours.parent().map_or(Ok(()), fs::create_dir_all)?;
                    link(&theirs, &ours)?;
                }
            }
        }
        Ok(())
    }
}

fn link(target: &Path, place: &Path) -> Result<()> {
    #[cfg(unix)]
    let linked = std::os::unix::fs::symlink(target, place);
    #[cfg(windows)]
    let linked = match target.is_dir() {
        true => std::os::windows::fs::symlink_dir(target, place),
        false => std::os::windows::fs::symlink_file(target, place),
    };
    linked.with_context(|| format!("cannot link to {}", target.display()))
}
