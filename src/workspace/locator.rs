//! From a module's `source` to the folder that holds it.

use std::path::{Component, Path, PathBuf};

use super::SourceAddress;
use super::source_address::is_local;

pub(super) struct Locator {
    /// The `sources` setting, most specific first.
    mapped: Vec<(SourceAddress, PathBuf)>,
}

impl Locator {
    pub fn new(sources: &[(String, PathBuf)]) -> Self {
        let mut mapped: Vec<_> = sources
            .iter()
            .filter_map(|(source, dir)| Some((SourceAddress::parse(source)?, dir.clone())))
            .collect();
        mapped.sort_by_key(|(it, _)| std::cmp::Reverse((it.subdir.len(), it.reference.is_some())));
        Self { mapped }
    }

    /// The folder, which may not exist, with links resolved. Nothing for a remote module.
    pub fn locate(&self, caller: &Path, source: &str) -> Option<PathBuf> {
        if is_local(source) || Path::new(source).is_absolute() {
            return Some(resolve(caller, source.replace('\\', "/")));
        }
        if self.mapped.is_empty() {
            return None;
        }
        let address = SourceAddress::parse(source)?;
        self.mapped.iter().find_map(|(outer, dir)| Some(resolve(dir, address.below(outer)?)))
    }
}

/// As Terraform does it: `..` is taken out first, and links are resolved after.
pub fn resolve(dir: &Path, relative: impl AsRef<Path>) -> PathBuf {
    let mut path = dir.to_owned();
    for component in relative.as_ref().components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(path.pop()),
            _ => path.push(component),
        }
    }
    path.canonicalize().unwrap_or(path)
}

/// The same, if a folder is there.
pub fn resolve_folder(dir: &Path, relative: &str) -> Option<PathBuf> {
    Some(resolve(dir, relative)).filter(|it| it.is_dir())
}
