//! Checks that the plan of each deployment would only move instances, as the `moved` blocks say.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Repository;
use super::instances::{Planned, instances};
use super::versions::{OldAddresses, Version, beside, scenarios};
use crate::edit::FileChange;
use crate::engine::{Level, Options, Ordering, Scenario, ScenarioFindings, changed_argument};
use crate::eval::value::{Type, Value};
use crate::eval::{Instance, Plan};
use crate::rewrite::{Risk, add_new};
use crate::semantic::Name;
use crate::workspace::{Address, Group, Moves, is_generated, name_of_provider};

/// What a refactoring says of itself.
pub struct Claim<'a> {
    pub changes: &'a [FileChange],
    /// The folders of the modules that it is about. Each is checked by itself too.
    pub subjects: Vec<PathBuf>,
    /// The old name and the new, in each of them.
    pub renamed: Option<[&'a Name; 2]>,
    /// Blocks go to another module, which can change what a plan knows and when it reads.
    pub crosses_modules: bool,
}

/// An error says why the result would not be valid.
pub fn risks(repository: &Repository<'_>, claim: &Claim<'_>) -> Result<Vec<Risk>, String> {
    let paths = BTreeSet::from_iter(claim.changes.iter().map(|it| it.path.as_path()));
    let groups = &repository.workspace.groups;
    let before = Vec::from_par_iter(groups.par_iter().flat_map(|it| reached(it, &paths, claim)));
    let contents = |it: &FileChange| (!it.is_removal).then(|| it.after().into_bytes().into());
    let overlay = claim.changes.iter().map(|it| (it.path.clone(), contents(it))).collect();
    let dirs = before.iter().map(|it| it.root().dir.clone()).collect();
    let after = repository.version(dirs, overlay);
    if let Some(problem) = after.problems.iter().find(|it| paths.contains(&*it.path)) {
        return Err(format!("the result would not parse: {}", problem.describe(repository.base)));
    }

    let compare = |(before, after): (Version, Option<Version>)| {
        let place = repository.folder(&before.root().dir);
        let Some(after) = after else {
            return Ok(before
                .scenario
                .is_real()
                .then(|| format!("tffix cannot evaluate {place} after the change.")));
        };
        let has_other_inputs = takes_inputs_from(&before.scenario, &paths);
        let by_terraform = before.without_tofu_files().zip(after.without_tofu_files());
        let versions = [(before, after)].into_iter().chain(by_terraform);
        let differences = versions.map(|(before, after)| {
            Comparison { claim, before, after, has_other_inputs }.difference()
        });
        let first = differences.filter_map(Result::transpose).next().transpose();
        Ok(first
            .map_err(|why| format!("in {place}, {why}"))?
            .map(|why| format!("In {place}, {why}.")))
    };
    let found: Vec<Result<_, String>> =
        beside(before, &after).into_par_iter().map(compare).collect();
    let mut risks = files_not_ours(repository, &paths);
    for reason in found {
        add_new(&mut risks, reason?.map(Risk::new).as_slice());
    }
    Ok(risks)
}

fn reached(group: &Group, paths: &BTreeSet<&Path>, claim: &Claim<'_>) -> Vec<Version> {
    let tree = &group.tree;
    let above = tree.modules_above(paths.iter().flat_map(|path| tree.modules_with_file(path)));
    let is_reached = |scenario: &Scenario| match scenario.is_real() {
        true => above.contains(&scenario.root().module) || takes_inputs_from(scenario, paths),
        false => claim.subjects.contains(&scenario.root().dir),
    };
    let has_inputs = group.deployments.iter().any(|it| it.root.has_values() || it.are_listed);
    if above.is_empty() && !has_inputs { Vec::new() } else { scenarios(group, is_reached) }
}

fn takes_inputs_from(scenario: &Scenario, paths: &BTreeSet<&Path>) -> bool {
    let unit =
        scenario.root().terragrunt.iter().flat_map(|it| it.files.iter().chain(&it.other_files));
    scenario.deployment.value_files().chain(unit).any(|file| paths.contains(&*file.path))
}

fn files_not_ours(repository: &Repository<'_>, paths: &BTreeSet<&Path>) -> Vec<Risk> {
    let why = |path: &&Path| {
        let (group, module) = repository.workspace.module_at(path.parent()?)?;
        let reason = match module.file(path) {
            _ if module.downloaded => "is part of a downloaded module",
            _ if group.tree.is_excluded(path) => "is excluded",
            Some(file) if is_generated(file) => "is generated, so its generator must change too",
            _ => return None,
        };
        Some(Risk::new(format!("{} {reason}.", repository.path(path))))
    };
    paths.iter().filter_map(why).collect()
}

