//! What no author can vouch for: that an edit leaves each root valid, in order, and able to plan.

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;

use super::edited::EditedSources;
use crate::edit::ChangeSet;
use crate::engine::detect::ScenarioFindings;
use crate::engine::scenario::{Scenario, Scenarios};
use crate::engine::{Level, Options, Ordering, Risk};
use crate::eval::Scope;
use crate::eval::value::Marks;
use crate::rules::{Check, Edit};
use crate::workspace::{ModuleId, Moves, Tree};

/// Each edit comes with the module of its block. An error is a clause that says what would go wrong.
pub fn risk_of(
    edits: &[(ModuleId, &Edit)],
    sources: &EditedSources<'_>,
    scenarios: &Scenarios,
) -> Result<Option<Risk>, String> {
    let mut merged = ChangeSet::default();
    let changes = edits
        .iter()
        .try_for_each(|(_, it)| merged.merge(&it.changes))
        .and_then(|()| merged.apply());
    // Code that does not parse is the fault of its rule, which is then stopped.
    let Ok(after) = sources.with(&changes.map_err(|_| "its edits overlap")?) else {
        return Ok(None);
    };
    let (before, after) = (&sources.edited.tree, &after.edited.tree);
    let reached =
        scenarios.reaching(before, merged.paths()).into_iter().map(|it| &scenarios.all[it]);
    let in_scenario = |scenario: &Scenario| {
        let root = scenario.root();
        let lost =
            Ordering::lost_across([(before, root), (after, root)], &Moves::of(after, root, &[]))?;
        check_instances(scenario, [before, after])?;
        Ok(lost.map(|lost| lost + ".").or_else(|| doubt_about_values(edits, scenario, after)))
    };
    let found: Vec<Result<_, String>> =
        Vec::from_iter(reached).into_par_iter().map(in_scenario).collect();
    Ok(found
        .into_iter()
        .collect::<Result<Vec<_>, _>>()?
        .into_iter()
        .flatten()
        .next()
        .map(Risk::new))
}

/// No `count` or `for_each` fails that did not. A block keeps its name when its type changes.
fn check_instances(scenario: &Scenario, [before, after]: [&Arc<Tree>; 2]) -> Result<(), String> {
    let failing = |tree| {
        let found =
            ScenarioFindings::of(scenario, tree, &Options::default()).diagnostics.into_iter();
        Vec::from_iter(found.filter(|(_, it)| it.diagnostic.level >= Level::Warning))
    };
    let name = |address: &str| address.rsplit('.').next().map(str::to_owned);
    let now = failing(after);
    let earlier = if now.is_empty() { Vec::new() } else { failing(before) };
    let earlier =
        BTreeSet::from_iter(earlier.iter().map(|(key, _)| (key.module, name(&key.address))));
    match now.iter().find(|(key, _)| !earlier.contains(&(key.module, name(&key.address)))) {
        Some((_, new)) => {
            Err(format!("the instances of `{}` could not be determined until apply", new.address))
        }
        None => Ok(()),
    }
}

/// With the inputs that this root gives the modules.
fn doubt_about_values(
    edits: &[(ModuleId, &Edit)],
    scenario: &Scenario,
    tree: &Arc<Tree>,
) -> Option<String> {
    let checks = edits.iter().map(|(module, edit)| (*module, &edit.check));
    let checks = Vec::from_iter(checks.filter(|it| it.1.risk_if_sensitive().is_some()));
    let (plan, mut doubt) = (checks.first().map(|_| scenario.plan(tree))?, None);
    plan.top().for_each_scope_among(
        &|module| checks.iter().any(|it| it.0 == module.id),
        &mut |scope| {
            let mut own = checks.iter().filter(|it| it.0 == scope.module().id);
            doubt = doubt.take().or_else(|| own.find_map(|(_, check)| doubt_in(scope, check)));
        },
    );
    doubt
}

fn doubt_in(scope: Scope<'_>, check: &Check) -> Option<String> {
    scope.plan.context.renew_allowance();
    let values = match check {
        Check::Local(name) => {
            let value = scope.local(name).ok()?;
            if scope.plan.has_failed(scope.module().local(name)?) {
                return Some(format!("`local.{name}` fails as tffix evaluates it."));
            }
            vec![value]
        }
        Check::Moved(address) => {
            let block = scope.module().declaration_named(address)?;
            let expansion = scope.expansion(block);
            let each = expansion.instances.iter().flat_map(|it| scope.arguments(block, it, None));
            each.map(|(_, value)| value).collect()
        }
        Check::Nothing | Check::Plan => Vec::new(),
    };
    Marks::within(&values).sensitive.then(|| check.risk_if_sensitive())?.map(str::to_owned)
}
