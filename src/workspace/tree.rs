//! One version of a group's modules. Versions share every module that did not change.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::downloads::Downloads;
use super::file_name::ConfigName;
use super::package::{Package, Packages};
use super::selection::Selection;
use super::{Address, Declaration, Host, Module, ModuleId, Reach, Root, Target};
use crate::problem::Problem;
use crate::syntax::{Dialect, SourceFile};

/// A new version copies the list of chunks, and the chunks that changed.
const CHUNK: usize = 64;
/// Modules that each call the next twice have more paths than any plan could hold.
const MOST_CALL_PATHS: usize = 1_000_000;

/// One version of a group's modules.
#[derive(Clone)]
pub struct Tree {
    chunks: Arc<Vec<Arc<Vec<Arc<Entry>>>>>,
    shared: Arc<Shared>,
    pub(super) reach: Reach,
}

/// What no fix changes, as none calls a folder that its module did not call before.
struct Shared {
    links: Vec<Links>,
    by_dir: FxHashMap<PathBuf, ModuleId>,
    /// The modules that have a link to each file.
    by_link: FxHashMap<PathBuf, Vec<ModuleId>>,
    with_twins: Vec<ModuleId>,
    selection: Arc<Selection>,
    packages: Arc<Packages>,
    host: Host,
}

/// How a module is joined to the others.
#[derive(Default)]
pub(super) struct Links {
    /// Where each `source` that names a folder leads.
    pub sources: FxHashMap<SmolStr, Target>,
    pub downloads: Downloads,
    pub callers: Vec<ModuleId>,
    pub unreadable_callers: Vec<PathBuf>,
    /// A root that reaches it is planned by a version from before today's language.
    pub has_legacy_root: bool,
}

struct Entry {
    module: Module,
    /// Each is a called module and the index of the call. Sorted.
    calls: Vec<(ModuleId, usize)>,
}

impl Entry {
    fn new(module: Module, links: &Links) -> Arc<Self> {
        let mut calls = Vec::new();
        for call in module.declarations_of("module") {
            let local = call.source().and_then(|source| links.sources.get(source));
            for target in local.into_iter().chain(&links.downloads.targets_of(call)) {
                if let Target::Module(called) = *target {
                    calls.push((called, call.index));
                }
            }
        }
        calls.sort_unstable();
        calls.dedup();
        Arc::new(Entry { module, calls })
    }
}

impl Tree {
    /// `modules` is in the order of their ids.
    pub(super) fn new(
        modules: Vec<(Module, Links)>,
        (selection, packages): (&Arc<Selection>, &Arc<Packages>),
        host: Host,
    ) -> Self {
        let mut shared = Shared {
            links: Vec::with_capacity(modules.len()),
            by_dir: FxHashMap::default(),
            by_link: FxHashMap::default(),
            with_twins: Vec::new(),
            selection: Arc::clone(selection),
            packages: Arc::clone(packages),
            host,
        };
        let mut entries = Vec::with_capacity(modules.len());
        for (module, mut links) in modules {
            shared.by_dir.insert(module.dir.clone(), module.id);
            for file in module.linked_files() {
                shared.by_link.entry(file.to_owned()).or_default().push(module.id);
            }
            shared.with_twins.extend((!module.twins.is_empty()).then_some(module.id));
            links.callers.sort_unstable();
            links.callers.dedup();
            entries.push(Entry::new(module, &links));
            shared.links.push(links);
        }
        let chunks = entries.chunks(CHUNK).map(|chunk| Arc::new(chunk.to_vec())).collect();
        Tree { chunks: Arc::new(chunks), shared: Arc::new(shared), reach: Reach::default() }
    }

    pub fn host(&self) -> &Host {
        &self.shared.host
    }

    fn entry(&self, id: ModuleId) -> &Entry {
        &self.chunks[id.0 as usize / CHUNK][id.0 as usize % CHUNK]
    }

    fn links(&self, id: ModuleId) -> &Links {
        &self.shared.links[id.0 as usize]
    }

    pub fn module(&self, id: ModuleId) -> &Module {
        &self.entry(id).module
    }

    /// In the order of their folders, which is that of their ids.
    pub fn modules(&self) -> impl Iterator<Item = &Module> {
        self.chunks.iter().flat_map(|chunk| chunk.iter().map(|entry| &entry.module))
    }

