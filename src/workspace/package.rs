//! What `terraform get` fetches for a call, and where `--vendor` would copy it.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::WalkBuilder;

use super::data_dir::{is_modules_folder, is_terragrunt_cache};
use super::downloads::Installed;
use super::file_name::ConfigName;
use super::paths::relative;
use super::{Request, SourceAddress, SourceKind};

/// The folder that advice names, where `--vendor` names none.
const USUAL_FOLDER: &str = "third-party";
const COMMIT_DIGITS: usize = 12;

/// A repository or an archive. It may hold several modules.
pub struct Package {
    /// Its top, in a data folder.
    pub dir: PathBuf,
    /// Without credentials.
    pub source: String,
    pub version: Option<String>,
    /// The top of its copy, which does not exist yet.
    pub copy: PathBuf,
}

pub(super) struct Packages {
    by_dir: BTreeMap<PathBuf, Arc<Package>>,
    /// Nothing unless copies will be made. Then downloads with the same files are one package.
    by_contents: Option<BTreeMap<(String, u64), PathBuf>>,
    folder: PathBuf,
    named: Vec<PathBuf>,
}

impl Packages {
    pub fn new(request: &Request) -> Self {
        Self {
            by_dir: BTreeMap::new(),
            by_contents: request.vendor.as_ref().map(|_| BTreeMap::new()),
            folder: request.vendor.clone().unwrap_or_else(|| request.base.join(USUAL_FOLDER)),
            named: request.paths.clone(),
        }
    }

    /// Notes the package of `installed`, or points it at an earlier one with the same files.
    pub fn add(&mut self, installed: &mut Installed) {
        // Terragrunt plans in a copy of the calling module, from which no path leads to a vendored one.
        if installed.dir.ancestors().any(is_terragrunt_cache) {
            return;
        }
        let is_top = |dir: &&Path| dir.parent().is_some_and(is_modules_folder);
        let dir = installed.dir.ancestors().find(is_top).map(Path::to_owned);
        let Some((dir, address)) = dir.zip(SourceAddress::parse(&installed.source)) else { return };
        let version = installed.version.clone().or_else(|| address.reference.clone());
        let name = name_of(&address, version.as_deref());
        if let Some(by_contents) = &mut self.by_contents
            && !self.named.iter().any(|path| path.starts_with(&dir))
            && let Ok(fingerprint) = fingerprint(&dir)
        {
            let first = by_contents.entry((name.clone(), fingerprint)).or_insert(dir.clone());
            if let (true, Ok(within)) = (*first != dir, installed.dir.strip_prefix(&dir)) {
                return installed.dir = first.iter().chain(within).collect();
            }
        }
        let is_taken = |copy: &PathBuf| {
            copy.symlink_metadata().is_ok()
                || self.by_contents.is_some() && self.by_dir.values().any(|it| it.copy == *copy)
        };
        let names =
            [name.clone()].into_iter().chain((2..).map(|number| format!("{name}-{number}")));
        let copy =
            names.map(|name| self.folder.join(name)).find(|it| !is_taken(it)).unwrap_or_default();
        let package = Package { dir: dir.clone(), source: address.package, version, copy };
        self.by_dir.entry(dir).or_insert(Arc::new(package));
    }

    /// The one that holds `path`.
    pub fn of(&self, path: &Path) -> Option<&Arc<Package>> {
        path.ancestors().find_map(|dir| self.by_dir.get(dir))
    }

    /// The `source` by which the module in `caller` would call the copy of that in `called`.
    pub fn source_of_copy(&self, caller: &Path, called: &Path) -> Option<String> {
        let caller = self.of(caller).map_or_else(|| caller.to_owned(), |it| it.in_copy(caller));
        let way = relative(&self.of(called)?.in_copy(called), &caller);
        Some(if way.starts_with("../") { way } else { format!("./{way}") })
    }
}

impl Package {
    /// Where `path`, which is in it, would be in its copy.
    pub fn in_copy(&self, path: &Path) -> PathBuf {
        self.copy.iter().chain(path.strip_prefix(&self.dir).unwrap_or(path)).collect()
    }

    /// The files that a copy of `modules` needs: all but the hidden ones at the top, and the other
    /// modules, such as examples. A folder stays if `is_mentioned` says so of its name.
    pub fn files(
        &self,
        modules: &[PathBuf],
        is_mentioned: impl Fn(&str) -> bool,
    ) -> io::Result<Vec<PathBuf>> {
        let mut files = visible_files(&self.dir)?;
        let is_code = |file: &Path| ConfigName::of(file).is_some();
        let leads_to_module = |dir: &&Path| modules.iter().any(|module| module.starts_with(dir));
        let other = |file: &Path| {
            Some(file.ancestors().skip(1).take_while(|it| !leads_to_module(it)).last()?.to_owned())
        };
        let others = files.iter().filter(|file| is_code(file)).filter_map(|file| other(file));
        let name = |dir: &Path| dir.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let others = Vec::from_iter(others.filter(|dir| !is_mentioned(&name(dir))));
        files.retain(|file| match other(file) {
            Some(dir) => !others.contains(&dir),
            None => !is_code(file) || modules.iter().any(|module| file.parent() == Some(module)),
        });
        Ok(files)
    }
}

/// `vpc-5.1.0`
fn name_of(address: &SourceAddress, version: Option<&str>) -> String {
    let mut parts =
        address.package.rsplit('/').skip(usize::from(address.kind == SourceKind::Registry));
    let is_commit =
        |it: &&str| it.len() > COMMIT_DIGITS && it.bytes().all(|it| it.is_ascii_hexdigit());
    let version =
        version.map(|it| Some(it).filter(is_commit).map_or(it, |it| &it[..COMMIT_DIGITS]));
    let name = Vec::from_iter(parts.next().into_iter().chain(version)).join("-");
    let name = name.replace(|it: char| !it.is_ascii_alphanumeric() && !"._".contains(it), "-");
    Some(name.trim_matches(['.', '-'])).filter(|it| !it.is_empty()).unwrap_or("module").to_owned()
}

/// Sorted. A link counts as what it leads to, which must be in `top` too.
fn visible_files(top: &Path) -> io::Result<Vec<PathBuf>> {
    let mut walk = WalkBuilder::new(top);
    walk.standard_filters(false).follow_links(true).sort_by_file_name(Ord::cmp).filter_entry(
        |entry| {
            let name = entry.file_name().to_string_lossy();
            name != ".git" && !(entry.depth() == 1 && name.starts_with('.'))
        },
    );
    let mut files = Vec::new();
    for entry in walk.build() {
        let entry = entry.map_err(io::Error::other)?;
        if entry.path_is_symlink() && !entry.path().canonicalize()?.starts_with(top) {
            let name = relative(entry.path(), top);
            return Err(io::Error::other(format!(
                "`{name}` is a link that leads out of the module"
            )));
        }
        files.extend(entry.file_type().is_some_and(|it| it.is_file()).then(|| entry.into_path()));
    }
    Ok(files)
}

fn fingerprint(top: &Path) -> io::Result<u64> {
    let mut hasher = DefaultHasher::new();
    for file in visible_files(top)? {
        (relative(&file, top), std::fs::read(&file)?).hash(&mut hasher);
    }
    Ok(hasher.finish())
}
