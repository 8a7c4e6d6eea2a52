//! Inputs that others are made from, and how the old code and the new fare with them.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use super::failures::Failures;
use crate::engine::verify::comparison::Comparison;
use crate::engine::verify::impact::Impact;
use crate::eval::{Plan, covers};
use crate::workspace::Address;

/// Placeholders can fail where real values would not, so only further failures count.
pub struct StartingPoint {
    pub before: Plan,
    after: Plan,
    /// That of the plan which took more.
    pub work: usize,
    /// Whether the old code fails at an address, for those that have been asked about.
    failures: RefCell<BTreeMap<String, bool>>,
    failing_after: BTreeSet<String>,
    /// How many blocks have instances that cannot be told.
    pub unverified: usize,
    /// The new address of each instance, by its old one.
    pub successors: BTreeMap<String, Address>,
}

impl StartingPoint {
    pub fn new(before: Plan, after: Plan, comparison: Comparison, impact: &Impact) -> Self {
        let is_wanted = &|address: &str| impact.changes_value(address);
        Self {
            failing_after: Failures {
                is_wanted,
                among: Some(impact.values()),
                unlike: None,
                in_arguments: true,
            }
            .all(&after),
            work: before.context.work_done().max(after.context.work_done()),
            failures: RefCell::default(),
            unverified: comparison.unverified_before,
            successors: comparison.pairs.into_iter().map(|it| (it.deployed_at, it.to)).collect(),
            before,
            after,
        }
    }

    /// The first address at which the new code fails in `plan`, and not here.
    pub fn new_failure(&self, plan: &Plan, impact: &Impact) -> Option<String> {
        let may_differ = self.may_differ_in(plan, impact);
        let is_wanted = &|address: &str| impact.changes_value(address) && may_differ(address);
        let (among, unlike) = (Some(impact.values()), Some(&self.after));
        let failing = Failures { is_wanted, among, unlike, in_arguments: true }.all(plan);
        failing.into_iter().find(|address| !self.failing_after.contains(address))
    }

    fn has_failure(&self, failed: &str) -> bool {
        let leads_there = |address: &str| {
            covers(address, failed)
                || address.strip_prefix(failed).is_some_and(|it| it.starts_with(".var."))
        };
        let mut known = self.failures.borrow_mut();
        let failures =
            Failures { is_wanted: &leads_there, among: None, unlike: None, in_arguments: true };
        let find = || failures.any(&self.before, &mut |address| address == failed);
        *known.entry(failed.to_owned()).or_insert_with(find)
    }

    /// Whether a node may be other in the world of `plan` than it is here.
    fn may_differ_in(&self, plan: &Plan, impact: &Impact) -> impl Fn(&str) -> bool {
        let (here, there) = (&self.before.world, &plan.world);
        let others = there.overrides.iter().filter(|(name, value)| {
            !here.overrides.get(*name).is_some_and(|own| own.is_identical(value))
        });
        let changed = impact.made_from(&Vec::from_iter(others.map(|(name, _)| name.as_str())));
        let is_all = here.results != there.results || impact.edited().is_none();
        // A variable's validation may read others.
        let is_checked = |address: &str| address.starts_with("var.") || address.contains(".var.");
        move |it| {
            is_all
                || changed.include(it)
                || is_checked(it) && changed.include(&[it, ".validation"].concat())
        }
    }

    /// Whether the old code works in `plan`, as far as it does here.
    pub fn works(&self, plan: &Plan, impact: &Impact) -> bool {
        let may_differ = self.may_differ_in(plan, impact);
        let fails_here_too = |among, is_wanted: &dyn Fn(&str) -> bool| {
            let failures =
                Failures { is_wanted, among, unlike: Some(&self.before), in_arguments: true };
            !failures.any(plan, &mut |failed| !self.has_failure(failed))
        };
        // A failure is likeliest near the edit.
        fails_here_too(Some(impact.values()), &|it| may_differ(it) && impact.changes_value(it))
            && fails_here_too(None, &may_differ)
    }
}
