//! The bot's branches: one sealed commit on top of the base branch.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use anyhow::{Result, bail};

use super::checkout::Checkout;
use super::commit::Commit;
use crate::bot::fatal::Fatal;
use crate::edit::FileChange;

/// Commits by ignored authors on one branch.
const MOST_IGNORED: usize = 20;

/// What each forge says when a rule refuses a push, in lower case, and what to do about it.
const RULES: [(&[&str], &str); 3] = [
    (
        &["force push", "force-push", "non-fast-forward"],
        "a rule forbids force pushes, by which tffix makes its commit again: allow them on its branches",
    ),
    (
        &["verified signature", "unverified commit", "must be signed"],
        "a rule asks for signed commits: set git's `commit.gpgSign` and `user.signingKey`, and the key's address in `commit-author`",
    ),
    (
        &["protected branch", "rule violation"],
        "a rule protects the branch: exempt the branches or the user of tffix from it",
    ),
];

#[derive(Clone, Debug)]
pub struct Branch {
    pub commit: String,
    /// Nothing once someone who is not ignored has added to, amended or rebased the bot's commit.
    pub sealed: Option<Sealed>,
}

#[derive(Clone, Debug, Default)]
pub struct Sealed {
    pub commit: String,
    /// Those that it changes.
    pub files: BTreeSet<String>,
    /// Stands for its fix and the `after-fix` commands, if those ran.
    pub after_fix: Option<String>,
}

impl Checkout {
    /// The remote's branches whose names start with `prefix`.
    pub fn branches(&self, prefix: &str, ignored: &[String]) -> Result<BTreeMap<String, Branch>> {
        if !self.heads.keys().any(|name| name.starts_with(prefix)) {
            return Ok(BTreeMap::new());
        }
        let above = if ignored.is_empty() { 0 } else { MOST_IGNORED };
        let refspec = format!("+refs/heads/{prefix}*:refs/bot/{prefix}*");
        self.download(&format!("--depth={}", above + 2), &refspec)?;
        let format = "--format=%(objectname) %(refname:lstrip=2)";
        let listing = self.git.text(&["for-each-ref", format, "refs/bot"])?;
        let read = |(commit, name): (&str, &str)| {
            let sealed = self.sealed_under(commit.to_owned(), ignored);
            (name.to_owned(), Branch { commit: commit.to_owned(), sealed })
        };
        Ok(listing.lines().filter_map(|line| line.split_once(' ')).map(read).collect())
    }

    fn sealed_under(&self, mut id: String, ignored: &[String]) -> Option<Sealed> {
        for _ in 0..=MOST_IGNORED {
            let commit = Commit(self.git.text(&["cat-file", "commit", &id]).ok()?);
            if commit.is_sealed() {
                let files = self.touched(&commit.parent(), &id).ok()?;
                return Some(Sealed { files, after_fix: commit.after_fix(), commit: id });
            }
            id = commit.is_by(ignored).then(|| commit.parent())?;
        }
        None
    }

    /// Whether merging the bot's commit into the base branch makes exactly `changes`.
    pub fn would_make(&self, sealed: &Sealed, changes: &[FileChange]) -> Result<bool> {
        let (commit, parent) = (&sealed.commit, format!("{}^", sealed.commit));
        let paths = changes.iter().map(|it| self.path_of(it)).collect::<Result<Vec<_>>>()?;
        if sealed.files != BTreeSet::from_iter(paths.iter().cloned()) {
            return Ok(false);
        }
        for (change, path) in changes.iter().zip(&paths) {
            if self.merged(path, &parent, commit)? != Some(Some(change.after().into_bytes())) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether the commits from `first` to `tip` merge cleanly, and bring no others with them.
    pub fn would_merge(&self, tip: &str, first: &str) -> Result<bool> {
        let parent = format!("{first}^");
        for path in self.touched(&parent, tip)?.intersection(&self.touched(&parent, &self.commit)?)
        {
            if self.merged(path, &parent, tip)?.is_none() {
                return Ok(false);
            }
        }
        self.base_descends_from(&parent)
    }

    fn touched(&self, from: &str, to: &str) -> Result<BTreeSet<String>> {
        let listing = self.git.text(&["diff-tree", "-r", "-z", "--name-only", from, to])?;
        Ok(listing.split_terminator('\0').map(str::to_owned).collect())
    }

    /// A file once `tip` is merged into the base branch, if there is one then. Nothing on a conflict.
    fn merged(&self, path: &str, ancestor: &str, tip: &str) -> Result<Option<Option<Vec<u8>>>> {
        let read = |commit| self.git.bytes(&["cat-file", "blob", &format!("{commit}:{path}")], b"");
        let versions = match [tip, ancestor, &self.commit].map(|commit| read(commit).ok()) {
            [ours, ancestor, theirs] if theirs == ancestor || theirs == ours => {
                return Ok(Some(ours));
            }
            [Some(ours), Some(ancestor), Some(theirs)] => [ours, ancestor, theirs],
            _ => return Ok(None),
        };
        let names = [".git/ours", ".git/ancestor", ".git/theirs"];
        for (name, version) in names.iter().zip(versions) {
            fs::write(self.root.join(name), version)?;
        }
        Ok(self.git.bytes(&[&["merge-file", "--stdout"], &names[..]].concat(), b"").ok().map(Some))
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

    /// Sets the remote's branch `name` to `commit`, or deletes it, unless it has moved from `seen`.
    pub fn push(&self, name: &str, commit: Option<&str>, seen: Option<&Branch>) -> Result<()> {
        self.check_name(name)?;
        let reference = format!("refs/heads/{name}");
        let expected = seen.map_or("", |branch| &branch.commit);
        let lease = format!("--force-with-lease={reference}:{expected}");
        let push = ["push", "--quiet", "--no-verify", "--recurse-submodules=no", &lease];
        let refspec = format!("{}:{reference}", commit.unwrap_or_default());
        let Err(error) = self.remote.run(&self.git, &push, &[&refspec]) else { return Ok(()) };
        let said = error.root_cause().to_string();
        let lower = said.to_lowercase();
        match RULES.iter().find(|(signs, _)| signs.iter().any(|sign| lower.contains(sign))) {
            Some((_, advice)) => {
                bail!("{advice}, or set a `branch-prefix` in [bot] that it does not match ({said})")
            }
            None => Err(error),
        }
    }

    /// Git keeps branches as files, so none can be named like the folder of another.
    fn check_name(&self, name: &str) -> Result<()> {
        let holds = |outer: &str, inner: &str| {
            inner.strip_prefix(outer).is_some_and(|rest| rest.starts_with('/'))
        };
        let advice = |other: &str| {
            format!(
                "git cannot have the branch `{name}` beside the branch `{other}`: rename or delete \
                 that one, or set another `branch-prefix` in [bot], such as \"tffix-\""
            )
        };
        match self.heads.keys().find(|other| holds(other, name) || holds(name, other)) {
            Some(other) if holds(other, name) => bail!(Fatal(advice(other))),
            Some(other) => bail!(advice(other)),
            None => Ok(()),
        }
    }
}
