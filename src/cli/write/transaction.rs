//! Replaces several files together.
//!
//! All that can run out of space happens before the first rename, copies for undoing included.
//! Staged files are hidden and end in `.tmp`, so Terraform does not read one that a kill leaves.

use std::collections::BTreeSet;
use std::fs::{self, Metadata, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

use tempfile::TempPath;

use crate::edit::FileChange;
use crate::problem::Problem;

struct Staged<'a> {
    change: &'a FileChange,
    new: TempPath,
    /// Nothing for a new file.
    old: Option<TempPath>,
}

/// Makes every change, or none. `interrupted` is asked before each step.
pub fn commit(changes: &[&FileChange], interrupted: impl Fn() -> bool) -> Result<(), Vec<Problem>> {
    let folders = changes.iter().flat_map(|change| change.path.ancestors().skip(1));
    let missing = BTreeSet::from_iter(folders.filter(|folder| !folder.exists()));
    let create = |it: &&Path| {
        fs::create_dir(it).map_err(|error| vec![Problem::new(it, format!("not created: {error}"))])
    };
    let created = missing.iter().try_for_each(create);
    created.and_then(|()| replace_all(changes, interrupted)).inspect_err(|_| {
        // One that somebody else has put a file in stays.
        missing.iter().rev().for_each(|folder| drop(fs::remove_dir(folder)));
    })
}

fn replace_all(
    changes: &[&FileChange],
    interrupted: impl Fn() -> bool,
) -> Result<(), Vec<Problem>> {
    let carry_on = || if interrupted() { Err(io::Error::other("interrupted")) } else { Ok(()) };
    let not_written = |change: &FileChange, error: io::Error| {
        let others =
            if changes.len() > 1 { "; the files fixed with it are unchanged too" } else { "" };
        vec![Problem::new(&change.path, format!("not written: {error}{others}"))]
    };
    let mut staged = Vec::new();
    for change in changes {
        let file = carry_on().and_then(|()| stage(change));
        staged.push(file.map_err(|error| not_written(change, error))?);
    }

    let mut replaced = Vec::new();
    for Staged { change, new, old } in staged {
        match carry_on().and_then(|()| replace(change, new)) {
            Ok(()) => replaced.push((change, old)),
            Err(error) => {
                let mut problems = not_written(change, error);
                problems.extend(replaced.into_iter().filter_map(|(it, old)| undo(it, old).err()));
                return Err(problems);
            }
        }
    }
    Ok(())
}

fn stage(change: &FileChange) -> io::Result<Staged<'_>> {
    let path = &change.path;
    let metadata = change.before.as_ref().map(|_| replaceable(path)).transpose()?;
    // So that no file is replaced, even for a moment, by a fix that cannot land.
    check_unchanged(change)?;
    let staged = |text: &str| temporary_beside(path, text, metadata.as_ref());
    let old = change.before.as_deref().map(staged).transpose()?;
    Ok(Staged { change, new: staged(&change.after())?, old })
}

/// A rename needs no right to the file itself, so what a plain write would respect is checked here.
fn replaceable(path: &Path) -> io::Result<Metadata> {
    let metadata = fs::symlink_metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it changed after tffix read it"));
    }
    if metadata.permissions().readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::nlink(&metadata) > 1 {
        return Err(io::Error::other("it has other hard links, which would keep the old text"));
    }
    OpenOptions::new().write(true).open(path)?;
    Ok(metadata)
}

fn check_unchanged(change: &FileChange) -> io::Result<()> {
    match &change.before {
        Some(text) if fs::read(&change.path)? != text.as_bytes() => {
            Err(io::Error::other("it changed after tffix read it"))
        }
        _ => Ok(()),
    }
}

fn replace(change: &FileChange, new: TempPath) -> io::Result<()> {
    check_unchanged(change)?;
    match change.before {
        None => Ok(new.persist_noclobber(&change.path)?),
        Some(_) if change.is_removal => fs::remove_file(&change.path),
        Some(_) => Ok(new.persist(&change.path)?),
    }
}

