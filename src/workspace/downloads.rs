//! Modules that `terraform get` has downloaded, by `modules/modules.json` in a data folder.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use serde::Deserialize;
use smol_str::SmolStr;

use super::locator::resolve;
use super::reader::read_text;
use super::source_address::is_local;
use super::{Constraint, Declaration, Root, SourceAddress, Target, Version, data_dirs};

/// An entry of the manifest.
#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub(super) struct Installed {
    /// The names of the calls from the root, joined by dots.
    pub key: String,
    pub source: String,
    pub version: Option<String>,
    pub dir: PathBuf,
}

/// The remote modules of the root in `dir`, each after those that call it. The manifest is only a
/// cache: without a usable one, calls are not followed, and the summary says so.
pub(super) fn read_manifest(dir: &Path) -> Vec<Installed> {
    #[derive(Deserialize)]
    #[serde(rename_all = "PascalCase")]
    struct Manifest {
        modules: Vec<Installed>,
    }
    let text =
        data_dirs().find_map(|it| read_text(&dir.join(it).join("modules/modules.json")).ok());
    let text = text.unwrap_or_default();
    let mut modules = serde_json::from_str(&text).map_or(Vec::new(), |it: Manifest| it.modules);
    modules.retain(|module| !module.key.is_empty() && !is_local(&module.source));
    modules.iter_mut().for_each(|module| module.dir = resolve(dir, &module.dir));
    modules.sort_by(|left, right| left.key.cmp(&right.key));
    modules
}

impl Installed {
    /// Whether this is still what `call` asks for.
    pub fn satisfies(&self, call: &Declaration) -> bool {
        let constraint = call.text("version").and_then(Constraint::parse);
        call.source().map(SourceAddress::parse) == Some(SourceAddress::parse(&self.source))
            && constraint.zip(self.release()).is_none_or(|(wanted, version)| wanted.allows(version))
    }

    pub fn release(&self) -> Option<Version> {
        self.version.as_deref()?.parse().ok()
    }
}

/// A call, as one root makes it, that leads to a downloaded module.
pub(super) struct Download {
    key: String,
    source: Option<SmolStr>,
    version: Option<SmolStr>,
    /// What the `source` becomes once the download is copied.
    source_of_copy: Option<String>,
}

impl Download {
    /// `key` is as in the manifest.
    pub fn new(key: &str, call: &Declaration, source_of_copy: Option<String>) -> Self {
        let (source, version) = (call.source(), call.text("version"));
        Self {
            key: key.to_owned(),
            source: source.map(Into::into),
            version: version.map(Into::into),
            source_of_copy,
        }
    }

    /// Whether `call` asks for the same code, as it still does once a fix has renamed it.
    fn serves(&self, call: &Declaration) -> bool {
        call.source() == self.source.as_deref() && call.text("version") == self.version.as_deref()
            || self.source_of_copy.is_some() && call.source() == self.source_of_copy.as_deref()
    }

    pub fn path(&self) -> impl Iterator<Item = &str> {
        self.key.split('.')
    }
}

/// Ends a cycle of downloads that a manifest describes.
const DEEPEST_BORROWED: usize = 8;

/// Where the remote calls of one module lead. Each root has its own copies, and one that has none
/// borrows another's of the same source and version.
#[derive(Default)]
pub(super) struct Downloads {
    by_call: FxHashMap<SmolStr, ByRoot>,
}

type ByRoot = FxHashMap<PathBuf, Vec<(Download, Target)>>;

impl Downloads {
    pub fn add(&mut self, root: &Path, download: Download, target: Target) {
        let name = download.path().last().unwrap_or_default().into();
        let by_root = self.by_call.entry(name).or_default();
        by_root.entry(root.to_owned()).or_default().push((download, target));
    }

    /// `path` names the calls from `root` down to and including `call`.
    pub fn target(&self, root: &Root, call: &Declaration, path: &[&str]) -> Target {
        let may_borrow = path.len() <= DEEPEST_BORROWED;
        let borrowed = || {
            let all = self.candidates(call).filter(|_| may_borrow).flatten();
            let all = all.flat_map(|(root, downloads)| downloads.iter().map(move |it| (root, it)));
            let serving = all.filter(|(_, (download, _))| download.serves(call));
            Some(serving.min_by_key(|(dir, (it, _))| (**dir != root.dir, *dir, &it.key))?.1)
        };
        // Holding to one depth keeps a manifest from describing a cycle.
        self.candidates(call)
            .flat_map(|by_root| by_root.get(&root.dir).into_iter().flatten())
            .filter(|(download, _)| download.serves(call) && download.path().count() == path.len())
            .min_by_key(|(download, _)| (!download.path().eq(path.iter().copied()), &download.key))
            .or_else(borrowed)
            .map_or(Target::Remote, |&(_, target)| target)
    }

    /// Wherever `call` leads, in any root.
    pub fn targets_of(&self, call: &Declaration) -> Vec<Target> {
        let all = self.candidates(call).flat_map(|by_root| by_root.values().flatten());
        all.filter(|(download, _)| download.serves(call)).map(|&(_, target)| target).collect()
    }

    /// Those of the call's name, or all where it has none.
    fn candidates(&self, call: &Declaration) -> impl Iterator<Item = &ByRoot> {
        let named = self.by_call.get(call.name());
        let others = (named.is_none() && call.is_remote()).then(|| self.by_call.values());
        named.into_iter().chain(others.into_iter().flatten())
    }
}
