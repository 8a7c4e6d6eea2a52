//! The bot's branches: one sealed commit on top of the base branch.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use anyhow::{Context, Result};

use super::checkout::Checkout;
use crate::bot::config::Author;
use crate::bot::digest::digest;
use crate::edit::FileChange;

/// The trailer that proves a commit is as the bot made it. Stored: a new recipe needs a new `v`.
const SEAL: &str = "Tffix-Seal: v1 ";

#[derive(Clone, Debug)]
pub struct Branch {
    pub commit: String,
    /// Nobody has added to, amended or rebased the bot's commit.
    pub is_untouched: bool,
}

impl Checkout {
    /// The remote's branches whose names start with `prefix`.
    pub fn branches(&self, prefix: &str) -> Result<BTreeMap<String, Branch>> {
        if !self.heads.keys().any(|name| name.starts_with(prefix)) {
            return Ok(BTreeMap::new());
        }
        self.download("--depth=2", &format!("+refs/heads/{prefix}*:refs/bot/{prefix}*"))?;
        let format = "--format=%(objectname) %(refname:lstrip=2)";
        let listing = self.git.text(&["for-each-ref", format, "refs/bot"])?;
        let read = |(commit, name): (&str, &str)| {
            let is_untouched = is_sealed(&self.git.text(&["cat-file", "commit", commit])?);
            Ok((name.to_owned(), Branch { commit: commit.to_owned(), is_untouched }))
        };
        listing.lines().filter_map(|line| line.split_once(' ')).map(read).collect()
    }

    /// Whether merging `branch` into the base branch is clean and makes exactly `changes`.
    pub fn would_make(&self, branch: &Branch, changes: &[FileChange]) -> Result<bool> {
        let (tip, parent) = (&branch.commit, format!("{}^", branch.commit));
        let listing = self.git.text(&["diff-tree", "-r", "-z", "--name-only", &parent, tip])?;
        let paths =
            changes.iter().map(|change| self.path_of(change)).collect::<Result<Vec<_>>>()?;
        let touched: BTreeSet<&str> = listing.split_terminator('\0').collect();
        if touched != paths.iter().map(String::as_str).collect() {
            return Ok(false);
        }
        for (change, path) in changes.iter().zip(&paths) {
            let read =
                |commit| self.git.bytes(&["cat-file", "blob", &format!("{commit}:{path}")], b"");
            let merged = match (&change.before, read(&parent).ok(), read(tip)?) {
                (Some(base), Some(ancestor), ours) => {
                    self.merge([&ours, &ancestor, base.as_bytes()])?
                }
                (None, None, ours) => Some(ours),
                _ => None,
            };
            if merged.is_none_or(|merged| merged != change.after().as_bytes()) {
                return Ok(false);
            }
        }
        self.base_descends_from(&parent)
    }

    /// If the base branch was rewritten, merging an old branch would bring back dropped commits.
    fn base_descends_from(&self, commit: &str) -> Result<bool> {
        let descends =
            || self.git.text(&["merge-base", "--is-ancestor", commit, &self.commit]).is_ok();
        if descends() {
            return Ok(true);
        }
        let time: i64 = self
            .git
            .text(&["rev-list", "-1", "--timestamp", commit])?
            .split(' ')
            .next()
            .unwrap_or_default()
            .parse()?;
        // A day earlier, for committers whose clocks differ. Git fails if no commit is that new.
        let since = format!("--shallow-since=@{} +0000", time - 86_400);
        let history = self.download(&since, &format!("+refs/heads/{}:refs/base", self.base));
        Ok(history.is_ok() && descends())
    }

    /// Commits `changes` on top of the base branch.
    pub fn commit(&self, changes: &[FileChange], message: &str, author: &Author) -> Result<String> {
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
        let tree = git.text(&["write-tree"])?;
        let message = format!("{message}\n\n{SEAL}{}\n", seal(&tree, &self.commit, &author.email));
        git.variable("GIT_AUTHOR_NAME", &author.name)
            .variable("GIT_AUTHOR_EMAIL", &author.email)
            .variable("GIT_COMMITTER_NAME", &author.name)
            .variable("GIT_COMMITTER_EMAIL", &author.email)
            .feed(&["commit-tree", "-p", &self.commit, &tree], message.as_bytes())
    }

    /// Sets the remote's branch `name` to `commit`, or deletes it, unless it has moved from `seen`.
    pub fn push(&self, name: &str, commit: Option<&str>, seen: Option<&Branch>) -> Result<()> {
        let reference = format!("refs/heads/{name}");
        let expected = seen.map_or("", |branch| &branch.commit);
        let lease = format!("--force-with-lease={reference}:{expected}");
        let push = ["push", "--quiet", "--no-verify", "--recurse-submodules=no", &lease];
        let refspec = format!("{}:{reference}", commit.unwrap_or_default());
        self.remote.run(&self.git, &push, &[&refspec]).map(drop)
    }

    /// Our side, the common ancestor and their side of a file, merged. Nothing on a conflict.
    fn merge(&self, versions: [&[u8]; 3]) -> Result<Option<Vec<u8>>> {
        let names = [".git/ours", ".git/ancestor", ".git/theirs"];
        for (name, version) in names.iter().zip(versions) {
            fs::write(self.root.join(name), version)?;
        }
        Ok(self.git.bytes(&[&["merge-file", "--stdout"], &names[..]].concat(), b"").ok())
    }

    fn path_of(&self, change: &FileChange) -> Result<String> {
        let path = change.path.strip_prefix(&self.root).ok().and_then(|path| path.to_str());
        let path = path.with_context(|| format!("cannot commit {}", change.path.display()))?;
        Ok(path.replace(std::path::MAIN_SEPARATOR, "/"))
    }
}

/// Amending changes the tree or the committer, and rebasing changes the parent.
fn seal(tree: &str, parent: &str, committer: &str) -> String {
    digest([tree, parent, committer])
}

fn is_sealed(commit: &str) -> bool {
    let (head, message) = commit.split_once("\n\n").unwrap_or_default();
    let field = |name| head.lines().filter_map(|line| line.strip_prefix(name)).collect::<String>();
    let committer = field("committer ");
    let email = committer.split(['<', '>']).nth(1).unwrap_or_default();
    let expected = seal(&field("tree "), &field("parent "), email);
    message.lines().any(|line| line.strip_prefix(SEAL) == Some(&expected))
}
