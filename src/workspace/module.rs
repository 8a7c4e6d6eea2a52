//! The files of one folder, indexed by what they declare.

use std::any::Any;
use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::{FxHashMap, FxHasher};
use smol_str::SmolStr;

use super::file_name::ConfigName;
use super::generated::is_generated;
use super::{Argument, Constraint, Declaration};
use crate::syntax::{Block, Dialect, Expr, ExprKind, SourceFile, Span, StepKind};

pub struct Module {
    pub id: ModuleId,
    pub dir: PathBuf,
    /// By name, override files last.
    pub files: Vec<Arc<SourceFile>>,
    /// All of its `required_version` settings together.
    pub required_version: Option<Constraint>,
    /// It lives in a data folder, or in Terragrunt's cache.
    pub downloaded: bool,
    /// Each of `files` as `dir` names it, which for a link is not its own path.
    pub entries: Vec<PathBuf>,
    /// The `.tf` files that Terraform reads in place of their `.tofu` twins, each as `dir` names it.
    pub twins: Vec<(PathBuf, Arc<SourceFile>)>,
    declarations: Vec<Declaration>,
    /// By the hash of kind and labels, so that a look-up need not build a key.
    by_header: FxHashMap<u64, u32>,
    /// The places in `declarations` of the blocks of each kind.
    by_kind: FxHashMap<SmolStr, Vec<u32>>,
    pub(super) test_files: OnceLock<Vec<(PathBuf, String)>>,
    by_address: OnceLock<FxHashMap<String, usize>>,
    by_mention: OnceLock<FxHashMap<SmolStr, Vec<usize>>>,
    studies: Mutex<Vec<Arc<dyn Any + Send + Sync>>>,
    /// Places in `files`, in the order of their own paths.
    by_path: Vec<u32>,
    /// Each is a place in `files`, then in that file's blocks, then in that block's attributes.
    locals: FxHashMap<SmolStr, [u32; 3]>,
}

/// Stable across the versions of a tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ModuleId(pub u32);

/// Where a module call leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Module(ModuleId),
    /// A remote module that has not been downloaded.
    Remote,
    /// A local folder that is missing, holds a file that does not parse, or calls back to its caller.
    Unreadable,
}

impl Module {
    /// Each file comes with its path in `dir`.
    pub(super) fn new(
        id: ModuleId,
        dir: PathBuf,
        mut files: Vec<(PathBuf, Arc<SourceFile>)>,
    ) -> Self {
        let is_override = |entry: &PathBuf| ConfigName::of(entry).is_some_and(|n| n.is_override());
        files.sort_by(|(left, _), (right, _)| left.as_os_str().cmp(right.as_os_str()));
        files.sort_by_cached_key(|(entry, _)| is_override(entry));
        let first_override = files.partition_point(|(entry, _)| !is_override(entry));
        let (entries, files): (Vec<_>, Vec<_>) = files.into_iter().unzip();
        let blocks = files.iter().map(|file| file.body.blocks.len()).sum();
        let mut module = Module {
            id,
            downloaded: super::is_download(&dir),
            dir,
            files: Vec::new(),
            required_version: None,
            entries,
            twins: Vec::new(),
            declarations: Vec::with_capacity(blocks),
            by_header: FxHashMap::with_capacity_and_hasher(blocks, Default::default()),
            by_kind: FxHashMap::default(),
            test_files: OnceLock::new(),
            by_address: OnceLock::new(),
            by_mention: OnceLock::new(),
            studies: Mutex::default(),
            by_path: (0..files.len() as u32).collect(),
            locals: FxHashMap::default(),
        };
        let mut ordinals = FxHashMap::<&str, u32>::default();
        for (file_index, file) in (0..).zip(&files) {
            let overrides = file_index as usize >= first_override;
            for (position, block) in (0..).zip(&file.body.blocks) {
                if block.kind == "locals" {
                    for (place, attribute) in (0..).zip(&block.body.attributes) {
                        module.locals.insert(attribute.name.clone(), [file_index, position, place]);
                    }
                }
                if overrides && module.merge_override(file, position) {
                    continue;
                }
                let mut ordinal = 0;
                if block.labels.is_empty() {
                    let count = ordinals.entry(&block.kind).or_default();
                    ordinal = std::mem::replace(count, *count + 1);
                }
                module.declare(file, position, ordinal);
            }
        }
        module.by_path.sort_by_key(|&place| files[place as usize].path.as_os_str());
        module.files = files;
        module.required_version = module
            .declarations_of("terraform")
            .filter_map(|block| Constraint::parse(block.text("required_version")?))
            .reduce(Constraint::and);
        module
    }