struct Comparison<'a> {
    claim: &'a Claim<'a>,
    before: Version,
    after: Version,
    /// A file that gives the root its inputs is edited.
    has_other_inputs: bool,
}

impl Comparison<'_> {
    /// The first, as a clause. So is an error.
    fn difference(&self) -> Result<Option<String>, String> {
        let moves = Moves::of(&self.after.tree, self.after.root(), &[]);
        let lost_ordering = Ordering::lost_across(
            [&self.before, &self.after].map(|it| (&*it.tree, it.root())),
            &moves,
        )?;
        if self.is_settled_by_graph() {
            return Ok(lost_ordering);
        }
        if self.claim.crosses_modules {
            self.check_known_instances(&moves)?;
        }
        let before = self.before.simulated(OldAddresses::default());
        let olds = Vec::from_iter(
            instances(&before).into_iter().filter(|it| it.is_on() && it.address.is_managed()),
        );
        let ends = Vec::from_iter(olds.iter().map(|it| moves.destination(&it.address)));
        let moved = Vec::from_iter(
            olds.iter().map(|it| &it.address).zip(&ends).filter(|(old, new)| old != new),
        );
        let mut old_addresses = OldAddresses::from_iter(
            moved.iter().map(|(old, new)| (new.to_string(), old.to_string())),
        );
        old_addresses
            .extend(self.renamed("variable").map(|[old, new]| (new.to_string(), old.to_string())));
        let after = self.after.simulated(old_addresses);
        let news = Vec::from_iter(
            instances(&after).into_iter().filter(|it| it.is_on() && it.address.is_managed()),
        );
        let old_moves = Moves::of(&self.before.tree, self.before.root(), &[]);
        let still_moved = |moves: &Moves<'_>, all: &[Planned<'_>]| {
            all.iter()
                .find(|it| moves.follow(&it.address).0 != it.address)
                .map(|it| it.address.without_keys())
        };
        if let Some(address) =
            still_moved(&moves, &news).filter(|_| still_moved(&old_moves, &olds).is_none())
        {
            return Err(format!(
                "a `moved` block would move `{address}` away, which Terraform rejects"
            ));
        }
        let found = (self.changed_input(&before, &after))
            .or_else(|| changed_instance(&olds, &ends, &news))
            .or_else(|| self.changed_output(&before, &after))
            .or_else(|| changed_provider(&before, &after))
            .or(lost_ordering)
            .or_else(|| self.taken_in_state(&moved))
            .or_else(|| self.claim.crosses_modules.then(|| self.changed_read())?);
        let limit = || {
            Some(format!(
                "tffix cannot evaluate everything: {}",
                before.exceeded().or(after.exceeded())?.1
            ))
        };
        Ok(found.or_else(limit))
    }

    /// A caller sees of a variable only that the call sets it, and of a local nothing. The module is
    /// evaluated by itself.
    fn is_settled_by_graph(&self) -> bool {
        let is_local =
            self.claim.renamed.is_some_and(|[old, _]| matches!(old.kind(), "variable" | "locals"));
        is_local
            && !self.claim.subjects.contains(&self.before.module().dir)
            && !self.has_other_inputs
    }

    /// The names, if one of this kind changes in the top module.
    fn renamed(&self, kind: &str) -> Option<[&Name; 2]> {
        let is_subject = self.claim.subjects.contains(&self.before.module().dir);
        self.claim.renamed.filter(|[old, _]| is_subject && old.kind() == kind)
    }

    /// No `count` or `for_each` fails that did not.
    fn check_known_instances(&self, moves: &Moves<'_>) -> Result<(), String> {
        let failing = |version: &Version| {
            let found = ScenarioFindings::of(&version.scenario, &version.tree, &Options::default());
            let found =
                found.diagnostics.into_values().filter(|it| it.diagnostic.level >= Level::Warning);
            Vec::from_iter(found.filter_map(|it| Address::parse(&it.address)))
        };
        let old = failing(&self.before);
        let is_old = |new: &Address| {
            old.iter().any(|it| {
                moves.follow(it).0 == *new || !new.is_managed() && it.last() == new.last()
            })
        };
        match failing(&self.after).into_iter().find(|it| !is_old(it)) {
            Some(new) => {
                Err(format!("the instances of `{new}` could not be determined until apply"))
            }
            None => Ok(()),
        }
    }

    fn changed_input(&self, before: &Plan, after: &Plan) -> Option<String> {
        let [old, new] = self.renamed("variable")?;
        let is_in_unit = |version: &Version, name: &Name| {
            version
                .root()
                .terragrunt
                .as_ref()
                .is_some_and(|unit| unit.inputs.contains_key(name.last()))
        };
        let (was, is) =
            (before.top().variable(&old.last().into()), after.top().variable(&new.last().into()));
        let is_same = was.is_ok_and(|was| is.is_ok_and(|is| was.same_as(&is)))
            && is_in_unit(&self.before, old) == is_in_unit(&self.after, new);
        (!is_same).then(|| format!("`{new}` would not get the value that `{old}` has, which is set in a way that tffix cannot edit"))
    }

    fn changed_output(&self, before: &Plan, after: &Plan) -> Option<String> {
        let renamed = self.renamed("output");
        let changed = self.before.module().declarations_of("output").find(|old| {
            let name = renamed
                .filter(|[it, _]| it.last() == old.name())
                .map_or(old.name(), |[_, new]| new.last());
            let new = self.after.module().declaration("output", &[name]);
            [before, after].iter().for_each(|plan| plan.context.renew_allowance());
            let is = new.and_then(|new| after.top().output(new).ok());
            before
                .top()
                .output(old)
                .is_ok_and(|was| !is.is_some_and(|is| was.same_as(&is) && has_same_type(&was, &is)))
        });
        Some(format!("`{}` would change", changed?.address()))
    }

    /// Terraform leaves an object where it is if its destination is taken.
    fn taken_in_state(&self, moved: &[(&Address, &Address)]) -> Option<String> {
        let state = self.before.scenario.state(&self.before.tree).ok()??;
        let (_, new) =
            moved.iter().find(|(_, new)| state.instances.contains_key(&new.to_string()))?;
        Some(format!("the state has another object at `{}`", new.without_keys()))
    }

    /// A data source waits for a resource that it refers to itself, and not for one behind a variable.
    fn changed_read(&self) -> Option<String> {
        let [before, after] = [&self.before, &self.after].map(|version| {
            let (plan, mut deferred) = (version.scenario.plan(&version.tree), BTreeMap::new());
            for it in instances(&plan).iter().filter(|it| it.is_on() && version.scenario.is_real())
            {
                let count = deferred.entry(it.address.last().clone()).or_insert(0);
                *count += usize::from(it.scope.deferral(it.block, &it.instance).is_some());
            }
            deferred
        });
        let (source, count) =
            before.iter().find(|(it, count)| after.get(it).is_some_and(|now| now != *count))?;
        Some(match after[source] < *count {
            true => format!(
                "`{source}` would be read while planning, and no longer wait for what it refers to"
            ),
            false => format!("`{source}` would no longer be read while planning"),
        })
    }
}

