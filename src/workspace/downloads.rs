//! Modules that `terraform get` has downloaded, by `.terraform/modules/modules.json`.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use serde::Deserialize;
use smol_str::SmolStr;

use super::locator::resolve;
use super::reader::read_text;
use super::source_address::is_local;
use super::{Constraint, Declaration, SourceAddress, Target, Version};

/// An entry of the manifest.
#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub(super) struct Installed {
    /// The names of the calls from the root, joined by dots.
    pub key: String,
    source: String,
    version: Option<String>,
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
    let text = read_text(&dir.join(".terraform/modules/modules.json")).unwrap_or_default();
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
        let version = self.version.as_deref().and_then(|text| text.parse::<Version>().ok());
        call.source().map(SourceAddress::parse) == Some(SourceAddress::parse(&self.source))
            && constraint.zip(version).is_none_or(|(wanted, version)| wanted.allows(version))
    }
}

/// A call, as one root makes it, that leads to a downloaded module.
pub(super) struct Download {
    key: String,
    source: Option<SmolStr>,
    version: Option<SmolStr>,
}

impl Download {
    pub fn new(installed: &Installed, call: &Declaration) -> Self {
        let (source, version) = (call.source(), call.text("version"));
        Self {
            key: installed.key.clone(),
            source: source.map(Into::into),
            version: version.map(Into::into),
        }
    }

    /// Whether `call` asks for the same code, as it still does once a fix has renamed it.
    fn serves(&self, call: &Declaration) -> bool {
        call.source() == self.source.as_deref() && call.text("version") == self.version.as_deref()
    }

    pub fn path(&self) -> impl Iterator<Item = &str> {
        self.key.split('.')
    }
}

/// Where the remote calls of one module lead. Each root has its own copies.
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
    pub fn target(&self, root: &Path, call: &Declaration, path: &[&str]) -> Target {
        // Holding to one depth keeps a manifest from describing a cycle.
        self.candidates(call)
            .flat_map(|by_root| by_root.get(root).into_iter().flatten())
            .filter(|(download, _)| download.serves(call) && download.path().count() == path.len())
            .min_by_key(|(download, _)| (!download.path().eq(path.iter().copied()), &download.key))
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
        let is_remote = call.source().is_some_and(|source| !is_local(source));
        let others = (named.is_none() && is_remote).then(|| self.by_call.values());
        named.into_iter().chain(others.into_iter().flatten())
    }
}
