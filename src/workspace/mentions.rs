//! Finds callers by searching text, in files that are not worth parsing or do not parse.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use rayon::prelude::*;
use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::locator::Locator;
use super::reader::read_text;
use super::selection::{Found, Selection};

/// The requested folders, those that link to a requested file, and all that may call any of them.
pub(super) fn requested_and_callers(
    selection: &Selection,
    found: &Found,
    locator: &Locator,
) -> FxHashSet<PathBuf> {
    let searched: Vec<_> = found
        .elsewhere
        .par_iter()
        .filter_map(|file| {
            let dir = file.parent()?;
            let shares = file.is_symlink() && selection.may_write(&file.canonicalize().ok()?);
            Some((dir, shares, mentioned_folders(file, dir, locator)))
        })
        .collect();
    let mut callers = FxHashMap::<&Path, Vec<&Path>>::default();
    let mut pending: Vec<&Path> = found.requested.iter().map(PathBuf::as_path).collect();
    for (dir, shares, called) in &searched {
        pending.extend(shares.then_some(dir));
        called.iter().for_each(|called| callers.entry(called).or_default().push(dir));
    }
    let mut wanted = FxHashSet::default();
    while let Some(dir) = pending.pop() {
        if wanted.insert(dir.to_owned()) {
            pending.extend(callers.get(dir).into_iter().flatten());
        }
    }
    wanted
}

/// The folders that `file`, as part of `dir`, seems to give as a `source`.
pub(super) fn mentioned_folders(file: &Path, dir: &Path, locator: &Locator) -> Vec<PathBuf> {
    static SOURCE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"source"?[ \t]*[=:][ \t\r\n(]*"([^"\n]+)""#).expect("the pattern is valid")
    });
    let text = read_text(file).unwrap_or_default();
    SOURCE.captures_iter(&text).filter_map(|found| locator.locate(dir, &found[1])).collect()
}
