//! Reads and parses each file once, however many folders link to it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use crate::problem::Problem;
use crate::syntax::{Dialect, MAX_FILE_BYTES, SourceFile};

pub(super) type Parsed = Result<Arc<SourceFile>, Problem>;

#[derive(Default)]
pub(super) struct Reader {
    files: Mutex<FxHashMap<PathBuf, Arc<OnceLock<Parsed>>>>,
}

impl Reader {
    /// `path` has its links resolved.
    pub fn parse(&self, path: &Path, dialect: Dialect) -> Parsed {
        let mut files = self.files.lock().unwrap_or_else(PoisonError::into_inner);
        let slot = Arc::clone(files.entry(path.to_owned()).or_default());
        drop(files);
        let parse = || SourceFile::parse(path.to_owned(), read_text(path)?.into(), dialect);
        slot.get_or_init(|| parse().map(Arc::new)).clone()
    }

    /// A `.tfvars`, `.tfvars.json` or Terragrunt file, which may be a link.
    pub fn parse_values(&self, path: &Path) -> Parsed {
        let is_json = path.extension().is_some_and(|extension| extension == "json");
        let dialect = if is_json { Dialect::JsonValues } else { Dialect::Native };
        self.parse(&path.canonicalize().map_err(|error| Problem::new(path, error))?, dialect)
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
