//! `moved`: the blocks that an edit lacks, found by comparing the code with a revision or with a state.
//!
//! `search` pairs the instances of one deployment. `placement` makes `moved` blocks of its pairs, and
//! `merge` one set of them for all the deployments.

mod arguments;
mod from_revision;
mod from_state;
mod merge;
mod pairing;
mod pass;
mod placement;
mod prune;
mod search;

use std::collections::BTreeSet;

use rayon::prelude::*;

use self::from_revision::Revision;
use self::from_state::Deployed;
pub use self::prune::prune;
use super::versions::{Version, beside, scenarios};
use super::{Outcome, Repository};
use crate::engine::Scenario;
use crate::workspace::{Group, Overlay, is_config_file};

/// `revision` has the files that differ, as they were.
pub fn moves_from_revision(
    repository: &Repository<'_>,
    revision: Overlay,
) -> Result<Outcome, String> {
    if revision.is_empty() {
        return Ok(Outcome::default());
    }
    let edited = revision.paths().filter(|it| is_config_file(it)).filter_map(|it| it.parent());
    let edited = BTreeSet::from_iter(edited.map(ToOwned::to_owned));
    let is_wanted = |it: &Scenario| it.is_real() || edited.contains(&it.root().dir);
    let new_files = BTreeSet::from_iter(
        revision.paths().filter(|it| matches!(revision.get(it), Some(None))).map(ToOwned::to_owned),
    );
    let before = repository.version(repository.request.paths.clone(), revision);
    let search = |(after, before): (Version, Option<Version>)| {
        let before = before?;
        let plan = before.simulated(Default::default());
        Some(placement::place(
            search::search(&Revision::new(&before, &plan), &after),
            Some(&before),
            after,
        ))
    };
    let found =
        beside(all(repository, &is_wanted), &before).into_par_iter().filter_map(search).collect();
    let mut outcome = merge::merge(repository, found)?;
    for mut problem in before.problems.into_iter().filter(|it| !new_files.contains(&it.path)) {
        if !repository.workspace.problems.contains(&problem) {
            problem.cause.insert_str(0, "in the revision: ");
            outcome.problems.push(problem);
        }
    }
    Ok(outcome)
}

pub fn moves_from_states(repository: &Repository<'_>) -> Result<Outcome, String> {
    let versions = with_states(repository)?;
    let search = |version: Version| {
        let state = version.scenario.state(&version.tree).ok()??.clone();
        Some(placement::place(search::search(&Deployed::new(state), &version), None, version))
    };
    merge::merge(repository, versions.into_par_iter().filter_map(search).collect())
}

fn all(
    repository: &Repository<'_>,
    is_wanted: &(dyn Fn(&Scenario) -> bool + Sync),
) -> Vec<Version> {
    repository
        .workspace
        .groups
        .par_iter()
        .flat_map(|group: &Group| scenarios(group, is_wanted))
        .collect()
}

/// Every deployment that is known. At least one has a state, and none has one that cannot be used.
fn with_states(repository: &Repository<'_>) -> Result<Vec<Version>, String> {
    let mut versions = all(repository, &Scenario::is_real);
    versions.retain(|it| !it.scenario.is_guess());
    let mut has_state = false;
    for version in &versions {
        has_state |= version
            .scenario
            .state(&version.tree)
            .map_err(|it| it.describe(repository.base))?
            .is_some();
    }
    match has_state {
        true => Ok(versions),
        false => Err("no root here has a state; pass `--state FILE` or `--pull-state`, or compare with `--from REV`".to_owned()),
    }
}