    /// What the call `name` in `caller` leads to. `path` names the calls from the root down to and
    /// including this one, by which `modules.json` knows a downloaded module.
    pub fn target(&self, root: &Root, caller: ModuleId, path: &[&str]) -> Target {
        let call = path.last().and_then(|name| self.module(caller).declaration("module", &[name]));
        let Some(call) = call else { return Target::Unreadable };
        let downloaded = || self.links(caller).downloads.target(root, call, path);
        self.local_target(caller, call).unwrap_or_else(downloaded)
    }

    /// The same for a call whose `source` names a folder, which is the same in every root.
    fn local_target(&self, caller: ModuleId, call: &Declaration) -> Option<Target> {
        self.links(caller).sources.get(call.source()?).copied()
    }

    /// The module in that folder, if it can be read.
    pub fn called_locally(&self, caller: ModuleId, call: &Declaration) -> Option<&Module> {
        match self.local_target(caller, call)? {
            Target::Module(called) => Some(self.module(called)),
            Target::Remote | Target::Unreadable => None,
        }
    }

    /// Visits the root's module and each that it reaches, with the names of the calls that lead there.
    pub fn for_each_call_path<'a>(
        &'a self,
        root: &Root,
        visit: &mut impl FnMut(&[&'a str], &'a Module),
    ) {
        let mut waiting = vec![(Vec::new(), self.module(root.module))];
        for _ in 0..MOST_CALL_PATHS {
            let Some((path, module)) = waiting.pop() else { return };
            visit(&path, module);
            for call in module.declarations_of("module") {
                let path = [&path[..], &[call.name()]].concat();
                if let Target::Module(called) = self.target(root, module.id, &path) {
                    waiting.push((path, self.module(called)));
                }
            }
        }
    }

    /// The blocks that `address` names from `root`, each with its module, as far as tffix finds them.
    pub fn blocks_along(&self, root: &Root, address: &Address) -> Vec<(&Module, &Declaration)> {
        let (mut module, mut path, mut found) = (self.module(root.module), Vec::new(), Vec::new());
        for block in address.blocks() {
            let Some(block) = block.find_in(module) else { break };
            found.push((module, block));
            path.push(block.name());
            match (block.kind(), self.target(root, module.id, &path)) {
                ("module", Target::Module(called)) => module = self.module(called),
                _ => break,
            }
        }
        found
    }

    /// Whether `root` has the block at `address`, or a module on the way that tffix cannot see.
    pub fn may_declare(&self, root: &Root, address: &Address) -> bool {
        let found = self.blocks_along(root, address);
        let path: Vec<_> = found.iter().map(|(_, block)| block.name()).collect();
        found.len() == address.0.len()
            || found.last().is_some_and(|(module, _)| {
                !matches!(self.target(root, module.id, &path), Target::Module(_))
            })
    }

    /// Every call of `module` in the group: the calling module and its `module` block.
    pub fn callers(&self, module: ModuleId) -> Vec<(&Module, &Declaration)> {
        let mut found = Vec::new();
        for &caller in &self.links(module).callers {
            let Entry { module: caller, calls } = self.entry(caller);
            let first = calls.partition_point(|&(called, _)| called < module);
            let calls = calls[first..].iter().take_while(|&&(called, _)| called == module);
            found.extend(calls.map(|&(_, index)| (caller, &caller.declarations()[index])));
        }
        found
    }

    /// The calls that lead to `module` at any depth, each with the module that it is written in.
    pub fn calls_reaching(&self, module: ModuleId) -> Vec<(&Module, &Declaration)> {
        let above = self.modules_above([module]).into_iter().filter(|it| *it != module);
        [module].into_iter().chain(above).flat_map(|called| self.callers(called)).collect()
    }

    /// `modules`, and all that call one of them, directly or through others.
    pub fn modules_above(&self, modules: impl IntoIterator<Item = ModuleId>) -> BTreeSet<ModuleId> {
        let (mut waiting, mut seen) = (Vec::from_iter(modules), BTreeSet::new());
        while let Some(module) = waiting.pop() {
            if seen.insert(module) {
                waiting.extend(&self.links(module).callers);
            }
        }
        seen
    }

    /// `module`, and all that it calls in any root, directly or through others.
    pub fn modules_below(&self, module: ModuleId) -> BTreeSet<ModuleId> {
        let (mut waiting, mut seen) = (vec![module], BTreeSet::new());
        while let Some(module) = waiting.pop() {
            if seen.insert(module) {
                waiting.extend(self.entry(module).calls.iter().map(|&(called, _)| called));
            }
        }
        seen
    }

