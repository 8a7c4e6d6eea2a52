//! The base branch, fetched into a temporary folder with exactly the bytes that were committed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::command::Git;
use super::remote::{Remote, UserClone};
use super::signing::Signing;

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
    pub clone_root: PathBuf,
    /// There is no clone of the user's, and `clone_root` is an empty one.
    pub is_without_clone: bool,
    /// The name of the branch.
    pub base: String,
    /// The remote's default branch, if it tells.
    pub default_branch: Option<String>,
    pub(super) commit: String,
    pub(super) git: Git,
    pub(super) remote: Remote,
    /// The remote's branches and their commits.
    pub(super) heads: BTreeMap<String, String>,
    /// The last commit of each pull request, where the remote tells, and its number.
    pull_heads: Vec<(String, u64)>,
    pub(super) signing: Option<Signing>,
    pub(super) scratch: TempDir,
}

/// Nothing has been pushed to the repository.
#[derive(Debug)]
pub struct NoBranches;

impl Checkout {
    /// Fetches `base`, or else the default branch.
    pub fn fetch(clone: &UserClone, remote: Remote, base: Option<&str>) -> Result<Self> {
        let mut checkout = Self::empty(clone, remote)?;
        let listing = ["HEAD", "refs/heads/*", "refs/pull/*/head"];
        let listing = checkout.remote.run(&checkout.git, &["ls-remote", "--symref"], &listing)?;
        for (value, name) in listing.lines().filter_map(|line| line.split_once('\t')) {
            match (value.strip_prefix("ref: refs/heads/"), name.strip_prefix("refs/heads/")) {
                (Some(default), None) if name == "HEAD" => {
                    checkout.default_branch = Some(default.to_owned());
                }
                (None, Some(branch)) => drop(checkout.heads.insert(branch.into(), value.into())),
                _ => {
                    let number = name.split('/').nth(2).and_then(|it| it.parse().ok());
                    checkout.pull_heads.extend(number.map(|number| (value.into(), number)));
                }
            }
        }
        anyhow::ensure!(!checkout.heads.is_empty(), NoBranches);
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

    /// The numbers of the pull requests that end with `commit`.
    pub fn pulls_at(&self, commit: &str) -> impl Iterator<Item = u64> {
        self.pull_heads.iter().filter(move |(head, _)| head == commit).map(|(_, number)| *number)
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
        Ok(Self {
            git: init(&root, &clone.git)?,
            root,
            clone_root: clone.root.clone(),
            is_without_clone: clone.is_temporary(),
            base: String::new(),
            default_branch: None,
            commit: String::new(),
            remote,
            heads: BTreeMap::new(),
            pull_heads: Vec::new(),
            signing: Signing::of(clone),
            scratch,
        })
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
}

/// A new repository in `folder`, for the objects of the one that `like` runs in.
pub(super) fn init(folder: &Path, like: &Git) -> Result<Git> {
    fs::create_dir_all(folder.join(".git/info"))?;
    // This outranks `.gitattributes`, so no line end is converted and no filter runs.
    let attributes = "* -text -eol -filter -ident -working-tree-encoding\n";
    fs::write(folder.join(".git/info/attributes"), attributes)?;
    let git = SETTINGS.iter().fold(Git::new(folder), |git, (key, value)| git.setting(*key, *value));
    let format = like.text(&["rev-parse", "--show-object-format"])?;
    git.text(&["init", "--quiet", "--template=", "--object-format", &format])?;
    Ok(git)
}

impl fmt::Display for NoBranches {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("`origin` has no branches")
    }
}

impl std::error::Error for NoBranches {}
