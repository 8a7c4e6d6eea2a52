//! Walks the requested paths, and the repository around them, where their callers may be.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use ignore::{DirEntry, WalkBuilder, WalkState};
use rustc_hash::FxHashSet;

use super::data_dir::holds_downloads;
use super::file_name::{ConfigName, holds_inputs, is_unit_file, is_var_file};
use super::{Request, downloader_of};
use crate::problem::Problem;

/// What the user asked for. Every path has its links resolved, up to its last part.
pub(super) struct Selection {
    named: FxHashSet<PathBuf>,
    excludes: Arc<Gitignore>,
    /// The folders, configuration files and input files under `named` that nothing excludes.
    taken: FxHashSet<PathBuf>,
    /// Files and folders that were read although the walk left them out.
    passed_over: FxHashSet<PathBuf>,
    /// Files that a taken one is a link to.
    linked: FxHashSet<PathBuf>,
    /// The var files that lie in no module's folder and beside no Terragrunt unit.
    loose_var_files: BTreeSet<PathBuf>,
}

/// What the walk found.
#[derive(Default)]
pub(super) struct Found {
    /// The folders that hold a requested file.
    pub requested: FxHashSet<PathBuf>,
    /// Configuration files in other folders.
    pub elsewhere: Vec<PathBuf>,
    /// The file of every Terragrunt unit, requested or not.
    pub terragrunt: BTreeSet<PathBuf>,
    /// Files that may call a module and are excluded.
    pub unread: BTreeSet<PathBuf>,
}

impl Selection {
    pub fn walk(request: &Request, problems: &mut Vec<Problem>) -> (Selection, Found) {
        let base = request.base.canonicalize().unwrap_or_else(|_| request.base.clone());
        let mut named = BTreeSet::new();
        for path in &request.paths {
            match path.canonicalize() {
                Ok(real) if real.is_dir() || is_of_interest(path) => drop(named.insert(real)),
                Ok(_) => problems.push(Problem::new(path, "not a Terraform or OpenTofu file")),
                Err(error) => problems.push(Problem::new(path, error)),
            }
        }
        let mut selection = Selection {
            named: named.iter().cloned().collect(),
            excludes: Arc::new(exclusions(&base, &request.excludes, problems)),
            taken: FxHashSet::default(),
            passed_over: FxHashSet::default(),
            linked: FxHashSet::default(),
            loose_var_files: BTreeSet::new(),
        };
        let mut found = Found::default();
        let mut surroundings = BTreeSet::new();
        for path in &named {
            let top = surrounding(path, &base);
            if !selection.taken.contains(path) {
                selection.take(path, top, &mut found, problems);
            }
            surroundings.insert(top);
        }
        let mut others = Vec::new();
        for top in surroundings.iter().filter(|top| !selection.named.contains(**top)) {
            // What cannot be listed out there is not the user's problem.
            for entry in
                list(top, top, &selection.excludes, selection.named.clone()).into_iter().flatten()
            {
                let path = entry.into_path();
                if is_unit_file(&path) {
                    found.terragrunt.insert(path);
                } else if ConfigName::of(&path).is_some() {
                    found.elsewhere.push(path);
                } else if holds_inputs(&path) {
                    others.push(path);
                }
            }
        }
        let files = || selection.taken.iter().chain(&others);
        let code = files().chain(&found.elsewhere).chain(&found.terragrunt);
        let code = code.filter(|it| ConfigName::of(it).is_some() || is_unit_file(it));
        let homes: FxHashSet<_> = code.filter_map(|it| it.parent()).map(Path::as_os_str).collect();
        let is_loose =
            |path: &&PathBuf| !path.ancestors().any(|dir| homes.contains(dir.as_os_str()));
        let loose = files().filter(|it| is_var_file(it)).filter(is_loose).cloned().collect();
        selection.loose_var_files = loose;
        for top in surroundings.into_iter().filter(|_| !request.excludes.is_empty()) {
            let all = list(top, top, &Arc::new(Gitignore::empty()), FxHashSet::default());
            let all = all.into_iter().flatten().map(DirEntry::into_path);
            let code = all.filter(|it| ConfigName::of(it).is_some() || is_unit_file(it));
            found.unread.extend(
                code.filter(|it| selection.is_excluded(it) && !selection.taken.contains(it)),
            );
        }
        (selection, found)
    }

