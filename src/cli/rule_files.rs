//! Finds and reads the user's `*.tffix.hcl` files, and the folders that test them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};

use super::paths::existing;
use crate::codemod::Catalog;
use crate::problem::Problem;
use crate::report::relative;
use crate::rules::{self, RULE_FILE_ENDING};
use crate::syntax::{Dialect, SourceFile};

/// The two sides of a test, which are folders in it.
pub const SIDES: [&str; 2] = ["before", "after"];
/// As in `examples/NAME`.
const DEEPEST_TEST: usize = 2;

/// Each of `paths` is a file, or a folder that has some at any depth. Sorted.
pub fn find(paths: &[PathBuf], base: &Path) -> Result<Vec<PathBuf>> {
    let mut found = BTreeSet::new();
    for path in paths {
        let (path, mut has_any) = (existing(path, base)?, false);
        for entry in ignore::Walk::new(&path) {
            let file = entry.with_context(|| relative(&path, base))?.into_path();
            if file.is_file()
                && (file == path || file.to_string_lossy().ends_with(RULE_FILE_ENDING))
            {
                has_any = true;
                found.insert(existing(&file, base)?);
            }
        }
        ensure!(has_any, "{}: no `*{RULE_FILE_ENDING}` file in this folder", relative(&path, base));
    }
    Ok(Vec::from_iter(found))
}

/// `catalog` with the codemods in `files`. A local `source` in them may start at `home`.
pub fn read(mut catalog: Catalog, files: &[PathBuf], home: &Path, base: &Path) -> Result<Catalog> {
    let mut add = |path: &PathBuf| {
        let text = std::fs::read_to_string(path).map_err(|error| Problem::new(path, error))?;
        let file = Arc::new(SourceFile::parse(path.clone(), text.into(), Dialect::Native)?);
        let sets = rules::parse(&file, &relative(path, base), home)?;
        sets.into_iter().try_for_each(|set| catalog.add(set))
    };
    files.iter().try_for_each(&mut add).map_err(|it| anyhow!(it.describe(base)))?;
    Ok(catalog)
}

/// The folders at or under `folder` that have a `before` folder. Sorted.
pub fn tests_in(folder: &Path) -> Vec<PathBuf> {
    let mut walk = ignore::WalkBuilder::new(folder);
    let entries = walk.max_depth(Some(DEEPEST_TEST)).sort_by_file_name(Ord::cmp).build().flatten();
    entries.map(ignore::DirEntry::into_path).filter(|it| it.join(SIDES[0]).is_dir()).collect()
}
