//! The files of `terraform test` that can name what a module declares.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Repository;
use crate::rewrite::Risk;
use crate::syntax::{Block, Dialect, Expr, SourceFile};
use crate::workspace::{Module, Tree, resolve};

pub struct TestFile<'a> {
    pub file: Arc<SourceFile>,
    /// The folder that it is run in.
    home: &'a Path,
    /// That of the module which each `run` block tests.
    tested: Vec<PathBuf>,
}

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
            let real = resolve(&home.dir, path);
            match SourceFile::parse(real, text.as_str().into(), Dialect::Native) {
                Ok(file) => found.push(TestFile::new(file, &home.dir)),
                Err(_) => risks.push(Risk::new(format!(
                    "{} may use the old name, and is JSON or does not parse.",
                    repository.path(path)
                ))),
            }
        }
    }
    found
}

impl<'a> TestFile<'a> {
    fn new(file: SourceFile, home: &'a Path) -> Self {
        let tested = |run: &Block| {
            let source = run.body.blocks_of("module").find_map(|it| it.body.attribute("source"));
            resolve(home, source.and_then(|it| it.value.as_str()).unwrap_or("."))
        };
        Self {
            tested: file.body.blocks_of("run").map(tested).collect(),
            file: Arc::new(file),
            home,
        }
    }

    /// Each with the folder of the module that it tests.
    pub fn runs(&self) -> impl Iterator<Item = (&Path, &Block)> {
        self.tested.iter().map(PathBuf::as_path).zip(self.file.body.blocks_of("run"))
    }

    /// Each `override_*` block and its `target`, with the folder of a module that this starts from.
    pub fn targets(&self) -> Vec<(&Path, &Block, &Expr)> {
        let everywhere = self.file.body.blocks.iter().filter(|it| it.kind != "run");
        let everywhere = everywhere.flat_map(|it| it.body.blocks.iter().chain([it]));
        let dirs = BTreeSet::from_iter(self.runs().map(|(dir, _)| dir).chain([self.home]));
        let everywhere = everywhere.flat_map(|block| dirs.iter().map(move |&dir| (dir, block)));
        let in_runs =
            self.runs().flat_map(|(dir, run)| run.body.blocks.iter().map(move |it| (dir, it)));
        let overrides =
            everywhere.chain(in_runs).filter(|(_, it)| it.kind.starts_with("override_"));
        overrides
            .filter_map(|(dir, it)| Some((dir, it, &it.body.attribute("target")?.value)))
            .collect()
    }
}
