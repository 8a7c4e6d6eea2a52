//! Applies the codemods that are written in HCL to one group, in rounds, until nothing changes.

mod check;
mod edited;
mod loops;
mod origin;
mod round;

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;

use self::edited::EditedSources;
use self::loops::Loop;
use self::round::Rounds;
use super::edited_tree::EditedTree;
use super::scenario::Scenarios;
use super::{Finding, Observer, Options};
use crate::codemod::Codemod;
use crate::edit::FileChange;
use crate::problem::Problem;
use crate::rules::{Fit, Rule, RuleIndex, Safety, Sources, Versions};
use crate::workspace::{Group, ModuleId, Tree, Workspace};

#[derive(Default)]
pub struct RuleOutcome {
    pub findings: Vec<Finding>,
    /// With those that `start` had.
    pub changes: Vec<FileChange>,
    pub problems: Vec<Problem>,
    pub unfit: BTreeMap<&'static str, String>,
}

/// What every attempt at a group shares.
#[derive(Clone, Copy)]
struct Run<'a> {
    group: &'a Group,
    scenarios: &'a Scenarios,
    options: &'a Options,
    observer: &'a dyn Observer,
    first_fix_id: usize,
}

/// `start` is the tree as the other codemods leave it.
pub fn apply(
    (group, scenarios): (&Group, &Scenarios),
    start: &EditedTree,
    (options, observer): (&Options, &dyn Observer),
    first_fix_id: usize,
) -> RuleOutcome {
    let sets = options.codemods.iter().filter_map(|codemod| codemod.rules);
    let mut rules = Vec::from_iter(sets.flat_map(|set| &set.rules));
    if rules.is_empty() {
        return RuleOutcome { changes: start.changes(), ..RuleOutcome::default() };
    }
    let (run, mut problems) =
        (Run { group, scenarios, options, observer, first_fix_id }, Vec::new());
    let start = EditedSources::new(&group.tree, start);
    // Nobody is asked about a fix until the rules are known to come to an end.
    let mut asks = false;
    loop {
        match Rounds::new(run, RuleIndex::of(rules.iter().copied()), start.clone(), asks).finish() {
            Ok(_) if observer.reviews_fixes() && !asks => asks = true,
            Ok(outcome) => return RuleOutcome { problems, ..outcome },
            Err(Loop { rules: stopped, problem }) => {
                rules.retain(|rule| !stopped.iter().any(|it| it.is(rule)));
                problems.push(problem);
            }
        }
    }
}

/// The modules that the user has named a file of.
fn requested(tree: &Tree) -> Vec<ModuleId> {
    let own = tree.modules().filter(|module| !module.downloaded);
    own.filter(|it| it.files.iter().any(|file| tree.is_requested(&file.path)))
        .map(|it| it.id)
        .collect()
}

/// Whether `codemod` has a fix that its author vouches for, for the versions in use.
pub fn has_fixes(workspace: &Workspace, codemod: &Codemod) -> bool {
    let rules = codemod.rules.iter().flat_map(|set| &set.rules);
    let index = RuleIndex::of(
        rules.filter(|rule| rule.safety == Safety::Vouched && rule.advice().is_none()),
    );
    workspace.groups.par_iter().any(|group| {
        let (tree, versions) = (Arc::new(group.tree.clone()), Versions::of(group));
        let applies =
            |rule: &Rule, module| versions.fit(&[module].into(), &rule.versions) == Fit::All;
        requested(&tree).into_iter().any(|module| {
            let found =
                index.matches(Sources { tree: &tree, modules: &[module], tests: &[] }, &applies);
            let is_editable = |path| tree.why_not_editable(path).is_none();
            found.iter().any(|it| {
                it.fit == Fit::All && it.edit.is_ok() && is_editable(&it.location.file.path)
            })
        })
    })
}
