//! A workspace on disk, for unit tests.

use std::path::PathBuf;

use tempfile::TempDir;

use super::{Request, Workspace};

/// Files in a temporary folder, which goes when this does.
pub struct Fixture {
    /// With links resolved, as the paths of a workspace are.
    pub dir: PathBuf,
    _guard: TempDir,
}

impl Fixture {
    /// Each file is a relative path and its text.
    pub fn new(files: &[(&str, &str)]) -> Self {
        let guard = TempDir::new().unwrap();
        let dir = guard.path().canonicalize().unwrap();
        for (name, text) in files {
            let path = dir.join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        Self { dir, _guard: guard }
    }

    /// The request for all of it.
    pub fn request(&self) -> Request {
        Request { paths: vec![self.dir.clone()], base: self.dir.clone(), ..Request::default() }
    }

    pub fn load(&self) -> Workspace {
        Workspace::load(&self.request(), crate::eval::read_unit)
    }
}

impl Workspace {
    /// Loads files that must all parse. They are gone from the disk afterwards: where that matters
    /// (`file()`, state), keep a [`Fixture`].
    pub fn from_files(files: &[(&str, &str)]) -> Self {
        let workspace = Fixture::new(files).load();
        assert_eq!(workspace.problems, []);
        workspace
    }
}
