//! Reads and parses each file once, however many folders link to it or copy it.

use std::ffi::OsString;
use std::hash::{BuildHasher, Hash};
use std::io::ErrorKind;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::locator::resolve;
use super::{Host, Overlay};
use crate::problem::Problem;
use crate::syntax::{Dialect, MAX_FILE_BYTES, SourceFile};

pub(super) type Parsed = Result<Arc<SourceFile>, Problem>;

pub(super) struct Reader {
    pub overlay: Arc<Overlay>,
    by_path: Cache<OsString>,
    /// Monorepos are full of copies: providers, backends, common locals.
    by_text: Cache<(u64, Dialect)>,
}

type Cache<K> = Mutex<FxHashMap<K, Arc<OnceLock<Parsed>>>>;

fn cached<K: Eq + Hash>(cache: &Cache<K>, key: K, parse: impl FnOnce() -> Parsed) -> Parsed {
    let slot =
        Arc::clone(cache.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default());
    slot.get_or_init(parse).clone()
}

impl Reader {
    pub fn new(host: &Host) -> Self {
        let (by_path, by_text) = Default::default();
        Self { overlay: Arc::clone(&host.overlay), by_path, by_text }
    }

    /// `path` has its links resolved.
    pub fn parse(&self, path: &Path, dialect: Dialect) -> Parsed {
        cached(&self.by_path, path.into(), || {
            let text = match self.overlay.get(path) {
                None => read_text(path)?,
                Some(None) => return Err(Problem::new(path, ErrorKind::NotFound)),
                Some(Some(contents)) => str::from_utf8(contents.bytes())
                    .map_err(|error| Problem::new(path, error))?
                    .to_owned(),
            };
            let parse =
                || SourceFile::parse(path.to_owned(), text.as_str().into(), dialect).map(Arc::new);
            match cached(&self.by_text, (FxBuildHasher.hash_one(&text), dialect), parse) {
                Ok(first) if first.path == path => Ok(first),
                Ok(first) if *first.text == text => Ok(Arc::new(first.copy_at(path.to_owned()))),
                Err(problem) if problem.path == path => Err(problem),
                _ => parse(),
            }
        })
    }

    /// A `.tfvars` or `.tfvars.json` file, which may be a link.
    pub fn parse_values(&self, path: &Path) -> Parsed {
        self.parse_linked(path, Dialect::JsonValues)
    }

    pub fn parse_terragrunt(&self, path: &Path) -> Parsed {
        self.parse_linked(path, Dialect::JsonTerragrunt)
    }

    fn parse_linked(&self, path: &Path, if_json: Dialect) -> Parsed {
        let is_json = path.extension().is_some_and(|extension| extension == "json");
        let dialect = if is_json { if_json } else { Dialect::Native };
        self.parse(&resolve(Path::new(""), path.canonicalize().as_deref().unwrap_or(path)), dialect)
    }
}

pub(super) fn read_text(path: &Path) -> Result<String, Problem> {
    let metadata = path.metadata().map_err(|error| Problem::new(path, error))?;
    // Opening a pipe would wait for ever.
    if !metadata.is_file() {
        return Err(Problem::new(path, "not a regular file"));
    }
    if metadata.len() > MAX_FILE_BYTES as u64 {
        return Err(Problem::new(
            path,
            format!("the file is larger than {} MiB", MAX_FILE_BYTES >> 20),
        ));
    }
    std::fs::read_to_string(path).map_err(|error| Problem::new(path, error))
}
