//! Fixes that edit a download. They are verified in place, and written to a copy.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::{Finding, Vendored};
use crate::edit::{ChangeSet, FileChange};
use crate::syntax::quote;
use crate::workspace::{Declaration, Module, Package, Tree};

/// Has each call that leads to a download which `changes` edit call its copy. An error is a sentence.
pub fn call_copies(tree: &Tree, changes: &mut ChangeSet) -> Result<(), String> {
    let edited = changes.paths().into_iter().flat_map(|path| tree.modules_with_file(path));
    let edited = BTreeSet::from_iter(edited.filter(|&id| tree.module(id).downloaded));
    let reached = tree.modules_above(edited).into_iter().map(|id| tree.module(id));
    for called in reached.filter(|module| module.downloaded) {
        for (caller, call) in tree.callers(called.id) {
            call_copy(tree, (caller, call), called, changes)?;
        }
    }
    Ok(())
}

fn call_copy(
    tree: &Tree,
    (caller, call): (&Module, &Declaration),
    called: &Module,
    changes: &mut ChangeSet,
) -> Result<(), String> {
    let Some(source) = call.argument("source").filter(|_| call.is_remote()) else { return Ok(()) };
    let copies =
        tree.downloads_of(caller, call).into_iter().map(|it| tree.source_of_copy(caller, it));
    let (copies, address) = (BTreeSet::from_iter(copies), call.address());
    let copy = tree.source_of_copy(caller, called).filter(|_| copies.len() == 1);
    let copy = copy.ok_or(format!("The roots have downloaded different code for `{address}`."))?;
    if call.is_overridden() {
        return Err(format!("`{address}` is overridden, so tffix cannot point it at a copy."));
    }
    changes.replace(source.file, source.value().span, quote(&copy));
    if let Some(version) = call.argument("version") {
        changes.remove_item(version.file, version.attribute.span);
    }
    Ok(())
}

/// Takes those of downloads out of `changes`, and gives them by package.
pub fn by_package(
    tree: &Tree,
    changes: &mut Vec<FileChange>,
) -> Vec<(Arc<Package>, Vec<FileChange>)> {
    let mut packages = BTreeMap::<PathBuf, (Arc<Package>, Vec<FileChange>)>::new();
    for change in std::mem::take(changes) {
        match tree.package_of(&change.path) {
            Some(package) => {
                let entry = packages.entry(package.dir.clone());
                entry.or_insert_with(|| (Arc::clone(package), Vec::new())).1.push(change);
            }
            None => changes.push(change),
        }
    }
    packages.into_values().collect()
}

/// The copies to make for the accepted `changes`. The fixes of `findings` then name the files there.
pub fn copies(
    tree: &Tree,
    changes: &mut Vec<FileChange>,
    findings: &mut [Finding],
) -> Vec<Vendored> {
    let copy = |(package, changes): (Arc<Package>, _)| {
        let is_inside = |path: &PathBuf| path.starts_with(&package.dir);
        let fixes = findings.iter().filter_map(|finding| finding.fix.as_ref());
        let fixes =
            fixes.filter(|fix| fix.accepted && fix.changes.iter().any(|it| is_inside(&it.path)));
        let modules = Vec::from_iter(tree.modules().filter(|module| is_inside(&module.dir)));
        Vendored {
            summaries: fixes.map(|fix| fix.summary.clone()).collect(),
            modules: modules.iter().map(|module| module.dir.clone()).collect(),
            code: modules.iter().flat_map(|module| module.files.clone()).collect(),
            package,
            changes,
        }
    };
    let copies = by_package(tree, changes).into_iter().map(copy).collect();
    for change in
        findings.iter_mut().filter_map(|it| it.fix.as_mut()).flat_map(|it| &mut it.changes)
    {
        if let Some(package) = tree.package_of(&change.path) {
            change.path = package.in_copy(&change.path);
        }
    }
    copies
}
