//! An edit can change when a data source is read: by what it waits for, or by what a plan knows.

use std::collections::{BTreeMap, BTreeSet};

use super::impact::Impact;
use super::scenario_check::ScenarioCheck;
use crate::eval::{Plan, Scope, Source};
use crate::semantic::doubt_about_early_read;
use crate::workspace::{BlockId, Declaration};

/// Merged calls wait for each other's inputs, which can put off a read.
pub fn check_none_deferred(check: &ScenarioCheck<'_>) -> Result<(), String> {
    let [before, after] = [check.edit.before, check.edit.after].map(|tree| {
        let mut counts = BTreeMap::<BlockId, usize>::new();
        for_each_source(&check.scenario.plan(tree), &|_, _| true, &mut |source| {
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
    let (mut had_deferred, mut read) = (BTreeSet::new(), Vec::new());
    let is_brought_forward = impact.brought_forward();
    let is_undeclared = |scope: Scope<'_>, block: &Declaration| {
        !check.edit.effects.early_reads.contains(&BlockId::of(scope.module(), block))
            && is_brought_forward(&scope.static_address(block))
    };
    for_each_source(&before, &is_undeclared, &mut |source| match source.deferral() {
        None => read.push(source),
        Some(_) => _ = had_deferred.insert(source.scope.static_address(source.block)),
    });
    let mut doubts = Vec::new();
    if !had_deferred.is_empty() {
        let was_deferred = |scope: Scope<'_>, block: &Declaration| {
            had_deferred.contains(&scope.static_address(block))
        };
        let was_read = read.iter().filter(|it| was_deferred(it.scope, it.block));
        let was_read = BTreeSet::from_iter(was_read.map(instance));
        let after = check.scenario.plan(check.edit.after);
        for_each_source(&after, &was_deferred, &mut |source| {
            if source.deferral().is_none() && !was_read.contains(&instance(&source)) {
                doubts.extend(doubt_about_early_read(&before, &source).transpose());
            }
        });
    }
    let doubts: Result<_, String> = doubts.into_iter().collect();
    doubts.map_err(|why| why.trim_end_matches('.').to_owned())
}

/// Visits the instances of the data sources that `is_wanted` picks.
fn for_each_source<'p>(
    plan: &'p Plan,
    is_wanted: &dyn Fn(Scope<'_>, &Declaration) -> bool,
    visit: &mut impl FnMut(Source<'p>),
) {
    plan.top().for_each_scope_among(
        &|module| module.declarations_of("data").next().is_some(),
        &mut |scope| {
            for block in scope.module().declarations_of("data").filter(|it| is_wanted(scope, it)) {
                plan.context.renew_allowance();
                for instance in scope.expansion(block).instances.clone() {
                    visit(Source { scope, block, instance });
                }
            }
        },
    );
}