fn undo(change: &FileChange, old: Option<TempPath>) -> Result<(), Problem> {
    let problem = |cause| Problem::new(&change.path, format!("holds part of a fix: {cause}"));
    let Some(old) = old else {
        return fs::remove_file(&change.path)
            .map_err(|it| problem(format!("cannot remove it: {it}")));
    };
    old.persist(&change.path).map_err(|mut failure| {
        failure.path.disable_cleanup(true);
        problem(format!("cannot restore it from {}: {}", failure.path.display(), failure.error))
    })
}

/// A file that holds `text` and can be renamed to `path`. It has the permissions and owner of
/// `like`, or else those of any new file.
pub fn temporary_beside(path: &Path, text: &str, like: Option<&Metadata>) -> io::Result<TempPath> {
    let create = |path: &Path| OpenOptions::new().write(true).create_new(true).open(path);
    let folder = path.parent().unwrap_or(path);
    let (mut file, temporary) = tempfile::Builder::new()
        .prefix(".tffix-")
        .suffix(".tmp")
        .make_in(folder, create)?
        .into_parts();
    if let Some(like) = like {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away, but any member of its group may keep that.
            let _ = fchown(&file, Some(like.uid()), None);
            let _ = fchown(&file, None, Some(like.gid()));
        }
        file.set_permissions(like.permissions())?;
    }
    file.write_all(text.as_bytes())?;
    file.sync_all()?;
    Ok(temporary)
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn a_removal_and_a_new_folder_are_undone_too() {
        for steps in 0..=6 {
            let folder = tempfile::tempdir().unwrap();
            let [a, _, c] = three_changes(folder.path());
            let new = FileChange::new(folder.path().join("modules/b/main.tf"), None, "new");
            let asked = Cell::new(0);
            let changes = [&FileChange::removal(a.path, "old".into()), &new, &c];
            let result = commit(&changes, || asked.replace(asked.get() + 1) >= steps);
            let exist = ["a.tf", "modules"].map(|name| folder.path().join(name).exists());
            assert_eq!(exist, [steps < 6, steps == 6], "after {steps} steps");
            assert_eq!(result.is_ok(), steps == 6);
        }
    }

    /// Two files to replace, with one to create between them.
    fn three_changes(folder: &Path) -> [FileChange; 3] {
        [("a.tf", Some("old")), ("b.tf", None), ("c.tf", Some("old"))].map(|(name, before)| {
            before.inspect(|text| fs::write(folder.join(name), text).unwrap());
            FileChange::new(folder.join(name), before.map(Into::into), "new")
        })
    }

    fn contents(folder: &Path) -> Vec<String> {
        let mut paths: Vec<_> =
            fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()).collect();
        paths.sort();
        paths.iter().map(|path| fs::read_to_string(path).unwrap()).collect()
    }

    #[test]
    fn an_interruption_at_any_step_undoes_everything() {
        for steps in 0..=6 {
            let folder = tempfile::tempdir().unwrap();
            let changes = three_changes(folder.path());
            let asked = Cell::new(0);
            let result = commit(&changes.each_ref(), || asked.replace(asked.get() + 1) >= steps);
            let expected = if steps < 6 { &["old", "old"][..] } else { &["new", "new", "new"] };
            assert_eq!(contents(folder.path()), expected, "after {steps} steps");
            assert_eq!(result.is_ok(), steps == 6);
        }
    }

    #[test]
    fn a_file_that_appeared_meanwhile_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let changes = three_changes(folder.path());
        fs::write(&changes[1].path, "theirs").unwrap();
        let problems = commit(&changes.each_ref(), || false).unwrap_err();
        assert_eq!(problems[0].path, changes[1].path);
        assert_eq!(contents(folder.path()), ["old", "theirs", "old"]);
    }
}
