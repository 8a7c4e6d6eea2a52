//! What a checkout takes from the user's clone, so that the bot knows all that `tffix` knows there.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use super::checkout::Checkout;
use super::command::Git;
use super::remote::UserClone;
use crate::rules::RULE_FILE_ENDING;
use crate::workspace::{
    download_folders, is_backend_file, is_backend_settings, is_config_file, is_test_file,
    is_unit_file, is_var_file,
};

impl Checkout {
    /// Copies in a file that the base branch lacks, if the user's clone has it.
    pub fn borrow(&self, here: &Path) -> Result<()> {
        let theirs = self.original(here).and_then(|path| path.canonicalize().ok());
        let Some(theirs) = theirs.filter(|path| path.is_file()) else { return Ok(()) };
        self.bring(&theirs, |theirs, ours| fs::copy(theirs, ours).map(drop))
    }

    /// Brings in what git does not carry: downloads, submodules at the right commit, and each
    /// untracked file but for code that is yet to be committed.
    pub(super) fn borrow_untracked(&self, clone: &UserClone) -> Result<()> {
        let tree = self.git.text(&["ls-tree", "-r", "-d", "-z", &self.commit])?;
        let entries = tree.split_terminator('\0').filter_map(|entry| entry.split_once('\t'));
        for (object, folder) in entries.chain([("", "")]) {
            let (theirs, ours) = (clone.root.join(folder), self.root.join(folder));
            if let Some(commit) = object.strip_prefix("160000 commit ") {
                if Git::new(&theirs).text(&["rev-parse", "HEAD"]).is_ok_and(|head| head == commit) {
                    fs::remove_dir(&ours)?;
                    self.bring(&theirs, link)?;
                }
                continue;
            }
            self.borrow(&ours.join("tffix.toml"))?;
            let states = ["terraform.tfstate", "terraform.tfstate.d"].map(Path::new);
            let found = download_folders().chain(states).map(|name| theirs.join(name));
            found.filter(|it| it.exists()).try_for_each(|it| self.bring(&it, link))?;
        }

        let exclude =
            clone.root.join(clone.git.text(&["rev-parse", "--git-path", "info/exclude"])?);
        if exclude.is_file() {
            fs::copy(exclude, self.root.join(".git/info/exclude"))?;
        }
        let downloads = download_folders().map(|it| format!("--exclude={}", it.display()));
        let downloads = Vec::from_iter(downloads);
        let others = ["ls-files", "-z", "--others"].into_iter();
        let others = Vec::from_iter(others.chain(downloads.iter().map(String::as_str)));
        let unignored = clone.git.text(&[&others[..], &["--exclude-standard"]].concat())?;
        let unignored = BTreeSet::from_iter(unignored.split_terminator('\0'));
        for name in clone.git.text(&others)?.split_terminator('\0') {
            let theirs = clone.root.join(name.trim_end_matches('/'));
            let is_code = is_config_file(&theirs) || is_unit_file(&theirs) || is_test_file(&theirs);
            if is_code && unignored.contains(name) && !is_backend_settings(&theirs) {
                continue;
            }
            // These count by where they lie. The rest is linked, so that a killed run leaves no
            // copy of a state behind.
            if is_var_file(&theirs) || is_backend_file(&theirs) || name.ends_with(RULE_FILE_ENDING)
            {
                self.borrow(&self.root.join(name))?;
            }
            self.bring(&theirs, link)?;
        }
        Ok(())
    }

    /// Puts `theirs` in its place here, unless the base branch has something there, or on the way.
    fn bring(&self, theirs: &Path, put: fn(&Path, &Path) -> std::io::Result<()>) -> Result<()> {
        let Some(ours) = self.mirror(theirs) else { return Ok(()) };
        let mut folders = ours.ancestors().skip(1).take_while(|it| *it != self.root);
        if ours.symlink_metadata().is_ok()
            || folders.any(|it| it.symlink_metadata().is_ok_and(|it| !it.is_dir()))
        {
            return Ok(());
        }
        let made = fs::create_dir_all(ours.parent().unwrap_or(&self.root));
        made.and_then(|()| put(theirs, &ours))
            .with_context(|| format!("cannot take {} from the clone", theirs.display()))
    }
}

#[cfg(unix)]
fn link(target: &Path, place: &Path) -> std::io::Result<()> {
    std::os::unix::fs::symlink(target, place)
}

/// A link takes a privilege that few users have.
#[cfg(windows)]
fn link(target: &Path, place: &Path) -> std::io::Result<()> {
    match target.is_dir() {
        true => std::os::windows::fs::symlink_dir(target, place),
        false => fs::copy(target, place).map(drop),
    }
}
