//! Tells a file that a program wrote, and would write again over any fix.

use std::sync::LazyLock;

use regex::{Regex, RegexBuilder};

use crate::syntax::SourceFile;

const MARKERS: &str = r"
    (do\ not|don't|never)\ (manually\ |hand.)?(edit|modify)
    | @generated
    | (file|code)\ (is\ |was\ |has\ been\ )?(auto(matically)?.?)?generated
    | generated\ (file|code|by\ terragrunt|automatically)
    | (auto.?|automatically\ )generated\ (by|from)
";

/// Whether the comments before its first block say so.
pub(super) fn is_generated(file: &SourceFile) -> bool {
    static MARKER: LazyLock<Regex> = LazyLock::new(|| {
        let mut builder = RegexBuilder::new(MARKERS);
        builder
            .case_insensitive(true)
            .ignore_whitespace(true)
            .build()
            .expect("the pattern is valid")
    });
    let end = file.body.blocks.first().map_or(file.text.len(), |block| block.span.start as usize);
    MARKER.is_match(&file.text[..end])
}