fn changed_instance(
    olds: &[Planned<'_>],
    ends: &[Address],
    news: &[Planned<'_>],
) -> Option<String> {
    let mut unpaired = FxHashMap::from_iter(news.iter().map(|it| (&it.address, it)));
    for (old, end) in olds.iter().zip(ends) {
        let differs = |how: &str| Some(format!("`{}` would {how}", old.address.without_keys()));
        let Some(new) = unpaired.remove(end) else { return differs("be destroyed") };
        if old.has_contents() {
            continue;
        }
        let (was, is) = (old.configuration(), new.configuration());
        let retyped = || {
            was.iter().find(|(name, it)| is.get(*name).is_some_and(|now| !has_same_type(it, now)))
        };
        let retyped = || {
            retyped()
                .filter(|(name, _)| old.scope.schema_type(old.block, name) == Some(Type::Any))
                .map(|it| &**it.0)
        };
        if let Some(name) = changed_argument(&was, &is).or_else(retyped) {
            return differs(&format!("get another `{name}`"));
        } else if old.providers() != new.providers() {
            return differs("get another provider");
        }
    }
    let new = news.iter().find(|it| !it.has_contents() && unpaired.contains_key(&it.address))?;
    Some(format!("`{}` would be new", new.address.without_keys()))
}

fn has_same_type(before: &Value, after: &Value) -> bool {
    !before.is_wholly_known() || before.ty().may_equal(&after.ty())
}

fn changed_provider(before: &Plan, after: &Plan) -> Option<String> {
    let [before, after] =
        [before, after].map(|plan| {
            let providers = plan.top().module().declarations_of("provider");
            BTreeMap::from_iter(providers.map(|it| {
                (name_of_provider(it), plan.top().arguments(it, &Instance::single(), None))
            }))
        });
    before.iter().find_map(|(name, was)| {
        Some(format!(
            "the provider `{}` would get another `{}`",
            name.0,
            changed_argument(was, after.get(name)?)?
        ))
    })
}
