//! `tffix test-rules`: the rules of a folder must make each `before` folder under it its `after`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};

use super::args::TestRulesArgs;
use super::paths::current_folder;
use super::rule_files::{self, SIDES};
use super::run_config::Configured;
use super::{FOUND, streams};
use crate::codemod::Catalog;
use crate::edit::FileChange;
use crate::engine::{self, Options, Unattended};
use crate::report::{self, counted, printable, relative};
use crate::workspace::{Host, Request, Workspace, is_config_file, is_test_file};

/// The text of each, by its path in a side of a test.
type Files = BTreeMap<PathBuf, String>;

pub fn run(args: &TestRulesArgs, host: &Host) -> Result<ExitCode> {
    let base = current_folder()?;
    let mut paths = Vec::from_iter(args.paths.iter().map(|path| base.join(path)));
    if paths.is_empty() {
        paths = Configured::read(None, &base, &base)?.rules();
        paths.extend(paths.is_empty().then(|| base.clone()));
    }
    let files = rule_files::find(&paths, &base)?;
    rule_files::read(Catalog::empty(), &files, &base, &base)?;
    let folders = BTreeSet::from_iter(files.iter().filter_map(|file| file.parent()));
    // A test belongs to the nearest rules above it.
    let tests = folders
        .iter()
        .flat_map(|&it| rule_files::tests_in(it).into_iter().map(move |test| (test, it)));
    let (tests, mut failed) = (BTreeMap::from_iter(tests), 0);
    ensure!(
        !tests.is_empty(),
        "no test: put a `before` and an `after` folder in a folder beside the rules"
    );
    for (test, folder) in &tests {
        let own = Vec::from_iter(files.iter().filter(|it| it.parent() == Some(folder)).cloned());
        let differences = differences(test, &own, host, &base)?;
        let verdict = match (differences.is_empty(), args.update) {
            (true, _) => "ok",
            (false, true) => differences.iter().try_for_each(write).map(|()| "updated")?,
            (false, false) => "FAILED",
        };
        streams::tell(&format!("{verdict}  {}\n", printable(&relative(test, &base))));
        if verdict == "FAILED" {
            failed += 1;
            streams::print(&report::patch(&differences, &base))?;
        }
    }
    streams::tell(&format!("{}, {failed} failed.\n", counted(tests.len(), "test")));
    Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::from(FOUND) })
}

/// What would make `after` the result of the rules, unsafe fixes included.
fn differences(
    test: &Path,
    rules: &[PathBuf],
    host: &Host,
    base: &Path,
) -> Result<Vec<FileChange>> {
    let [before, after] = SIDES.map(|side| test.join(side));
    let catalog = rule_files::read(Catalog::empty(), rules, &before, base)?;
    let request = Request {
        paths: vec![before.clone()],
        base: before.clone(),
        host: host.clone(),
        ..Request::default()
    };
    let options =
        Options { codemods: catalog.all().collect(), unsafe_fixes: true, ..Options::default() };
    let outcome =
        engine::run(&Workspace::load(&request, crate::eval::read_unit), &options, &Unattended);
    if let Some(problem) = outcome.problems.first() {
        bail!(problem.describe(base));
    }
    let (mut result, expected) = (code_in(&before, base)?, code_in(&after, base)?);
    let changed =
        outcome.changes.iter().map(|it| (PathBuf::from(relative(&it.path, &before)), it.after()));
    result.extend(changed);
    let lines = |text: &'_ String| {
        Vec::from_iter(text.trim_start_matches('\u{feff}').lines().map(str::to_owned))
    };
    let names = BTreeSet::from_iter(result.keys().chain(expected.keys())).into_iter();
    let differing =
        names.filter(|name| result.get(*name).map(lines) != expected.get(*name).map(lines));
    let change = |name: &PathBuf| {
        let old = expected.get(name).map(|text| text.as_str().into());
        match result.get(name) {
            Some(text) => FileChange::new(after.join(name), old, text),
            None => FileChange::removal(after.join(name), old.unwrap_or_default()),
        }
    };
    Ok(differing.map(change).collect())
}

fn code_in(side: &Path, base: &Path) -> Result<Files> {
    let paths = ignore::Walk::new(side).flatten().map(ignore::DirEntry::into_path);
    let read = |path: PathBuf| {
        let text = std::fs::read_to_string(&path).with_context(|| relative(&path, base))?;
        Ok((relative(&path, side).into(), text))
    };
    paths.filter(|it| it.is_file() && (is_config_file(it) || is_test_file(it))).map(read).collect()
}

fn write(change: &FileChange) -> Result<()> {
    let written = match change.is_removal {
        true => std::fs::remove_file(&change.path),
        false => (change.path.parent().map_or(Ok(()), std::fs::create_dir_all))
            .and_then(|()| std::fs::write(&change.path, change.after())),
    };
    written.with_context(|| change.path.display().to_string())
}
