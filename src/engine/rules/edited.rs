//! A group's modules and their tests, with edits made to them in memory.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::requested;
use crate::edit::FileChange;
use crate::engine::edited_tree::EditedTree;
use crate::rules::Sources;
use crate::syntax::{Dialect, SourceFile};
use crate::workspace::{ModuleId, TestFile, Tree};

#[derive(Clone)]
pub struct EditedSources<'a> {
    original: &'a Tree,
    pub edited: EditedTree,
    modules: Vec<ModuleId>,
    tests: BTreeMap<PathBuf, Test<'a>>,
}

#[derive(Clone)]
struct Test<'a> {
    home: &'a Path,
    original: Arc<SourceFile>,
    current: Arc<SourceFile>,
}

impl<'a> EditedSources<'a> {
    /// A test that is JSON or does not parse is left out, as no other codemod reads those.
    pub fn new(original: &'a Tree, edited: &EditedTree) -> Self {
        let (modules, mut tests) = (requested(original), BTreeMap::new());
        for module in modules.iter().map(|&id| original.module(id)) {
            for file in module.parsed_test_files() {
                let test = Test { home: &module.dir, original: Arc::clone(&file), current: file };
                tests.entry(test.original.path.clone()).or_insert(test);
            }
        }
        Self { original, edited: edited.clone(), modules, tests }
    }

    pub fn with_sources<T>(&self, look: impl FnOnce(Sources<'_>) -> T) -> T {
        let tests = self.tests.values().map(|it| TestFile::new(Arc::clone(&it.current), it.home));
        look(Sources {
            tree: &self.edited.tree,
            modules: &self.modules,
            tests: &Vec::from_iter(tests),
        })
    }

    /// An error is a clause.
    pub fn with(&self, changes: &[FileChange]) -> Result<Self, String> {
        let (of_tests, of_modules): (Vec<_>, Vec<_>) =
            changes.iter().cloned().partition(|it| self.tests.contains_key(&it.path));
        let mut next = Self { edited: self.edited.with_files(&of_modules)?, ..self.clone() };
        for change in of_tests {
            let file =
                SourceFile::parse(change.path.clone(), change.after().into(), Dialect::Native);
            let file = file.map_err(|it| format!("the result does not parse: {}", it.cause))?;
            next.tests.entry(change.path).and_modify(|test| test.current = Arc::new(file));
        }
        Ok(next)
    }

    /// The file at `path` as it was read.
    pub fn original_of(&self, path: &Path) -> Option<&Arc<SourceFile>> {
        let modules = self.original.modules_with_file(path).into_iter();
        let mut files = modules.flat_map(|id| self.original.module(id).all_files());
        self.tests.get(path).map(|it| &it.original).or_else(|| files.find(|it| it.path == path))
    }

    pub fn changes(&self) -> Vec<FileChange> {
        let tests = self.tests.iter().filter(|(_, it)| it.original.text != it.current.text);
        let tests = tests.map(|(path, it)| {
            FileChange::new(path.clone(), Some(Arc::clone(&it.original.text)), &it.current.text)
        });
        self.edited.changes().into_iter().chain(tests).collect()
    }
}
