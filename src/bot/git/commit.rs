//! Making the bot's commit, and telling it from other people's.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use super::checkout::{Checkout, init};
use crate::bot::config::Author;
use crate::bot::digest::digest;
use crate::edit::FileChange;
use crate::workspace::download_folders;

/// The trailer that proves a commit is as the bot made it. Stored: a new recipe needs a new `v`.
const SEAL: &str = "Tffix-Seal: v1 ";
/// Stored too.
const AFTER_FIX: &str = "Tffix-After-Fix: ";

impl Checkout {
    /// That of the base branch, with `changes`.
    pub fn tree_with(&self, changes: &[FileChange]) -> Result<String> {
        let git = self.git.clone().variable("GIT_INDEX_FILE", self.scratch.path().join("index"));
        git.text(&["read-tree", &self.commit])?;
        let git = git.variable("GIT_LITERAL_PATHSPECS", "1");
        for change in changes {
            let path = self.path_of(change)?;
            let entry = git.text(&["ls-tree", &self.commit, "--", &path])?;
            let mode = entry.split_once(' ').map_or("100644", |(mode, _)| mode);
            let store = ["hash-object", "-w", "--no-filters", "--stdin"];
            let blob = git.feed(&store, change.after().as_bytes())?;
            git.text(&["update-index", "--add", "--cacheinfo", &format!("{mode},{blob},{path}")])?;
        }
        git.text(&["write-tree"])
    }

    /// `tree` as `edit` leaves it. That gets a repository of its own, on the base branch's commit,
    /// with no link into the user's clone and no setting that a push will read.
    pub fn tree_after(&self, tree: &str, edit: impl Fn(&Path) -> Result<()>) -> Result<String> {
        let scratch = tempfile::tempdir_in(self.scratch.path())?;
        let folder = scratch.path().join(self.root.file_name().unwrap_or_default());
        let (own, ours) = (init(&folder, &self.git)?, self.root.join(".git"));
        let objects = format!("{}\n", ours.join("objects").display());
        fs::write(folder.join(".git/objects/info/alternates"), objects)?;
        fs::write(folder.join(".git/shallow"), format!("{}\n", self.commit))?;
        own.text(&["update-ref", "--no-deref", "HEAD", &self.commit])?;
        own.text(&["read-tree", "--reset", "-u", "--no-recurse-submodules", tree])?;
        edit(&folder)?;

        let git = own.variable("GIT_DIR", ours).variable("GIT_WORK_TREE", &folder);
        let git = git.variable("GIT_INDEX_FILE", scratch.path().join(".index"));
        git.text(&["read-tree", tree])?;
        let downloads = download_folders().map(|it| format!("{}/**", it.display()));
        let left_out = downloads.chain(["*.tfstate".to_owned(), "*.tfstate.backup".to_owned()]);
        let left_out = Vec::from_iter(left_out.map(|it| format!(":(exclude,glob)**/{it}")));
        let add = ["add", "--all", "--", "."].into_iter();
        git.text(&Vec::from_iter(add.chain(left_out.iter().map(String::as_str))))?;
        git.text(&["write-tree"])
    }

    /// Commits `tree` on top of the base branch. It is signed if git is set to sign.
    pub fn commit(
        &self,
        tree: &str,
        message: &str,
        after_fix: Option<&str>,
        author: &Author,
    ) -> Result<String> {
        let after_fix = after_fix.map(|stamp| format!("{AFTER_FIX}{stamp}\n")).unwrap_or_default();
        let seal = seal(tree, &self.commit, &author.email);
        let message = format!("{message}\n\n{after_fix}{SEAL}{seal}\n");
        // From the clone, where a relative path to a key starts.
        let mut git = (self.git.clone().in_folder(&self.clone_root))
            .variable("GIT_DIR", self.root.join(".git"))
            .variable("GIT_AUTHOR_NAME", &author.name)
            .variable("GIT_AUTHOR_EMAIL", &author.email)
            .variable("GIT_COMMITTER_NAME", &author.name)
            .variable("GIT_COMMITTER_EMAIL", &author.email);
        git.settings.extend(self.signing.iter().flat_map(|it| &it.settings).cloned());
        let commit = |flag: &str| {
            git.feed(&["commit-tree", flag, "-p", &self.commit, tree], message.as_bytes())
        };
        self.signing.as_ref().map_or_else(|| commit("--no-gpg-sign"), |it| it.sign(commit))
    }

    pub(super) fn path_of(&self, change: &FileChange) -> Result<String> {
        let path = change.path.strip_prefix(&self.root).ok().and_then(|path| path.to_str());
        let path = path.with_context(|| format!("cannot commit {}", change.path.display()))?;
        Ok(path.replace(std::path::MAIN_SEPARATOR, "/"))
    }
}

/// Amending changes the tree or the committer, and rebasing changes the parent.
fn seal(tree: &str, parent: &str, committer: &str) -> String {
    digest([tree, parent, committer])
}

/// As `git cat-file` prints it.
pub struct Commit(pub String);

impl Commit {
    pub fn is_sealed(&self) -> bool {
        let (committer, _) = self.person("committer ");
        let expected = seal(&self.field("tree "), &self.parent(), &committer);
        self.trailers(SEAL).any(|found| found == expected)
    }

    pub fn after_fix(&self) -> Option<String> {
        self.trailers(AFTER_FIX).last().map(str::to_owned)
    }

    /// Of a merge, it names no commit.
    pub fn parent(&self) -> String {
        self.field("parent ")
    }

    /// A commit that someone else has amended keeps its author, and is theirs no longer. A forge
    /// commits for its author at once.
    pub fn is_by(&self, addresses: &[String]) -> bool {
        let is_listed = |it: &str| addresses.iter().any(|listed| listed.eq_ignore_ascii_case(it));
        let [(author, written), (committer, committed)] =
            ["author ", "committer "].map(|role| self.person(role));
        is_listed(&author) && (is_listed(&committer) || written == committed)
    }

    /// An address, and a time.
    fn person(&self, role: &str) -> (String, String) {
        let field = self.field(role);
        let mut parts = field.split(['<', '>']).skip(1);
        let (address, time) = (parts.next(), parts.next().and_then(|it| it.split(' ').nth(1)));
        (address.unwrap_or_default().to_owned(), time.unwrap_or_default().to_owned())
    }

    fn field(&self, name: &str) -> String {
        let (head, _) = self.0.split_once("\n\n").unwrap_or_default();
        head.lines().filter_map(|line| line.strip_prefix(name)).collect()
    }

    fn trailers(&self, start: &str) -> impl Iterator<Item = &str> {
        let (_, message) = self.0.split_once("\n\n").unwrap_or_default();
        message.lines().filter_map(move |line| line.strip_prefix(start))
    }
}
