//! Reads folders, and every folder that they call.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::data_dir::{DEFAULT_DATA_DIR, data_dirs};
use super::downloads::{self, Installed};
use super::file_name::{ConfigName, automatic_values_rank};
use super::locator::Locator;
use super::mentions::mentioned_folders;
use super::package::Packages;
use super::reader::Reader;
use super::{Declaration, Module, ModuleId, Overlay};
use crate::problem::Problem;

#[derive(Default)]
pub(super) struct Folder {
    pub dir: PathBuf,
    /// Nothing if it has no configuration files, or has `problems`.
    pub module: Option<Module>,
    pub problems: Vec<Problem>,
    /// The folder of each `source` that has one. Without a module, those that its text mentions.
    pub calls: Vec<(SmolStr, PathBuf)>,
    /// Its configuration files, in use or hidden by a `.tofu` file.
    pub entries: Vec<PathBuf>,
    /// The files of input values that Terraform reads unasked, in its order.
    pub value_files: Vec<PathBuf>,
    pub has_state: bool,
    pub installed: Vec<Installed>,
}

/// Sorted by path. `working_dirs` has, for a Terragrunt unit, the folder that Terraform runs in.
pub(super) fn read_all(
    mut wave: Vec<PathBuf>,
    working_dirs: &FxHashMap<&Path, &Path>,
    reader: &Reader,
    locator: &Locator,
    packages: &mut Packages,
) -> Vec<Folder> {
    let mut seen = FxHashSet::default();
    let mut folders = Vec::new();
    while !wave.is_empty() {
        wave.retain(|dir| seen.insert(dir.clone()));
        wave.sort_unstable();
        let mut read: Vec<_> =
            wave.par_drain(..).map(|dir| Folder::read(dir, reader, locator)).collect();
        for folder in &mut read {
            let working_dir = working_dirs.get(&*folder.dir);
            let cached = working_dir.map(|dir| downloads::read_manifest(dir));
            if let Some(cached) = cached.filter(|it| !it.is_empty()) {
                folder.installed = cached;
            }
            folder.installed.iter_mut().for_each(|it| packages.add(it));
            if folder.module.is_none() && working_dir.is_none() {
                continue;
            }
            let called = folder.calls.iter().map(|(_, dir)| dir);
            let installed = folder.installed.iter().map(|installed| &installed.dir);
            wave.extend(called.chain(installed).filter(|dir| !seen.contains(*dir)).cloned());
        }
        folders.extend(read);
    }
    folders.sort_unstable_by(|left, right| left.dir.cmp(&right.dir));
    folders
}

impl Folder {
    /// Those whose `source` leads to no folder.
    pub fn remote_calls(&self) -> impl Iterator<Item = &Declaration> {
        let is_located =
            |call: &Declaration| self.calls.iter().any(|it| call.source() == Some(&it.0));
        let calls = self.module.iter().flat_map(|module| module.declarations_of("module"));
        calls.filter(move |call| call.is_remote() && !is_located(call))
    }

    fn read(dir: PathBuf, reader: &Reader, locator: &Locator) -> Folder {
        let mut folder = Folder { dir, ..Folder::default() };
        let links = match folder.list(&reader.overlay) {
            Ok(links) => links,
            Err(error) => {
                // A call of a folder that is not there is like one of a module not downloaded.
                if folder.dir.is_dir() {
                    folder.problems.push(Problem::new(&folder.dir, error));
                }
                return folder;
            }
        };
        let named: Vec<_> =
            folder.entries.iter().filter_map(|it| Some((it, ConfigName::of(it)?))).collect();
        let parsed: Vec<_> = named
            .par_iter()
            .map(|&(entry, name)| {
                if !links.contains(entry) {
                    return reader.parse(entry, name.dialect);
                }
                let broken = |error| Problem::new(entry, format!("broken link: {error}"));
                reader.parse(&entry.canonicalize().map_err(broken)?, name.dialect)
            })
            .collect();
        let mut files = Vec::with_capacity(parsed.len());
        for (&(entry, name), parsed) in named.iter().zip(parsed) {
            match parsed {
                Ok(file) => files.push((entry.clone(), file)),
                // Terraform cannot be in use where only OpenTofu's files parse.
                Err(_) if named.iter().any(|(_, tofu)| tofu.hides(name)) => {}
                Err(problem) => folder.problems.push(problem),
            }
        }
        if !folder.problems.is_empty() {
            let mentioned =
                named.iter().flat_map(|(entry, _)| mentioned_folders(entry, &folder.dir, locator));
            folder.calls = mentioned.map(|dir| (SmolStr::default(), dir)).collect();
        } else if !files.is_empty() {
            let tofu: Vec<_> = named.iter().map(|it| it.1).filter(|name| name.is_tofu).collect();
            let (twins, files) = files.into_iter().partition(|(entry, _)| {
                ConfigName::of(entry).is_some_and(|name| tofu.iter().any(|tofu| tofu.hides(name)))
            });
            let mut module = Module::new(ModuleId(0), folder.dir.clone(), files);
            module.twins = twins;
            let sources: BTreeSet<_> =
                module.declarations_of("module").filter_map(Declaration::source).collect();
            folder.calls = sources
                .into_iter()
                .filter_map(|source| Some((source.into(), locator.locate(&folder.dir, source)?)))
                .collect();
            folder.module = Some(module);
        }
        folder
    }

    /// Fills in what the names of its files tell, and returns the entries that are links.
    fn list(&mut self, overlay: &Overlay) -> std::io::Result<FxHashSet<PathBuf>> {
        let mut links = FxHashSet::default();
        let mut value_names = Vec::new();
        let mut may_have_downloads = data_dirs().count() > 1;
        let overlaid = overlay.files_under(&self.dir).filter(|it| it.parent() == Some(&self.dir));
        // Each with whether it is a folder, and whether a link.
        let mut listed = Vec::from_iter(overlaid.map(|path| (path.to_owned(), false, false)));
        let is_only_overlaid = !listed.is_empty() && !self.dir.exists();
        for entry in
            (!is_only_overlaid).then(|| self.dir.read_dir()).transpose()?.into_iter().flatten()
        {
            let entry = entry?;
            let (path, kind) = (entry.path(), entry.file_type()?);
            if kind.is_symlink() || overlay.get(&path).is_none() {
                listed.push((path, kind.is_dir(), kind.is_symlink()));
            }
        }
        for (path, is_dir, is_link) in listed {
            if ConfigName::of(&path).is_some() && !is_dir {
                links.extend(is_link.then(|| path.clone()));
                self.entries.push(path);
                continue;
            }
            match path.file_name().and_then(|name| name.to_str()).unwrap_or_default() {
                DEFAULT_DATA_DIR => may_have_downloads = true,
                "terraform.tfstate" | "terraform.tfstate.d" => self.has_state = true,
                // A template repository links to the values that its user has yet to write.
                name if automatic_values_rank(name).is_some()
                    && !is_dir
                    && (!is_link || path.is_file()) =>
                {
                    value_names.push(name.to_owned())
                }
                _ => {}
            }
        }
        if may_have_downloads {
            self.installed = downloads::read_manifest(&self.dir);
        }
        value_names.sort_by(|a, b| automatic_values_rank(a).cmp(&automatic_values_rank(b)));
        self.value_files = value_names.iter().map(|name| self.dir.join(name)).collect();
        Ok(links)
    }
}