    fn declare(&mut self, file: &Arc<SourceFile>, position: u32, ordinal: u32) {
        let index = self.declarations.len();
        let block = &file.body.blocks[position as usize];
        let hash = header_hash(&block.kind, block.labels.iter().map(SmolStr::as_str));
        self.by_header.entry(hash).or_insert(index as u32);
        self.by_kind.entry(block.kind.clone()).or_default().push(index as u32);
        let file = Arc::clone(file);
        let mut declaration = Declaration {
            file,
            index,
            position,
            ordinal,
            has_meta_argument: true,
            overrides: vec![],
        };
        declaration.has_meta_argument = declaration.meta_argument().is_some();
        self.declarations.push(declaration);
    }

    /// Adds a block of an override file to those that it overrides. False if there are none.
    fn merge_override(&mut self, file: &Arc<SourceFile>, position: u32) -> bool {
        let block = &file.body.blocks[position as usize];
        let mut merged = false;
        for base in self.declarations.iter_mut().filter(|base| overrides(block, base.block())) {
            base.overrides.push((Arc::clone(file), position));
            merged = true;
        }
        merged
    }

    /// Every top-level block, by file and then in source order, overrides merged in.
    pub fn declarations(&self) -> &[Declaration] {
        &self.declarations
    }

    /// The block of that kind with those labels: `("resource", &["aws_vpc", "main"])`.
    pub fn declaration(&self, kind: &str, labels: &[&str]) -> Option<&Declaration> {
        let first = *self.by_header.get(&header_hash(kind, labels.iter().copied()))?;
        // Unless two headers share a hash, it is the first of these.
        self.declarations[first as usize..].iter().find(|declaration| {
            let block = declaration.block();
            block.kind == kind && block.labels.iter().eq(labels)
        })
    }

    /// The first whose [`Declaration::address`] is `address`.
    pub fn declaration_named(&self, address: &str) -> Option<&Declaration> {
        let index = || self.declarations.iter().rev().map(|it| (it.address(), it.index)).collect();
        Some(&self.declarations[*self.by_address.get_or_init(index).get(address)?])
    }

    /// All that may refer to a variable, a local or a block called `name`, in source order.
    pub fn declarations_mentioning(&self, name: &str) -> impl Iterator<Item = &Declaration> {
        let found = self.by_mention.get_or_init(|| mentions_by_name(&self.declarations)).get(name);
        found.into_iter().flatten().map(|&index| &self.declarations[index])
    }

    /// The block that has `span` of `file` in it, as first declared.
    pub fn declaration_at(&self, file: &Arc<SourceFile>, span: Span) -> Option<&Declaration> {
        let wanted = (self.place_of(&file.path)?, span.start);
        let start = |it: &Declaration| {
            (self.place_of(&it.file.path).unwrap_or_default(), it.block().span.start)
        };
        let found =
            self.declarations[..self.declarations.partition_point(|it| start(it) <= wanted)].last();
        found.filter(|it| Arc::ptr_eq(&it.file, file) && it.block().span.contains(span))
    }

    pub fn declarations_of(&self, kind: &str) -> impl Iterator<Item = &Declaration> {
        self.by_kind
            .get(kind)
            .into_iter()
            .flatten()
            .map(|&index| &self.declarations[index as usize])
    }

