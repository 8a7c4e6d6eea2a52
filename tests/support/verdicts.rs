//! The roots in `tests/data/verdicts/`. A comment on a `count` or `for_each` gives its verdict:
//! `error`, `error in VERSION`, `hidden error` (Terraform skips the block), `latent`, or
//! `warning: WHAT DECIDES IT`. One without a comment plans.

use std::path::Path;

use super::{Sandbox, read_tree};

pub fn root(name: &str) -> Sandbox {
    let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/verdicts");
    Sandbox::with_files(&read_tree(&data.join(name)))
}

/// Each verdict that holds in `version`, as `PATH:LINE` and its comment.
pub fn expected(root: &Sandbox, version: &str) -> Vec<(String, String)> {
    let mut found = Vec::new();
    for path in root.files().keys().filter(|path| path.ends_with(".tf")) {
        for (line, text) in (1..).zip(root.read(path).lines()) {
            let Some((_, comment)) = text.split_once(" # ") else { continue };
            let (verdict, only) = comment.split_once(" in ").unwrap_or((comment, version));
            found.extend((only == version).then(|| (format!("{path}:{line}"), verdict.to_owned())));
        }
    }
    found.sort();
    found
}
