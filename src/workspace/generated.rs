//! What a program wrote: it would write over any fix, and must be run again after some.

use std::sync::LazyLock;

use regex::{Regex, RegexBuilder};

use super::{Module, Tree};
use crate::syntax::SourceFile;

const MARKERS: &str = r"
    (do\ not|don't|never)\ (manually\ |hand.)?(edit|modify)
    | @generated
    | (file|code)\ (is\ |was\ |has\ been\ )?(auto(matically)?.?)?generated
    | generated\ (file|code|by\ terragrunt|automatically)
    | (auto.?|automatically\ )generated\ (by|from)
";

/// Whether the comments before its first block say so.
pub fn is_generated(file: &SourceFile) -> bool {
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

/// What terraform-docs and its pre-commit hook put before their tables.
const TABLE_MARKERS: [&str; 2] = ["BEGIN_TF_DOCS", "BEGINNING OF PRE-COMMIT-TERRAFORM DOCS HOOK"];

impl Tree {
    /// What must be generated again once `module` has another input or output, as sentences.
    pub fn to_regenerate(&self, module: &Module) -> Vec<String> {
        if module.downloaded {
            return Vec::new();
        }
        let name = module.dir.file_name().unwrap_or_default().to_string_lossy();
        let readme = self.host().read(&module.dir.join("README.md"));
        let readme = readme.as_ref().map_or(&[][..], super::Contents::bytes);
        let has_tables =
            TABLE_MARKERS.iter().any(|it| String::from_utf8_lossy(readme).contains(it));
        let has_wrapper = self.callers(module.id).iter().any(|(caller, call)| {
            call.name() == "wrapper" && caller.dir.iter().any(|folder| folder == "wrappers")
        });
        let tables = format!("Run `terraform-docs` again for the tables in `{name}/README.md`.");
        let wrapper =
            format!("Generate `wrappers/` again, as it passes on each input of `{name}`.");
        has_tables.then_some(tables).into_iter().chain(has_wrapper.then_some(wrapper)).collect()
    }
}
