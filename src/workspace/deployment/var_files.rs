//! The `.tfvars` and `.tfbackend` files that a root may be planned with, besides those it reads.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::WalkBuilder;

use super::{BackendConfig, Deployment, DeploymentId, Deployments};
use crate::problem::Problem;
use crate::syntax::SourceFile;
use crate::workspace::file_name::{
    ConfigName, automatic_values_rank, is_backend_file, is_unit_file, is_var_file,
};
use crate::workspace::reader::Reader;
use crate::workspace::{Declaration, Root, Tree};

/// As deep as `envs/prod/eu/main.tfvars`.
const DEEPEST: usize = 4;

impl Deployments {
    /// All the var files that the root is planned with, or may be. Sorted.
    pub fn var_files(&self, tree: &Tree) -> Result<Vec<Arc<SourceFile>>, Problem> {
        let reader = Reader::new(tree.host());
        let unused = self.unused_files(tree).into_iter().filter(|it| is_var_file(it));
        let mut files = unused.map(|it| reader.parse_values(&it)).collect::<Result<Vec<_>, _>>()?;
        // What a Terragrunt unit passes by `-var` has the path of the unit.
        let used = self.all.iter().flat_map(Deployment::value_files);
        files.extend(used.filter(|it| !is_unit_file(&it.path)).cloned());
        files.sort_by(|left, right| left.path.cmp(&right.path));
        files.dedup_by(|later, first| later.path == first.path);
        Ok(files)
    }

    /// The var files and backend files near the root that none of these uses. Sorted.
    pub(super) fn unused_files(&self, tree: &Tree) -> Vec<PathBuf> {
        let (root, module) = (&self.root, tree.module(self.root.module));
        let mut used = BTreeSet::new();
        for deployment in &self.all {
            used.extend(deployment.value_files().map(|file| &file.path));
            used.extend(deployment.id.backend_config.iter().filter_map(|it| match it {
                BackendConfig::File(path) => Some(path),
                BackendConfig::Setting(..) => None,
            }));
        }
        let mut found = files_under(&root.dir);
        if let Some(clone) = &root.dir_in_clone {
            let untracked = files_under(clone).into_iter();
            found.extend(
                untracked.filter_map(|it| Some(root.dir.join(it.strip_prefix(clone).ok()?))),
            );
        }
        // Outside the root's folder, only its contents tell whose a file is.
        let passed = used.iter().filter(|path| !path.starts_with(&root.dir));
        let folders: BTreeSet<_> =
            passed.filter_map(|it| it.parent()).chain(root.dir.parent()).collect();
        let is_for_root = |path: &&PathBuf| {
            Reader::new(tree.host()).parse_values(path).is_ok_and(|file| {
                let mut names = file.body.attributes.iter().map(|it| it.name.as_str());
                names.len() > 0 && names.all(|it| module.declaration("variable", &[it]).is_some())
            })
        };
        let loose = folders.into_iter().flat_map(|folder| tree.loose_var_files(folder));
        found.extend(loose.filter(is_for_root).cloned());
        found.retain(|path| !used.contains(&path.canonicalize().unwrap_or_else(|_| path.clone())));
        found.retain(|path| !tree.is_excluded(path));
        found.into_iter().collect()
    }
}

impl Deployment {
    /// This root with the var files of `id` in place of any `--var-file`, unless they leave a
    /// required input to that.
    pub fn planned_as(&self, id: &DeploymentId, tree: &Tree) -> Result<Deployment, Problem> {
        let reader = Reader::new(tree.host());
        let var_files = id.var_files.iter().map(|path| reader.parse_values(path));
        let var_files: Vec<_> = var_files.collect::<Result<_, _>>()?;
        let is_automatic = |file: &&Arc<SourceFile>| {
            let name = file.path.file_name().and_then(|name| name.to_str());
            file.path.parent() == Some(&id.root) && name.and_then(automatic_values_rank).is_some()
        };
        let automatic: Vec<_> =
            self.root.value_files.iter().filter(is_automatic).cloned().collect();
        let is_missed = |variable: &Declaration| {
            let sets = |file: &Arc<SourceFile>| file.body.attribute(variable.name()).is_some();
            variable.argument("default").is_none() && !automatic.iter().chain(&var_files).any(sets)
        };
        let root = match tree.module(self.root.module).declarations_of("variable").any(is_missed) {
            true => Arc::clone(&self.root),
            false => Arc::new(Root { value_files: automatic, ..(*self.root).clone() }),
        };
        Ok(Self {
            id: id.clone(),
            workspace: id.workspace.clone(),
            var_files,
            ..Self::of_root(root)
        })
    }
}

/// Ignored files count, as value files often are. Those of other modules, and of tests, do not.
fn files_under(dir: &Path) -> BTreeSet<PathBuf> {
    let is_module = |dir: &Path| {
        let mut entries = dir.read_dir().into_iter().flatten().flatten();
        entries.any(|entry| ConfigName::of(&entry.path()).is_some())
    };
    let tests = dir.join("tests");
    let walk = WalkBuilder::new(dir)
        .standard_filters(false)
        .hidden(true)
        .max_depth(Some(DEEPEST))
        .filter_entry(move |entry| entry.path() != tests && !is_module(entry.path()))
        .build();
    let paths = walk.flatten().map(ignore::DirEntry::into_path);
    paths.filter(|path| is_var_file(path) || is_backend_file(path)).collect()
}
