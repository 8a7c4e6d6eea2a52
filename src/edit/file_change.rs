//! The outcome of a change set for one file.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

/// A file before and after. It holds only the part that differs, so that many are cheap.
#[derive(Clone, Debug)]
pub struct FileChange {
    /// Absolute, with links resolved.
    pub path: PathBuf,
    /// Nothing for a new file.
    pub before: Option<Arc<str>>,
    /// The file goes.
    pub is_removal: bool,
    replaced: Range<usize>,
    replacement: String,
}

impl FileChange {
    pub fn new(path: PathBuf, before: Option<Arc<str>>, after: &str) -> Self {
        let whole = 0..before.as_deref().map_or(0, str::len);
        Self::of_part(path, before, whole, after)
    }

    pub fn removal(path: PathBuf, before: Arc<str>) -> Self {
        Self { is_removal: true, ..Self::new(path, Some(before), "") }
    }

    /// The change in which `part` of the file becomes `after`.
    pub(super) fn of_part(
        path: PathBuf,
        before: Option<Arc<str>>,
        part: Range<usize>,
        after: &str,
    ) -> Self {
        let old = &before.as_deref().unwrap_or_default()[part.clone()];
        let same = |(a, b): &(u8, u8)| a == b;
        let prefix =
            old.floor_char_boundary(old.bytes().zip(after.bytes()).take_while(same).count());
        let tails = old[prefix..].bytes().rev().zip(after[prefix..].bytes().rev());
        let end = old.ceil_char_boundary(old.len() - tails.take_while(same).count());
        let replacement = after[prefix..after.len() - (old.len() - end)].to_owned();
        let replaced = part.start + prefix..part.start + end;
        Self { path, before, is_removal: false, replaced, replacement }
    }

    /// The bytes of `before` that differ, and what takes their place.
    pub fn splice(&self) -> (Range<usize>, &str) {
        (self.replaced.clone(), &self.replacement)
    }

    pub fn after(&self) -> String {
        let old = self.before.as_deref().unwrap_or_default();
        [&old[..self.replaced.start], &self.replacement, &old[self.replaced.end..]].concat()
    }
}
