//! The rewrites: a finding in, a change set out. No I/O, and no proof: that is the engine's.

pub mod code;
mod count_to_for_each;
mod file_keys;
mod foresight;
mod module_depends_on;
mod module_for_each;
mod proposal;
mod refactor;
pub mod rekey;
mod static_keys;
mod try_to_lookup;
pub mod uses;
mod words;
pub mod wrap;

pub use module_depends_on::doubt_about_early_read;
pub use proposal::{
    Attempt, Detection, DroppedEdge, Effects, Level, OldKeys, Proposal, Rekey, Rename, Risk,
    add_new,
};

use crate::eval::{Fault, Scope};
use crate::workspace::Declaration;

/// In the order in which they are tried: those that keep addresses first.
pub static CODEMODS: &[&Codemod] = &[
    &try_to_lookup::CODEMOD,
    &module_depends_on::CODEMOD,
    &foresight::PRESENCE_FLAG,
    &foresight::EXPLICIT_COUNT,
    &file_keys::CODEMOD,
    &static_keys::CODEMOD,
    &module_for_each::CODEMOD,
    &count_to_for_each::CODEMOD,
];

/// A rewrite, as users choose it and read about it.
pub struct Codemod {
    pub name: &'static str,
    /// One line, for `tffix list`.
    pub summary: &'static str,
    /// Markdown, for `tffix explain`.
    pub manual: &'static str,
    /// It runs only when named with `--only`.
    pub opt_in: bool,
    /// Asked once for each chain of module calls by which a fault is reached.
    pub repair: Option<fn(&Fault<'_>) -> Attempt>,
    pub inspection: Option<Inspection>,
}

/// How a codemod finds and fixes places that are not faults to the evaluator.
pub struct Inspection {
    /// Asked of every block in every root, once for each chain of module calls, so it must be
    /// quick to say no. It must say no to what `propose` has written.
    pub detect: for<'p> fn(Scope<'p>, &'p Declaration) -> Option<Detection>,
    pub propose: for<'p> fn(Scope<'p>, &'p Declaration) -> Attempt,
}

pub fn named(name: &str) -> Option<&'static Codemod> {
    CODEMODS.iter().copied().find(|codemod| codemod.name == name)
}