    pub fn module_at(&self, dir: &Path) -> Option<&Module> {
        self.shared.by_dir.get(dir).map(|&id| self.module(id))
    }

    pub(super) fn is_called(&self, module: ModuleId) -> bool {
        !self.links(module).callers.is_empty()
    }

    /// The folders that are excluded or cannot be read, and seem to reach `module`, directly or through others.
    /// No verification covers them. Sorted.
    pub fn unreadable_callers(&self, module: ModuleId) -> &[PathBuf] {
        &self.links(module).unreadable_callers
    }

    /// The modules that `path` belongs to, or would belong to once created. Sorted.
    pub fn modules_with_file(&self, path: &Path) -> Vec<ModuleId> {
        let mut modules = self.shared.by_link.get(path).cloned().unwrap_or_default();
        let home = path.parent().and_then(|dir| self.shared.by_dir.get(dir));
        modules.extend(home.filter(|&&id| self.module(id).would_read(path)));
        modules.sort_unstable();
        modules.dedup();
        modules
    }

    /// Whether `path` is, or lies under, one of the paths that the user named, and is not excluded.
    /// A file that such a path links to counts too.
    pub fn is_requested(&self, path: &Path) -> bool {
        self.shared.selection.is_requested(path)
    }

    pub fn is_excluded(&self, path: &Path) -> bool {
        self.shared.selection.is_excluded(path)
    }

    /// The var files under `folder` that lie in no module's folder and beside no Terragrunt unit.
    pub(super) fn loose_var_files<'a>(
        &'a self,
        folder: &'a Path,
    ) -> impl Iterator<Item = &'a PathBuf> {
        self.shared.selection.loose_var_files(folder)
    }

    pub(super) fn selection(&self) -> &Selection {
        &self.shared.selection
    }

    pub(super) fn has_legacy_root(&self, module: ModuleId) -> bool {
        self.links(module).has_legacy_root
    }

    /// The download that holds `path`.
    pub fn package_of(&self, path: &Path) -> Option<&Arc<Package>> {
        self.shared.packages.of(path)
    }

    /// The downloads that `call` leads to, in any root.
    pub fn downloads_of(&self, caller: &Module, call: &Declaration) -> Vec<&Module> {
        let targets = self.links(caller.id).downloads.targets_of(call).into_iter();
        let module =
            |target| if let Target::Module(id) = target { Some(self.module(id)) } else { None };
        targets.filter_map(module).collect()
    }

    /// The `source` by which `caller` would call a copy of the download `called`.
    pub fn source_of_copy(&self, caller: &Module, called: &Module) -> Option<String> {
        self.shared.packages.source_of_copy(&caller.dir, &called.dir)
    }

    pub fn with_reach(&self, reach: Reach) -> Tree {
        Tree { reach, ..self.clone() }
    }

    /// This tree with files replaced or added. Costs what the changed modules cost, not the tree.
    pub fn with_files(&self, files: &[(PathBuf, Arc<str>)]) -> Result<Tree, Problem> {
        let mut changed = BTreeMap::<ModuleId, Vec<Arc<SourceFile>>>::new();
        for (path, text) in files {
            let modules = self.modules_with_file(path);
            if modules.is_empty() {
                return Err(Problem::new(path, "not part of a module"));
            }
            let dialect = ConfigName::of(path).map_or(Dialect::Native, |name| name.dialect);
            let file = Arc::new(SourceFile::parse(path.clone(), Arc::clone(text), dialect)?);
            modules.iter().for_each(|&id| changed.entry(id).or_default().push(Arc::clone(&file)));
        }
        let mut tree = self.clone();
        changed
            .into_iter()
            .for_each(|(id, files)| tree.replace(self.module(id).with_files(&files)));
        Ok(tree)
    }

    /// This tree as Terraform reads it. Nothing where no module has twin `.tf` and `.tofu` files.
    pub fn without_tofu_files(&self) -> Option<Tree> {
        let mut tree = self.clone();
        let twinned = self.shared.with_twins.iter().map(|&id| self.module(id));
        twinned.for_each(|module| tree.replace(module.without_tofu_files()));
        (!self.shared.with_twins.is_empty()).then_some(tree)
    }

    fn replace(&mut self, module: Module) {
        let (place, links) = (module.id.0 as usize, self.links(module.id));
        let entry = Entry::new(module, links);
        let chunk = &mut Arc::make_mut(&mut self.chunks)[place / CHUNK];
        Arc::make_mut(chunk)[place % CHUNK] = entry;
    }
}
