//! What each codemod tells the engine about itself.

use crate::eval::{Fault, Scope, TraceStep};
use crate::rewrite::plan_time::Disagreement;
use crate::rewrite::{Attempt, Settings};
use crate::rules::RuleSet;
use crate::syntax::Location;
use crate::workspace::Declaration;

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
    pub repair: Option<fn(&Fault<'_>, Settings) -> Attempt>,
    /// Asked in the same way, but only if no codemod has a proposal that may be written.
    pub fallback: Option<fn(&Fault<'_>, Settings) -> Attempt>,
    pub inspection: Option<Inspection>,
    /// For one that is written in HCL.
    pub rules: Option<&'static RuleSet>,
}

impl Codemod {
    /// It lasts to the end of the run, as those that are written in Rust do.
    pub fn of_rules(set: RuleSet, manual: Option<&'static str>) -> &'static Self {
        let set: &'static RuleSet = Box::leak(Box::new(set));
        Box::leak(Box::new(Self {
            name: set.name,
            summary: &set.summary,
            manual: manual.unwrap_or_else(|| set.manual().leak()),
            opt_in: set.opt_in,
            repair: None,
            fallback: None,
            inspection: None,
            rules: Some(set),
        }))
    }
}

/// How a codemod finds and fixes places that are not faults to the evaluator.
pub struct Inspection {
    /// Asked of every block in every root, once for each chain of module calls, so it must be
    /// quick to say no. It must say no to what `propose` has written.
    pub detect: for<'p> fn(Scope<'p>, &'p Declaration) -> Option<Diagnostic>,
    pub propose: for<'p> fn(Scope<'p>, &'p Declaration) -> Attempt,
}

/// What is wrong at one place, as a report says it.
pub struct Diagnostic {
    pub level: Level,
    pub location: Location,
    pub message: String,
    pub trace: Vec<TraceStep>,
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Level {
    /// Nothing fails: an opt-in refactor applies here, or says why it does not.
    Note,
    Latent,
    Warning,
    Error,
}

impl Diagnostic {
    pub fn new(level: Level, location: Location, message: String) -> Self {
        Self { level, location, message, trace: Vec::new(), notes: Vec::new() }
    }
}

impl From<Disagreement> for Diagnostic {
    fn from(Disagreement { location, message, doubt }: Disagreement) -> Self {
        let level = if doubt.is_some() { Level::Warning } else { Level::Error };
        Self { notes: Vec::from_iter(doubt), ..Self::new(level, location, message) }
    }
}
