//! Tells the folders that are planned from those that are only called, and finds their inputs.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::file_name::ConfigName;
use super::graph::FolderGraph;
use super::reader::{Reader, read_text};
use super::terragrunt::Unit;
use super::{Module, Request, Root, Version};
use crate::problem::Problem;
use crate::syntax::SourceFile;

/// A root, or a folder that would be one but for a file that cannot be read.
pub(super) struct FoundRoot {
    pub dir: PathBuf,
    /// The folder of its module.
    pub folder: usize,
    /// Its `module` is not yet set.
    pub root: Result<Root, Problem>,
}

/// Those among the `candidates` and `units`, sorted by folder.
pub(super) fn find(
    request: &Request,
    graph: &FolderGraph,
    candidates: &FxHashSet<PathBuf>,
    units: &[Unit],
    reader: &Reader,
) -> Vec<FoundRoot> {
    let count = graph.folders.len();
    let (mut is_called, mut is_unit) = (vec![false; count], vec![false; count]);
    for caller in (0..count).filter(|&caller| graph.has_module(caller)) {
        graph.called_by(caller).for_each(|called| is_called[called] = true);
    }
    let mut places = Vec::new();
    for unit in units {
        if let Some(folder) = unit.module_dir.as_ref().and_then(|dir| graph.find(dir)) {
            is_unit[folder] = true;
            places.push((&unit.dir, folder, Some(unit)));
        }
    }
    let listed: FxHashSet<_> = request.deployments.iter().map(|it| &it.id.root).collect();
    let unit_dirs: FxHashSet<_> = places.iter().map(|&(dir, ..)| dir).collect();
    let modules = graph.folders.iter().filter_map(|folder| folder.module.as_ref());
    let linked: FxHashSet<_> = modules.flat_map(Module::linked_files).collect();
    for (index, folder) in graph.folders.iter().enumerate() {
        let Some(module) = folder.module.as_ref().filter(|it| !it.downloaded) else { continue };
        // The module of a Terragrunt unit has a backend for the unit to fill in.
        let is_planned = folder.has_state
            || listed.contains(&folder.dir)
            || !is_unit[index]
                && (module.has_backend() || !is_called[index])
                && !is_fragment(module, &linked);
        if is_planned && candidates.contains(&folder.dir) && !unit_dirs.contains(&folder.dir) {
            places.push((&folder.dir, index, None));
        }
    }
    places.sort_by_key(|&(dir, ..)| dir);

    let pinned = pinned_versions(places.iter().map(|&(dir, ..)| dir.as_path()));
    let deploy = |(dir, folder, unit): (&PathBuf, usize, Option<&Unit>)| {
        let module = graph.folders[folder].module.as_ref()?;
        let version = request.terraform_version.or(pinned[dir.as_path()]);
        let inputs = unit.map_or(Ok(Vec::new()), |unit| unit.files.clone());
        let root = inputs.and_then(|mut terragrunt_includes| {
            // Terragrunt plans in a copy of the module, with the unit's files copied over it.
            let beside = graph.find(dir).filter(|&own| own != folder);
            let automatic =
                [folder].into_iter().chain(beside).flat_map(|it| &graph.folders[it].value_files);
            let value_files = automatic.chain(&request.var_files).map(|it| reader.parse_values(it));
            Ok(Root {
                module: module.id,
                dir: dir.clone(),
                dir_in_clone: request.checkout_and_clone.as_ref().and_then(|(checkout, clone)| {
                    Some(clone.join(dir.strip_prefix(checkout).ok()?))
                }),
                value_files: value_files.collect::<Result<Vec<Arc<SourceFile>>, _>>()?,
                terragrunt: terragrunt_includes.pop(),
                terragrunt_includes,
                version: version.unwrap_or_else(|| required_version(module)),
                borrows_downloads: false,
            })
        });
        Some(FoundRoot { dir: dir.clone(), folder, root })
    };
    places.into_par_iter().filter_map(deploy).collect()
}

/// Whether the folder only keeps files for others to link to, and could not be planned itself.
fn is_fragment(module: &Module, linked: &FxHashSet<&Path>) -> bool {
    if !module.entries.iter().all(|entry| linked.contains(entry.as_path())) {
        return false;
    }
    let mut is_incomplete = false;
    for file in &module.files {
        file.body.for_each_value(&mut |value| {
            value.free_references(&mut |_, first, steps| {
                let name =
                    |at: usize| steps.get(at).and_then(|it| it.attribute()).map_or("", |it| it);
                is_incomplete |= match first {
                    "local" => module.local(name(0)).is_none(),
                    "var" => module.declaration("variable", &[name(0)]).is_none(),
                    "module" => module.declaration("module", &[name(0)]).is_none(),
                    "data" => module.declaration("data", &[name(0), name(1)]).is_none(),
                    // The iterator of a `dynamic` block looks like a resource type.
                    _ if !first.contains('_') || matches!(name(0), "" | "key" | "value") => false,
                    _ => module.declaration("resource", &[first, name(0)]).is_none(),
                };
            });
        });
    }
    is_incomplete
}

/// For each of `dirs` and the folders above them, what the nearest version file says.
fn pinned_versions<'a>(
    dirs: impl Iterator<Item = &'a Path>,
) -> FxHashMap<&'a Path, Option<Version>> {
    let mut pinned = FxHashMap::<&Path, Option<Version>>::default();
    for dir in dirs {
        let unvisited: Vec<_> =
            dir.ancestors().take_while(|dir| !pinned.contains_key(dir)).collect();
        for dir in unvisited.into_iter().rev() {
            // A file that says `latest` or the like hides those above it, and pins nothing.
            let read = |name| {
                let text = read_text(&dir.join(name)).ok()?;
                Some(text.trim_start_matches('\u{feff}').parse::<Version>().ok())
            };
            let version = read(".terraform-version")
                .or_else(|| Some(read(".opentofu-version")?.map(Version::terraform_like_opentofu)))
                .unwrap_or_else(|| dir.parent().and_then(|parent| pinned[parent]));
            pinned.insert(dir, version);
        }
    }
    pinned
}

fn required_version(module: &Module) -> Version {
    let highest = module.required_version.as_ref().and_then(|it| it.highest(Version::CURRENT));
    let version = highest.map_or(Version::CURRENT, Version::terraform_release);
    let is_tofu = module.entries.iter().filter_map(|it| ConfigName::of(it)).any(|it| it.is_tofu);
    if is_tofu { version.terraform_like_opentofu() } else { version }
}
