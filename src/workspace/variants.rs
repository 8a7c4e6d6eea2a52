//! The other `.tfvars` files that a root may be planned with.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::WalkBuilder;

use super::file_name::{ConfigName, automatic_values_rank};
use super::reader::Reader;
use super::{Declaration, Module, Root};
use crate::problem::Problem;
use crate::syntax::SourceFile;

/// As deep as `envs/prod/eu/main.tfvars`.
const DEEPEST: usize = 4;

impl Root {
    /// This root as planned with each value file, in or under its folder, that it does not read now.
    pub fn variants(&self, module: &Module) -> Vec<(PathBuf, Result<Root, Problem>)> {
        let reader = Reader::default();
        let is_read =
            |file: &Arc<SourceFile>| self.value_files.iter().any(|it| it.path == file.path);
        let sets_input =
            |file: &Arc<SourceFile>| module.declarations_of("variable").any(|it| sets(file, it));
        let parsed =
            value_files_under(&self.dir).into_iter().map(|path| (reader.parse_values(&path), path));
        parsed
            .filter(|(file, _)| {
                file.as_ref().map_or(true, |file| sets_input(file) && !is_read(file))
            })
            .map(|(file, path)| (path, file.map(|file| self.planned_with(file, module))))
            .collect()
    }

    /// `file` takes the place of any `--var-file`, unless it leaves a required input to that.
    fn planned_with(&self, file: Arc<SourceFile>, module: &Module) -> Root {
        let is_automatic = |file: &&Arc<SourceFile>| {
            let name = file.path.file_name().and_then(|name| name.to_str());
            file.path.parent() == Some(&self.dir) && name.and_then(automatic_values_rank).is_some()
        };
        let alone: Vec<_> =
            self.value_files.iter().filter(is_automatic).chain([&file]).cloned().collect();
        let is_missed = |variable: &Declaration| {
            variable.argument("default").is_none() && !alone.iter().any(|file| sets(file, variable))
        };
        let value_files = if module.declarations_of("variable").any(is_missed) {
            self.value_files.iter().cloned().chain([file]).collect()
        } else {
            alone
        };
        Root { value_files, ..self.clone() }
    }
}

fn sets(file: &SourceFile, variable: &Declaration) -> bool {
    file.body.attribute(variable.name()).is_some()
}

/// Ignored files count, as value files often are. Those of other modules do not.
fn value_files_under(dir: &Path) -> Vec<PathBuf> {
    let is_module = |dir: &Path| {
        let mut entries = dir.read_dir().into_iter().flatten().flatten();
        entries.any(|entry| ConfigName::of(&entry.path()).is_some())
    };
    let walk = WalkBuilder::new(dir)
        .standard_filters(false)
        .hidden(true)
        .max_depth(Some(DEEPEST))
        .sort_by_file_name(Ord::cmp)
        .filter_entry(move |entry| !is_module(entry.path()))
        .build();
    let holds_values = |path: &PathBuf| {
        [".tfvars", ".tfvars.json"].iter().any(|ending| path.to_string_lossy().ends_with(ending))
    };
    walk.flatten().map(ignore::DirEntry::into_path).filter(holds_values).collect()
}
