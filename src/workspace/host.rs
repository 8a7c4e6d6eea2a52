//! What Terraform's functions read from outside the configuration: files and the time.

use std::ffi::OsString;
use std::fs;
use std::hash::Hash;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use globset::{GlobBuilder, GlobSet};
use jiff::Timestamp;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::locator::resolve;
use super::{Overlay, ProviderSchemas, relative};

const LARGEST_FILE: u64 = 8 << 20;
/// How many files and folders a search for a pattern looks at.
const MOST_VISITED: usize = 100_000;

/// The machine that tffix runs on, as far as the evaluator may see it.
#[derive(Clone, Debug, Default)]
pub struct Host {
    /// When the run began, so that every plan in it has the same time.
    pub now: Timestamp,
    pub schemas: Arc<ProviderSchemas>,
    pub overlay: Arc<Overlay>,
    seen: Arc<Seen>,
}

/// Each question is put to the file system once, so every plan gets the same answer too.
#[derive(Debug)]
struct Seen {
    number: usize,
    files: Answers<OsString, Option<Contents>>,
    /// Each root spells a shared folder in its own way.
    folders: Answers<OsString, Option<Arc<Path>>>,
    /// By depth.
    listings: Searches<Option<usize>>,
    globs: Answers<String, Option<Arc<GlobSet>>>,
    patterns: Searches<String>,
}

type Answers<K, V> = Mutex<FxHashMap<K, V>>;
type Searches<K> = Answers<(Arc<Path>, K), Option<Arc<Matches>>>;

impl Default for Seen {
    fn default() -> Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let (files, folders, listings, globs, patterns) = Default::default();
        Self {
            number: COUNT.fetch_add(1, Ordering::Relaxed),
            files,
            folders,
            listings,
            globs,
            patterns,
        }
    }
}

fn answer<K: Eq + Hash, V: Clone>(answers: &Answers<K, V>, key: K, ask: impl FnOnce() -> V) -> V {
    let locked = || answers.lock().unwrap_or_else(PoisonError::into_inner);
    let known = locked().get(&key).cloned();
    known.unwrap_or_else(|| {
        let found = ask();
        locked().entry(key).or_insert(found).clone()
    })
}

#[derive(Clone, Debug)]
pub enum Contents {
    Text(SmolStr),
    Binary(Arc<[u8]>),
}

impl From<Vec<u8>> for Contents {
    fn from(bytes: Vec<u8>) -> Self {
        match String::from_utf8(bytes) {
            Ok(text) => Self::Text(text.into()),
            Err(error) => Self::Binary(error.into_bytes().into()),
        }
    }
}

impl Contents {
    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Text(text) => text.as_bytes(),
            Self::Binary(bytes) => bytes,
        }
    }
}

/// The regular files that a pattern matches.
#[derive(Debug)]
pub struct Matches {
    /// Sorted.
    pub names: Vec<SmolStr>,
    pub visited: usize,
}

impl Host {
    pub fn new(now: Timestamp, schemas: Arc<ProviderSchemas>) -> Self {
        Self { now, schemas, ..Self::default() }
    }

    /// This host with other files than those on disk, and with none read so far.
    pub fn with_overlay(&self, overlay: Arc<Overlay>) -> Self {
        Self { overlay, ..Self::new(self.now, Arc::clone(&self.schemas)) }
    }

    /// Equal for hosts that give the same answers.
    pub fn identity(&self) -> usize {
        self.seen.number
    }

    pub fn has_file(&self, path: &Path) -> bool {
        self.overlay.get(path).map_or_else(|| path.is_file(), |it| it.is_some())
    }

    pub fn has_folder(&self, path: &Path) -> bool {
        self.resolved(path).is_some()
    }

    /// Nothing unless `path` leads to a regular file that is not too large.
    pub fn read(&self, path: &Path) -> Option<Contents> {
        answer(&self.seen.files, path.into(), || {
            if let Some(contents) = self.overlay.get(path) {
                return contents.cloned();
            }
            let name = path.file_name().filter(|it| {
                path.as_os_str().as_encoded_bytes().ends_with(it.as_encoded_bytes())
            })?;
            let resolved = self.resolved(path.parent()?)?.join(name);
            answer(&self.seen.files, resolved.clone().into(), || contents(path))
        })
    }

    fn resolved(&self, folder: &Path) -> Option<Arc<Path>> {
        answer(&self.seen.folders, folder.into(), || {
            let overlaid = || {
                let folder = resolve(Path::new(""), folder);
                let has_files = self.overlay.files_under(&folder).any(|it| it != folder);
                has_files.then_some(folder)
            };
            Some(folder.canonicalize().ok().filter(|it| it.is_dir()).or_else(overlaid)?.into())
        })
    }

    /// Links are followed. Nothing for a bad pattern, or a folder that is missing or too large.
    pub fn matching(&self, folder: &Path, pattern: &str) -> Option<Arc<Matches>> {
        let folder = self.resolved(folder)?;
        answer(&self.seen.patterns, (Arc::clone(&folder), pattern.to_owned()), || {
            let glob = answer(&self.seen.globs, pattern.to_owned(), || {
                let mut glob = GlobBuilder::new(pattern);
                let glob = glob.literal_separator(true).empty_alternates(true).build().ok()?;
                GlobSet::new([glob]).ok().map(Arc::new)
            })?;
            let depth = (!pattern.contains("**")).then(|| pattern.split('/').count());
            let all = answer(&self.seen.listings, (Arc::clone(&folder), depth), || {
                listing(&folder, depth, &self.overlay)
            })?;
            let names = all.names.iter().filter(|name| glob.is_match(name)).cloned().collect();
            Some(Arc::new(Matches { names, visited: all.visited }))
        })
    }
}

fn contents(path: &Path) -> Option<Contents> {
    let size = fs::metadata(path).ok().filter(fs::Metadata::is_file)?.len();
    // A file of the kernel's claims to be empty, and may never end.
    let bytes = match size {
        0 => Vec::new(),
        1..=LARGEST_FILE => fs::read(path).ok()?,
        _ => return None,
    };
    Some(bytes.into())
}

fn listing(folder: &Path, depth: Option<usize>, overlay: &Overlay) -> Option<Arc<Matches>> {
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.standard_filters(false).follow_links(true).max_depth(depth);
    let entries = Vec::from_iter(walk.build().flatten().take(MOST_VISITED));
    let files = entries.iter().filter(|it| it.file_type().is_some_and(|it| it.is_file()));
    let files = files.map(ignore::DirEntry::path).filter(|it| overlay.get(it).is_none());
    let files = files.chain(overlay.files_under(folder));
    let mut names = Vec::from_iter(files.map(|it| SmolStr::from(relative(it, folder))));
    names.sort_unstable();
    (entries.len() < MOST_VISITED).then(|| Arc::new(Matches { names, visited: entries.len() }))
}
