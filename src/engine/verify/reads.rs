//! An edit can change when a data source is read: by what it waits for, or by what a plan knows.

use std::collections::{BTreeMap, BTreeSet};

use super::impact::Impact;
use super::scenario_check::ScenarioCheck;
use crate::eval::{Plan, Source};
use crate::semantic::doubt_about_early_read;
use crate::workspace::BlockId;

/// Merged calls wait for each other's inputs, which can put off a read.
pub fn check_none_deferred(check: &ScenarioCheck<'_>) -> Result<(), String> {
    let [before, after] = [check.edit.before, check.edit.after].map(|tree| {
        let mut counts = BTreeMap::<BlockId, usize>::new();
        for_each_source(&check.scenario.plan(tree), &|_| true, &mut |source| {
            let id = BlockId::of(source.scope.module(), source.block);
            *counts.entry(id).or_default() += usize::from(source.deferral().is_some());
        });
        counts
    });
    match after.iter().find(|(source, count)| before.get(*source).unwrap_or(&0) < count) {
        Some((source, _)) => {
            Err(format!("`{}` would no longer be read while planning", source.address))
        }
        None => Ok(()),
    }
}

/// What speaks against each read that the edit brings forward to the plan and no candidate declares.
/// An error is a clause about a read that would fail.
pub fn doubts_about_early_reads(
    check: &ScenarioCheck<'_>,
    impact: &Impact,
) -> Result<Vec<String>, String> {
    let before = check.scenario.plan(check.edit.before);
    // By what it reads, as its key may change.
    let instance = |it: &Source<'_>| {
        (it.scope.static_address(it.block), it.scope.fingerprint(it.block, &it.instance))
    };
    let (mut had_deferred, mut was_read) = (BTreeSet::new(), BTreeSet::new());
    for_each_source(&before, &|address| impact.includes(address), &mut |source| {
        let id = BlockId::of(source.scope.module(), source.block);
        if source.deferral().is_none() {
            was_read.insert(instance(&source));
        } else if !check.edit.effects.early_reads.contains(&id) {
            had_deferred.insert(source.scope.static_address(source.block));
        }
    });
    let mut doubts = Vec::new();
    if !had_deferred.is_empty() {
        let after = check.scenario.plan(check.edit.after);
        for_each_source(&after, &|address| had_deferred.contains(address), &mut |source| {
            if source.deferral().is_none() && !was_read.contains(&instance(&source)) {
                doubts.extend(doubt_about_early_read(&before, &source).transpose());
            }
        });
    }
    let doubts: Result<_, String> = doubts.into_iter().collect();
    doubts.map_err(|why| why.trim_end_matches('.').to_owned())
}

/// Visits the instances of the data sources whose addresses `is_wanted` picks.
fn for_each_source<'p>(
    plan: &'p Plan,
    is_wanted: &dyn Fn(&str) -> bool,
    visit: &mut impl FnMut(Source<'p>),
) {
    plan.top().for_each_scope(&mut |scope| {
        let blocks = scope.module().declarations_of("data");
        for block in blocks.filter(|block| is_wanted(&scope.static_address(block))) {
            plan.context.renew_allowance();
            for instance in scope.expansion(block).instances.clone() {
                visit(Source { scope, block, instance });
            }
        }
    });
}