    fn take(&mut self, path: &Path, top: &Path, found: &mut Found, problems: &mut Vec<Problem>) {
        for entry in list(path, top, &self.excludes, FxHashSet::default()) {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    problems.extend(walk_problem(&error, path));
                    continue;
                }
            };
            if entry.file_type().is_some_and(|kind| kind.is_dir()) {
                self.taken.insert(entry.into_path());
            } else {
                if entry.path_is_symlink() {
                    self.linked.extend(entry.path().canonicalize());
                }
                if is_unit_file(entry.path()) {
                    found.terragrunt.insert(entry.path().to_owned());
                }
                found.requested.extend(entry.path().parent().map(Path::to_owned));
                self.taken.insert(entry.into_path());
            }
        }
    }

    /// Records that `path` exists, so that it is not mistaken for a file yet to be created.
    pub fn note_existing(&mut self, path: &Path) {
        if !self.taken.contains(path) {
            self.passed_over.insert(path.to_owned());
        }
    }

    /// Whether what is found in `path` is of interest to the user.
    pub fn is_requested(&self, path: &Path) -> bool {
        self.may_write(path) || self.linked.contains(path)
    }

    pub fn may_write(&self, path: &Path) -> bool {
        self.taken.contains(path)
            || path.parent().is_some_and(|dir| self.taken.contains(dir))
                && !self.passed_over.contains(path)
                && !self.excludes.matched(path, false).is_ignore()
    }

    pub fn is_excluded(&self, path: &Path) -> bool {
        let within = path.ancestors().take_while(|it| it.starts_with(self.excludes.path()));
        within.enumerate().any(|(depth, it)| self.excludes.matched(it, depth > 0).is_ignore())
    }

    pub fn loose_var_files<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = &'a PathBuf> {
        let later = self.loose_var_files.range(folder.to_owned()..);
        later.take_while(move |path| path.starts_with(folder))
    }

    pub fn is_under_named_path(&self, path: &Path) -> bool {
        path.ancestors().any(|ancestor| self.named.contains(ancestor))
    }
}

/// The folders and the files of interest in `start`, which lies in `top`, but for `skipped` and all
/// that is excluded. Unsorted. A `start` that is a file is given whatever its name.
fn list(
    start: &Path,
    top: &Path,
    excludes: &Arc<Gitignore>,
    skipped: FxHashSet<PathBuf>,
) -> Vec<Result<DirEntry, ignore::Error>> {
    let excludes = Arc::clone(excludes);
    let mut walk = WalkBuilder::new(start);
    walk.standard_filters(false)
        .git_ignore(true)
        .git_exclude(true)
        // In a repository, this stops the search for `.gitignore` files at its top.
        .require_git(top.join(".git").exists())
        .parents(start != top)
        .filter_entry(move |entry| {
            let is_dir = entry.file_type().is_some_and(|kind| kind.is_dir());
            entry.file_name() != ".git"
                && !holds_downloads(entry.path())
                && !excludes.matched(entry.path(), is_dir).is_ignore()
                && !skipped.contains(entry.path())
        });
    if !start.is_dir() {
        return walk.build().collect();
    }
    let (sender, receiver) = mpsc::channel();
    walk.build_parallel().run(|| {
        Box::new(|entry| {
            let is_other = |it: &DirEntry| {
                it.file_type().is_some_and(|kind| !kind.is_dir()) && !is_of_interest(it.path())
            };
            if entry.as_ref().is_ok_and(is_other) || sender.send(entry).is_ok() {
                WalkState::Continue
            } else {
                WalkState::Quit
            }
        })
    });
    receiver.try_iter().collect()
}

fn is_of_interest(path: &Path) -> bool {
    ConfigName::of(path).is_some() || holds_inputs(path)
}

/// The folder in which callers of what is in `path` are looked for.
pub fn surrounding<'a>(path: &'a Path, base: &'a Path) -> &'a Path {
    let dir = if path.is_dir() { path } else { path.parent().unwrap_or(path) };
    let dir = downloader_of(dir).unwrap_or(dir);
    let repository = dir.ancestors().find(|ancestor| ancestor.join(".git").exists());
    let encloses = base.parent().is_some() && dir.starts_with(base);
    repository.unwrap_or(if encloses { base } else { dir })
}

fn exclusions(base: &Path, patterns: &[String], problems: &mut Vec<Problem>) -> Gitignore {
    let mut builder = GitignoreBuilder::new(base);
    let mut refuse = |error| problems.push(Problem::new(base, format!("bad exclude: {error}")));
    for pattern in patterns {
        // People write `./legacy` for what git spells `/legacy`.
        let anchored = pattern.strip_prefix('.').filter(|rest| rest.starts_with('/'));
        if let Err(error) = builder.add_line(None, anchored.unwrap_or(pattern)) {
            refuse(error);
        }
    }
    builder.build().map_err(refuse).unwrap_or_else(|()| Gitignore::empty())
}

/// Nothing for a line of a `.gitignore` that does not parse, which git passes over too.
fn walk_problem(error: &ignore::Error, start: &Path) -> Option<Problem> {
    match error {
        ignore::Error::WithPath { path, err } => walk_problem(err, path),
        ignore::Error::WithDepth { err, .. } => walk_problem(err, start),
        _ => error.io_error().map(|cause| Problem::new(start, cause.kind())),
    }
}
