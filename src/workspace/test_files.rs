//! The files that `terraform test` runs for a module.

use std::path::PathBuf;

use super::Module;
use super::reader::read_text;

const ENDINGS: [&str; 4] = [".tftest.hcl", ".tftest.json", ".tofutest.hcl", ".tofutest.json"];

impl Module {
    /// Each with its text, from the module's folder and its usual folders for tests. Sorted.
    pub fn test_files(&self) -> &[(PathBuf, String)] {
        self.test_files.get_or_init(|| self.read_test_files())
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
            if ENDINGS.iter().any(|ending| path.to_string_lossy().ends_with(ending)) {
                found.extend(read_text(&path).map(|text| (path, text)));
            }
        }
        found
    }
}