    pub fn local(&self, name: &str) -> Option<Argument<'_>> {
        let [file, block, attribute] = self.locals.get(name)?.map(|place| place as usize);
        let file = &self.files[file];
        Some(Argument { file, attribute: &file.body.blocks[block].body.attributes[attribute] })
    }

    /// What a later stage works out from this version of the module alone, once.
    pub fn studied<T: Any + Send + Sync>(&self, study: impl FnOnce() -> T) -> Arc<T> {
        let mut studies = self.studies.lock().unwrap_or_else(PoisonError::into_inner);
        studies.iter().find_map(|it| Arc::clone(it).downcast().ok()).unwrap_or_else(|| {
            let found = Arc::new(study());
            studies.push(Arc::<T>::clone(&found));
            found
        })
    }

    /// The `provider` blocks for which Terraform refuses `count`, `for_each` and `depends_on` on
    /// any call that leads here.
    pub fn configured_providers(&self) -> impl Iterator<Item = &Declaration> {
        self.declarations_of("provider").filter(|provider| provider.sets_more_than(&["alias"]))
    }

    /// With those that Terraform reads in place of `.tofu` files.
    pub fn all_files(&self) -> impl Iterator<Item = &Arc<SourceFile>> {
        self.files.iter().chain(self.twins.iter().map(|(_, file)| file))
    }

    /// The file whose own path is `path`.
    pub fn file(&self, path: &Path) -> Option<&Arc<SourceFile>> {
        Some(&self.files[self.place_of(path)?])
    }

    fn place_of(&self, path: &Path) -> Option<usize> {
        let file = |place: &u32| &self.files[*place as usize];
        let found = self
            .by_path
            .binary_search_by_key(&path.as_os_str(), |place| file(place).path.as_os_str());
        Some(self.by_path[found.ok()?] as usize)
    }

    /// Whether blocks may be added to `files[file_index]`: it is native, no override, not generated.
    pub fn takes_new_code(&self, file_index: usize) -> bool {
        let name = ConfigName::of(&self.entries[file_index]);
        name.is_some_and(|name| name.dialect == Dialect::Native && !name.is_override())
            && !is_generated(&self.files[file_index])
    }

    /// The same for the file at `path`, which may be new.
    pub fn would_take_new_code(&self, path: &Path) -> bool {
        let is_fit = |name: ConfigName<'_>| name.dialect == Dialect::Native && !name.is_override();
        match self.place_of(path) {
            Some(place) => self.takes_new_code(place),
            None => {
                ConfigName::of(path).is_some_and(is_fit)
                    && self.would_read(path)
                    && !self.has_twin(path)
            }
        }
    }

    /// The file where it keeps its `moved` blocks, or would.
    pub fn moved_blocks_path(&self) -> PathBuf {
        let last =
            self.declarations_of("moved").last().filter(|it| it.file.dialect == Dialect::Native);
        self.dir.join(last.and_then(|it| it.file.path.file_name()).unwrap_or("moved.tf".as_ref()))
    }

    /// Its entry in `required_providers`.
    pub fn required_provider(&self, name: &str) -> Option<Argument<'_>> {
        self.required_providers().find(|entry| entry.name() == name)
    }

    /// As finally overridden.
    pub fn required_providers(&self) -> impl Iterator<Item = Argument<'_>> {
        let settings = self.declarations_of("terraform").flat_map(Declaration::nested_blocks);
        let required = settings.filter(|(_, block)| block.kind == "required_providers");
        let entries = required.flat_map(|(file, block)| {
            block.body.attributes.iter().map(move |attribute| Argument { file, attribute })
        });
        BTreeMap::from_iter(entries.map(|entry| (entry.name(), entry))).into_values()
    }

    /// The own paths of the files that it has through links.
    pub(super) fn linked_files(&self) -> impl Iterator<Item = &Path> {
        let paths = self.files.iter().map(|file| file.path.as_path());
        paths.zip(&self.entries).filter(|(path, entry)| path != entry).map(|(path, _)| path)
    }

    /// Whether `path`, in its folder, is one of its files or would be added to them by creating it.
    pub(super) fn would_read(&self, path: &Path) -> bool {
        let Some(name) = ConfigName::of(path) else { return false };
        let mut taken = self.entries.iter().filter_map(|entry| ConfigName::of(entry));
        self.file(path).is_some()
            || self.has_twin(path)
            || !taken.any(|it| it == name || it.hides(name) || name.hides(it))
    }

    /// This module with files replaced or added.
    pub(super) fn with_files(&self, changed: &[Arc<SourceFile>]) -> Module {
        let by_path: FxHashMap<_, _> =
            changed.iter().map(|new| (new.path.as_os_str(), new)).collect();
        let latest = |file: &Arc<SourceFile>| {
            Arc::clone(by_path.get(file.path.as_os_str()).unwrap_or(&file))
        };
        let kept = self.entries.iter().cloned().zip(self.files.iter().map(latest));
        let added = changed
            .iter()
            .filter(|new| self.file(&new.path).is_none() && !self.has_twin(&new.path));
        let files = kept.chain(added.map(|new| (new.path.clone(), Arc::clone(new))));
        let twins = self.twins.iter().map(|(entry, file)| (entry.clone(), latest(file))).collect();
        Module { twins, ..Module::new(self.id, self.dir.clone(), files.collect()) }
    }

    fn has_twin(&self, path: &Path) -> bool {
        self.twins.iter().any(|(_, twin)| twin.path == path)
    }

    /// The file that Terraform reads in place of the one whose own path is `path`.
    pub fn twin_of(&self, path: &Path) -> Option<&Arc<SourceFile>> {
        let mut twins = self.twins.iter();
        let hidden = twins.find(|(twin, _)| {
            let mut hiding = self.entries.iter().zip(&self.files).filter(|(_, it)| it.path == path);
            let hides = |entry| Some(ConfigName::of(entry)?.hides(ConfigName::of(twin)?));
            hiding.any(|(entry, _)| hides(entry) == Some(true))
        });
        hidden.map(|(_, file)| file).filter(|file| file.path != path)
    }

    /// This module as Terraform reads it, which knows no `.tofu` files.
    pub(super) fn without_tofu_files(&self) -> Module {
        let files = self.entries.iter().cloned().zip(self.files.iter().cloned());
        let files = files.filter(|(entry, _)| ConfigName::of(entry).is_some_and(|it| !it.is_tofu));
        Module::new(self.id, self.dir.clone(), files.chain(self.twins.clone()).collect())
    }

    pub(super) fn has_backend(&self) -> bool {
        super::deployment::backend_block(self).is_some()
    }
}

