//! The codemods that a run can name: those in Rust, the packs, and the user's own.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use super::definition::Codemod;
use super::{
    count_to_for_each, existing_input, explicit_count, file_keys, known_values, module_depends_on,
    module_for_each, presence_flag, static_keys, try_to_lookup,
};
use crate::problem::Problem;
use crate::rules::{self, RuleSet};
use crate::spelling::closest;
use crate::syntax::{Dialect, SourceFile};

/// In the order in which they are tried: those that keep addresses first.
static CODEMODS: &[&Codemod] = &[
    &try_to_lookup::CODEMOD,
    &module_depends_on::CODEMOD,
    &presence_flag::CODEMOD,
    &explicit_count::CODEMOD,
    &existing_input::CODEMOD,
    &file_keys::CODEMOD,
    &static_keys::CODEMOD,
    &known_values::CODEMOD,
    &module_for_each::CODEMOD,
    &count_to_for_each::CODEMOD,
];

/// Each is a file's name, its text and its manual. `build.rs` lists them.
const PACK_FILES: &[(&str, &str, &str)] = include!(concat!(env!("OUT_DIR"), "/packs.rs"));

static PACKS: LazyLock<Vec<&'static Codemod>> = LazyLock::new(|| {
    let read = |&(name, text, manual): &(&str, &str, &'static str)| {
        let file = SourceFile::parse(name.into(), text.into(), Dialect::Native);
        let sets = file.and_then(|file| rules::parse(&Arc::new(file), name, Path::new("")));
        let sets = sets.expect("a pack is tffix's own, and is tested").into_iter();
        sets.map(move |set| Codemod::of_rules(set, Some(manual)))
    };
    PACK_FILES.iter().flat_map(read).collect()
});

/// Reports use these for findings that no codemod has.
pub const RESERVED_NAMES: [&str; 2] = ["unknown-until-apply", "unused-ignore"];

/// In the order in which they run.
#[derive(Clone)]
pub struct Catalog(Vec<&'static Codemod>);

impl Catalog {
    pub fn built_in() -> Self {
        Self([CODEMODS, &PACKS].concat())
    }

    pub fn empty() -> Self {
        Self(Vec::new())
    }

    pub fn add(&mut self, set: RuleSet) -> Result<(), Problem> {
        if self.named(set.name).is_some() || RESERVED_NAMES.contains(&set.name) {
            let (path, position) = (set.location.file.path.clone(), Some(set.location.position()));
            let cause = format!("there is a codemod `{}` already", set.name);
            return Err(Problem { path, position, cause });
        }
        self.0.push(Codemod::of_rules(set, None));
        Ok(())
    }

    pub fn all(&self) -> impl Iterator<Item = &'static Codemod> + Clone {
        self.0.iter().copied()
    }

    pub fn named(&self, name: &str) -> Option<&'static Codemod> {
        self.all().find(|codemod| codemod.name == name)
    }

    /// An error is a clause.
    pub fn find(&self, name: &str) -> Result<&'static Codemod, String> {
        self.named(name).ok_or_else(|| match closest(name, self.all().map(|it| it.name)) {
            Some(nearest) => format!("unknown codemod `{name}`; did you mean `{nearest}`?"),
            None => format!("unknown codemod `{name}`; `tffix list` shows them all"),
        })
    }

    /// Whether `word` is a codemod's name, or a slip for one. Rules are often named after a word
    /// that a sentence may start with, so only the smallest slip counts for those.
    pub fn is_like_a_name(&self, word: &str) -> bool {
        self.all().any(|it| match it.rules {
            Some(_) => strsim::damerau_levenshtein(word, it.name) <= 1,
            None => closest(word, [it.name]).is_some(),
        })
    }
}
