//! What `--dry-run` prints.

use std::path::Path;

use super::paths::repository_of;
use super::streams;
use super::vendor::ModuleCopy;
use crate::edit::FileChange;
use crate::report;

pub fn preview(changes: &[FileChange], copies: &[ModuleCopy], base: &Path) -> String {
    let mut changes = changes.to_vec();
    if let Some(palette) = streams::stdout_palette() {
        // A reader wants to see the fixes, and not all the rest of a copy.
        changes.extend(copies.iter().flat_map(|copy| copy.edits.clone()));
        let gap = if changes.is_empty() { "" } else { "\n" };
        return report::readable_patch(&changes, base, palette) + gap;
    }
    changes.extend(copies.iter().flat_map(ModuleCopy::as_new_files));
    // In `repo/net`, `git apply` takes `a/net/x.tf` to be spelt from the top of the repository.
    // Where a path would be misread like that, all of them really are spelt from there.
    let top = repository_of(base).unwrap_or(base);
    let misread = base.join(base.strip_prefix(top).unwrap_or(base));
    let from_top = changes.iter().any(|it| it.path.starts_with(&misread));
    report::patch(&changes, if from_top { top } else { base })
}
