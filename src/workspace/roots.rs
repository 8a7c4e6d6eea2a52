//! Tells the folders that are planned from those that are only called, and finds their inputs.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::file_name::ConfigName;
use super::graph::FolderGraph;
use super::reader::{Reader, read_text};
use super::terragrunt::FoundUnit;
use super::{Module, Request, Root, Version};
use crate::problem::Problem;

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
    units: &[FoundUnit],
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
    let deploy = |(dir, folder, unit): (&PathBuf, usize, Option<&FoundUnit>)| {
        let module = graph.folders[folder].module.as_ref()?;
        let pin = pinned[dir.as_path()];
        let like = |it: Pin| match it.is_tofu {
            true => it.version.map(Version::terraform_like_opentofu),
            false => it.version,
        };
        let version = request.terraform_version.or(pin.and_then(like));
        let mut root = Root::new(module, version.unwrap_or_else(|| required_version(module)));
        root.dir.clone_from(dir);
        root.pinned_version = request.terraform_version.or(pin.and_then(|it| it.version));
        root.has_unmoved_states = request.has_unmoved_states;
        root.dir_in_clone = (request.checkout_and_clone.as_ref())
            .and_then(|(checkout, clone)| Some(clone.join(dir.strip_prefix(checkout).ok()?)));
        root.is_tofu = is_planned_by_tofu(&root, module, pin);
        // Terragrunt plans in a copy of the module, with the unit's files copied over it.
        let copied = Some(folder).filter(|_| !unit.is_some_and(|it| it.is_borrowed));
        let beside = graph.find(dir).filter(|&own| own != folder);
        let automatic =
            copied.into_iter().chain(beside).flat_map(|it| &graph.folders[it].value_files);
        let with_values = || {
            let parse = |path: &PathBuf| reader.parse_values(path);
            root.value_files = automatic.map(parse).collect::<Result<_, _>>()?;
            if let Some(unit) = unit.map(|it| it.unit.clone()).transpose()? {
                let passed = unit.value_files([dir, &module.dir], reader)?;
                root.has_unread_values = unit.has_unread_values || passed.is_none();
                root.value_files.extend(passed.into_iter().flatten());
                root.terragrunt = Some(unit);
            }
            root.value_files
                .extend(request.var_files.iter().map(parse).collect::<Result<Vec<_>, _>>()?);
            Ok(root)
        };
        Some(FoundRoot { dir: dir.clone(), folder, root: with_values() })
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

/// What a `.terraform-version` or `.opentofu-version` says.
#[derive(Clone, Copy)]
struct Pin {
    /// Nothing for `latest` or the like, which still hides the files above it.
    version: Option<Version>,
    is_tofu: bool,
}

/// For each of `dirs` and the folders above them, the nearest version file.
fn pinned_versions<'a>(dirs: impl Iterator<Item = &'a Path>) -> FxHashMap<&'a Path, Option<Pin>> {
    let mut pinned = FxHashMap::<&Path, Option<Pin>>::default();
    for dir in dirs {
        let unvisited: Vec<_> =
            dir.ancestors().take_while(|dir| !pinned.contains_key(dir)).collect();
        for dir in unvisited.into_iter().rev() {
            let read = |name, is_tofu| {
                let text = read_text(&dir.join(name)).ok()?;
                let version = text.trim_start_matches('\u{feff}').parse::<Version>().ok();
                Some(Pin { version, is_tofu })
            };
            let pin = read(".terraform-version", false).or_else(|| read(".opentofu-version", true));
            pinned.insert(dir, pin.or_else(|| pinned[dir.parent()?]));
        }
    }
    pinned
}

/// The lock file tells which program ran last. Without one, the other files do.
fn is_planned_by_tofu(root: &Root, module: &Module, pin: Option<Pin>) -> bool {
    match root.lock_file().lines().next() {
        Some(header) if header.contains("init") => header.contains("tofu"),
        _ => pin.map_or_else(|| needs_tofu(module), |pin| pin.is_tofu),
    }
}

fn needs_tofu(module: &Module) -> bool {
    module.entries.iter().filter_map(|it| ConfigName::of(it)).any(|it| it.is_tofu)
        || module
            .declarations()
            .iter()
            .any(|block| block.meta_argument().is_some() && block.enabled().is_some())
}

fn required_version(module: &Module) -> Version {
    let highest = module.required_version.as_ref().and_then(|it| it.highest(Version::CURRENT));
    let version = highest.map_or(Version::CURRENT, Version::terraform_release);
    if needs_tofu(module) { version.terraform_like_opentofu() } else { version }
}
