//! An edit can change when a data source is read: by what it waits for, or by what a plan knows.

use std::collections::BTreeMap;

use super::impact::Impact;
use super::scenario_check::ScenarioCheck;
use crate::codemod::doubt_about_early_read;
use crate::eval::{Plan, Source};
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
pub fn doubts_about_early_reads(check: &ScenarioCheck<'_>, impact: &Impact) -> Vec<String> {
    let is_reached = |address: &str| impact.includes(address);
    let before = check.scenario.plan(check.edit.before);
    let mut was_deferred = BTreeMap::<String, bool>::new();
    for_each_source(&before, &is_reached, &mut |source| {
        let id = BlockId::of(source.scope.module(), source.block);
        if !check.edit.effects.early_reads.contains(&id) {
            let address = source.scope.static_address(source.block);
            *was_deferred.entry(address).or_insert(true) &= source.deferral().is_some();
        }
    });
    was_deferred.retain(|_, deferred| *deferred);
    let mut doubts = Vec::new();
    if !was_deferred.is_empty() {
        let after = check.scenario.plan(check.edit.after);
        for_each_source(&after, &|address| was_deferred.contains_key(address), &mut |source| {
            if source.deferral().is_none() {
                doubts.extend(doubt_about_early_read(&before, &source).unwrap_or_else(Some));
            }
        });
    }
    doubts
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
