//! Merged calls wait for each other's inputs, which can put off the read of a data source.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Trial;
use crate::workspace::{ModuleId, Tree};

pub fn check_none_deferred(trial: &Trial<'_>) -> Result<(), String> {
    let (before, after) = (deferred(trial, trial.edit.before), deferred(trial, trial.edit.after));
    match after.iter().find(|(source, count)| before.get(*source).unwrap_or(&0) < count) {
        Some(((_, address), _)) => {
            Err(format!("`{address}` would no longer be read while planning"))
        }
        None => Ok(()),
    }
}

/// For each data source, how many of its instances a plan from empty state leaves to the apply.
fn deferred(trial: &Trial<'_>, tree: &Arc<Tree>) -> BTreeMap<(ModuleId, String), usize> {
    let plan = trial.subject.plan(tree);
    let mut counts = BTreeMap::new();
    plan.top().for_each_scope(&mut |scope| {
        for source in scope.module().declarations_of("data") {
            plan.context.renew_allowance();
            let expansion = scope.expansion(source);
            let waiting =
                expansion.instances.iter().filter(|it| scope.deferral(source, it).is_some());
            *counts.entry((scope.module().id, source.address())).or_default() += waiting.count();
        }
    });
    counts
}
