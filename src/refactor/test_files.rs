//! The files of `terraform test` that can name what a module declares.

use std::collections::BTreeSet;

use super::Repository;
use crate::rewrite::Risk;
use crate::workspace::{Module, TestFile, Tree};

/// Those with one of `words` in them, of the modules that call `module` and of those in the folders
/// above. A file that tffix cannot read is a risk.
pub fn test_files<'a>(
    repository: &Repository<'a>,
    (tree, module): (&Tree, &Module),
    words: &[&str],
    risks: &mut Vec<Risk>,
) -> Vec<TestFile<'a>> {
    let above = tree.modules_above([module.id]).into_iter().map(|id| tree.module(id));
    let dirs =
        BTreeSet::from_iter(above.filter(|it| !it.downloaded).flat_map(|it| it.dir.ancestors()));
    let mut found = Vec::new();
    for (_, home) in dirs.into_iter().filter_map(|dir| repository.workspace.module_at(dir)) {
        for (path, text) in home.test_files() {
            if !words.iter().any(|word| text.contains(word)) {
                continue;
            }
            match home.parse_test(path, text) {
                Some(file) => found.push(TestFile::new(file, &home.dir)),
                None => risks.push(Risk::new(format!(
                    "{} may use the old name, and is JSON or does not parse.",
                    repository.path(path)
                ))),
            }
        }
    }
    found
}
