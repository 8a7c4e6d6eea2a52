//! The files that `terraform test` runs for a module.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::reader::read_text;
use super::{Module, resolve};
use crate::syntax::{Block, Dialect, Expr, SourceFile};

const ENDINGS: [&str; 4] = [".tftest.hcl", ".tftest.json", ".tofutest.hcl", ".tofutest.json"];

pub struct TestFile<'a> {
    pub file: Arc<SourceFile>,
    /// The folder that it is run in.
    pub home: &'a Path,
    /// That of the module which each `run` block tests.
    tested: Vec<PathBuf>,
}

pub fn is_test_file(path: &Path) -> bool {
    ENDINGS.iter().any(|ending| path.to_string_lossy().ends_with(ending))
}

impl Module {
    /// Each with its text, from the module's folder and its usual folders for tests. Sorted.
    pub fn test_files(&self) -> &[(PathBuf, String)] {
        self.test_files.get_or_init(|| self.read_test_files())
    }

    /// Those that are in the native syntax, and parse.
    pub fn parsed_test_files(&self) -> impl Iterator<Item = Arc<SourceFile>> {
        self.test_files().iter().filter_map(|(path, text)| self.parse_test(path, text))
    }

    pub fn parse_test(&self, path: &Path, text: &str) -> Option<Arc<SourceFile>> {
        SourceFile::parse(resolve(&self.dir, path), text.into(), Dialect::Native).ok().map(Arc::new)
    }

    fn read_test_files(&self) -> Vec<(PathBuf, String)> {
        let mut found = Vec::new();
        let walk = ignore::WalkBuilder::new(&self.dir)
            .standard_filters(false)
            .max_depth(Some(3))
            .sort_by_file_name(Ord::cmp)
            .filter_entry(|entry| {
                let name = entry.file_name().to_string_lossy();
                entry.depth() > 1 || !entry.path().is_dir() || name.starts_with("test")
            })
            .build();
        for path in walk.flatten().map(ignore::DirEntry::into_path) {
            if is_test_file(&path) {
                found.extend(read_text(&path).map(|text| (path, text)));
            }
        }
        found
    }
}

impl<'a> TestFile<'a> {
    pub fn new(file: Arc<SourceFile>, home: &'a Path) -> Self {
        let tested = |run: &Block| {
            let source = run.body.blocks_of("module").find_map(|it| it.body.attribute("source"));
            resolve(home, source.and_then(|it| it.value.as_str()).unwrap_or("."))
        };
        Self { tested: file.body.blocks_of("run").map(tested).collect(), file, home }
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
