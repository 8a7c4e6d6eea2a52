//! The folders that `terraform init` and Terragrunt download into.

use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

pub(super) const DEFAULT_DATA_DIR: &str = ".terraform";
pub(super) const TERRAGRUNT_CACHE: &str = ".terragrunt-cache";
/// Of a SHA-1 in base 64.
const HASH_LENGTH: usize = 27;

/// Where it is relative, each root has its own.
static TF_DATA_DIR: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
    let dir = PathBuf::from(std::env::var_os("TF_DATA_DIR").filter(|it| !it.is_empty())?);
    Some(dir.canonicalize().ok().filter(|_| dir.is_absolute()).unwrap_or(dir))
});

/// How the path of its `modules` folder ends, from whichever root.
static NAMED_MODULES: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
    let is_name = |part: &Component<'_>| !matches!(part, Component::CurDir | Component::ParentDir);
    Some(TF_DATA_DIR.as_ref()?.join("modules").components().filter(is_name).collect())
});

/// From a root's folder, the one in use first. The variable may be meant for one root of many.
pub fn data_dirs() -> impl Iterator<Item = &'static Path> {
    TF_DATA_DIR.as_deref().into_iter().chain([Path::new(DEFAULT_DATA_DIR)])
}

/// What a root has in its own folder that git does not carry: data folders and Terragrunt's cache.
pub fn download_folders() -> impl Iterator<Item = &'static Path> {
    let is_inside = |dir: &&Path| dir.is_relative() && !dir.starts_with("..");
    data_dirs().filter(is_inside).chain([Path::new(TERRAGRUNT_CACHE)])
}

/// Whether `dir` has a folder for each module package that a root has downloaded.
pub(super) fn is_modules_folder(dir: &Path) -> bool {
    dir.ends_with(".terraform/modules") || is_named_modules_folder(dir)
}

fn is_named_modules_folder(dir: &Path) -> bool {
    NAMED_MODULES.as_ref().is_some_and(|ending| dir.ends_with(ending))
}

/// Whether `dir` is, or holds, Terragrunt's copies. Under any `download_dir`, two hashes name each.
pub(super) fn is_terragrunt_cache(dir: &Path) -> bool {
    let is_hash = |name: &OsStr| {
        let bytes = name.as_encoded_bytes();
        bytes.len() == HASH_LENGTH
            && bytes.iter().all(|it| it.is_ascii_alphanumeric() || b"-_".contains(it))
            && bytes.iter().any(u8::is_ascii_uppercase)
    };
    let mut names = dir.iter().rev();
    names.next().is_some_and(|name| {
        name == TERRAGRUNT_CACHE || is_hash(name) && names.next().is_some_and(is_hash)
    })
}

/// Whether all that is under `dir` is downloaded.
pub(super) fn holds_downloads(dir: &Path) -> bool {
    dir.ends_with(DEFAULT_DATA_DIR) || is_terragrunt_cache(dir) || is_named_modules_folder(dir)
}

pub fn is_download(path: &Path) -> bool {
    path.ancestors().any(holds_downloads)
}

/// The folder of the root that has downloaded `path`, where the path tells.
pub fn downloader_of(path: &Path) -> Option<&Path> {
    let root_of = |dir: &'_ Path| -> Option<usize> {
        let own = |name: &'static Path| {
            let name: PathBuf = name.components().filter(|it| *it != Component::CurDir).collect();
            dir.ends_with(&name).then(|| dir.iter().count() - name.iter().count())
        };
        download_folders().find_map(own).filter(|_| is_download(path))
    };
    let depth = path.ancestors().filter_map(root_of).last()?;
    path.ancestors().find(|dir| dir.iter().count() == depth)
}
