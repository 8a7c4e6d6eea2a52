//! Keeps two runs from writing the same files at once.

use std::fs::File;
use std::path::Path;

/// Waits until no other run writes in or under `folder`, and keeps it so until the result is dropped.
///
/// The folder is locked outright and those above it are shared, so runs in different folders do not
/// wait for each other. Where folders cannot be locked, each file is still checked as it is replaced.
pub fn lock(folder: &Path) -> Vec<File> {
    let mut from_top: Vec<_> = folder.ancestors().collect();
    from_top.reverse();
    let hold = |path: &Path| {
        let file = File::open(path).ok()?;
        if path == folder { file.lock() } else { file.lock_shared() }.ok()?;
        Some(file)
    };
    from_top.into_iter().filter_map(hold).collect()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_folder_keeps_out_those_in_it_and_above_it_but_not_beside_it() {
        let top = tempfile::tempdir().unwrap();
        let [held, beside] = ["held", "beside"].map(|name| top.path().join(name));
        [&held, &beside].into_iter().for_each(|dir| std::fs::create_dir(dir).unwrap());
        let _lock = lock(&held);
        assert!(File::open(top.path()).unwrap().try_lock().is_err());
        assert!(File::open(&held).unwrap().try_lock_shared().is_err());
        assert_eq!(lock(&beside).len(), beside.ancestors().count());
    }
}
