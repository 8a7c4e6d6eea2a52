//! Questions about paths that their text answers.

use std::path::{Component, Path, PathBuf};

use crate::problem::Problem;

/// `path` as seen from `base`; both are absolute.
pub fn relative_path(path: &Path, base: &Path) -> PathBuf {
    let shared = path.components().zip(base.components()).take_while(|(a, b)| a == b).count();
    let up = base.components().skip(shared).map(|_| Component::ParentDir);
    let found: PathBuf = up.chain(path.components().skip(shared)).collect();
    if found.as_os_str().is_empty() { ".".into() } else { found }
}

/// The same as text, with forward slashes.
pub fn relative(path: &Path, base: &Path) -> String {
    let path = relative_path(path, base);
    Vec::from_iter(path.iter().map(|part| part.to_string_lossy())).join("/")
}

impl Problem {
    /// With its path spelt from `base`.
    pub fn describe(&self, base: &Path) -> String {
        let path = relative(&self.path, base);
        match self.position {
            Some((line, column)) => format!("{path}:{line}:{column}: {}", self.cause),
            None => format!("{path}: {}", self.cause),
        }
    }
}