fn mentions_by_name(declarations: &[Declaration]) -> FxHashMap<SmolStr, Vec<usize>> {
    let mut by_name = FxHashMap::<SmolStr, Vec<usize>>::default();
    for block in declarations {
        let mut note = |name: &str| {
            let blocks = by_name.entry(name.into()).or_default();
            blocks.extend((blocks.last() != Some(&block.index)).then_some(block.index));
        };
        let mut visit = |value: &Expr| {
            value.free_references(&mut |_, _, steps| {
                steps.iter().take(2).for_each(|step| match &step.kind {
                    StepKind::Attribute(name) => note(name),
                    StepKind::Index(key) => key.as_str().into_iter().for_each(&mut note),
                    _ => {}
                });
            });
            // `depends_on` takes references in quotes too.
            if let ExprKind::Tuple(entries) = &value.kind {
                entries
                    .iter()
                    .filter_map(|it| Some(it.as_str()?.rsplit_once('.')?.1))
                    .for_each(&mut note);
            }
        };
        block.arguments().iter().for_each(|argument| visit(argument.value()));
        block.nested_blocks().iter().for_each(|(_, nested)| nested.body.for_each_value(&mut visit));
    }
    by_name
}

fn overrides(later: &Block, base: &Block) -> bool {
    fn alias(block: &Block) -> Option<&str> {
        block.body.attribute("alias").map(|alias| &alias.value).and_then(Expr::as_str)
    }
    later.kind == base.kind
        && later.labels == base.labels
        && match later.kind.as_str() {
            "locals" => {
                later.body.attributes.iter().any(|it| base.body.attribute(&it.name).is_some())
            }
            "provider" => alias(later) == alias(base),
            "terraform" => true,
            _ => !later.labels.is_empty(),
        }
}

fn header_hash<'a>(kind: &str, labels: impl Iterator<Item = &'a str>) -> u64 {
    let mut hasher = FxHasher::default();
    kind.hash(&mut hasher);
    labels.for_each(|label| label.hash(&mut hasher));
    hasher.finish()
}
