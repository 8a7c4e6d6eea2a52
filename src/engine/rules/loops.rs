//! Notices rules that would never come to an end.

use std::path::PathBuf;

use rustc_hash::FxHashMap;

use crate::edit::FileChange;
use crate::problem::Problem;
use crate::rules::Rule;
use crate::syntax::Location;

/// Each takes one level of a nested match, and no code is this deep.
const MOST_ROUNDS: usize = 24;
/// A file may grow to this many times its size, and by this many bytes besides.
const MOST_GROWTH: (usize, usize) = (8, 64 << 10);

pub struct Loop {
    pub rules: Vec<&'static Rule>,
    pub problem: Problem,
}

/// A rule that has edited a file, and where.
pub type Applied = (&'static Rule, Location);

/// For each file: its text before each round that edited it, and the rules that did.
#[derive(Default)]
pub struct History(FxHashMap<PathBuf, Vec<(String, Vec<Applied>)>>);

impl History {
    /// An error once a file is as it was before, or keeps changing.
    pub fn record(&mut self, change: &FileChange, applied: Vec<Applied>) -> Result<(), Loop> {
        let (rounds, after) = (self.0.entry(change.path.clone()).or_default(), change.after());
        rounds.push((change.before.as_deref().unwrap_or_default().to_owned(), applied));
        let has_grown = after.len() > rounds[0].0.len() * MOST_GROWTH.0 + MOST_GROWTH.1;
        match rounds.iter().position(|(text, _)| *text == after) {
            Some(first) => Err(Loop::of(&rounds[first..], "undo each other")),
            None if rounds.len() > MOST_ROUNDS || has_grown && rounds.len() > 1 => {
                Err(Loop::of(&rounds[rounds.len() / 2..], "keep rewriting each other's results"))
            }
            None => Ok(()),
        }
    }
}

impl Loop {
    fn of(rounds: &[(String, Vec<Applied>)], what: &str) -> Self {
        let applied = Vec::from_iter(rounds.iter().flat_map(|(_, applied)| applied).cloned());
        Self::among(&applied, ["keeps rewriting its own result", what])
    }

    /// `what` they do is given for one rule and for several. `applied` is not empty.
    pub fn among(applied: &[Applied], what: [&str; 2]) -> Self {
        let mut rules: Vec<&'static Rule> = Vec::new();
        for (rule, _) in applied {
            rules.extend((!rules.iter().any(|it| it.is(rule))).then_some(*rule));
        }
        rules.sort_by_key(|rule| (rule.codemod, std::ptr::from_ref(*rule)));
        let names = rules.iter().map(|it| format!("`{}` ({})", it.codemod, it.place));
        let names = Vec::from_iter(names).join(" and ");
        let cause = match rules.len() {
            1 => format!("the rule of {names} {}, so it was stopped", what[0]),
            _ => format!("the rules of {names} {}, so they were stopped", what[1]),
        };
        let location = &applied[0].1;
        let (path, position) = (location.file.path.clone(), Some(location.position()));
        Self { rules, problem: Problem { path, position, cause } }
    }
}
