//! The same scenario in two versions of a workspace.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;

use crate::engine::{Scenario, Scenarios};
use crate::eval::{Inputs, Plan, Stage, World};
use crate::workspace::{Group, Module, Root, Tree, Workspace};

/// For an instance or an input, by its address now: the one that it had.
pub type OldAddresses = rustc_hash::FxHashMap<String, String>;

#[derive(Clone)]
pub struct Version {
    pub tree: Arc<Tree>,
    pub scenario: Scenario,
}

impl Version {
    pub fn root(&self) -> &Root {
        self.scenario.root()
    }

    pub fn module(&self) -> &Module {
        self.tree.module(self.root().module)
    }

    /// As if applied. A module by itself has each input switched on.
    pub fn simulated(&self, old_addresses: OldAddresses) -> Plan {
        let world = World {
            inputs: if self.scenario.is_real() { Inputs::Given } else { Inputs::Overridable },
            deployed_at: Arc::new(old_addresses),
            spans_versions: true,
            ..World::at(Stage::SimulatedApply { reversed: false })
        };
        Plan::new(&self.tree, &self.scenario.deployment, world)
    }

    /// As Terraform reads it, where that differs.
    pub fn without_tofu_files(&self) -> Option<Self> {
        Some(Self { tree: Arc::new(self.tree.without_tofu_files()?), ..self.clone() })
    }
}

/// The scenarios of `group` that `is_wanted` picks, and those of the var files that lie beside them.
pub fn scenarios(group: &Group, is_wanted: impl Fn(&Scenario) -> bool + Sync) -> Vec<Version> {
    let tree = Arc::new(group.tree.clone());
    let wanted = Scenarios::of(group, false).all.into_par_iter().filter(|it| is_wanted(it));
    let with_guesses = wanted.flat_map_iter(|scenario| {
        let guesses = scenario.guesses(&tree);
        std::iter::once(scenario).chain(guesses)
    });
    with_guesses.map(|scenario| Version { tree: Arc::clone(&tree), scenario }).collect()
}

/// Each of `versions` with its like in `other`, if that has one.
pub fn beside(versions: Vec<Version>, other: &Workspace) -> Vec<(Version, Option<Version>)> {
    let key = |it: &Scenario| (it.is_real(), it.deployment.id.clone());
    let mut others = BTreeMap::from_iter(versions.iter().map(|it| (key(&it.scenario), None)));
    let is_wanted = |it: &Scenario| others.contains_key(&key(it));
    let found =
        Vec::from_par_iter(other.groups.par_iter().flat_map(|group| scenarios(group, is_wanted)));
    others.extend(found.into_iter().map(|it| (key(&it.scenario), Some(it))));
    let with_other = |it: Version| {
        let other = others[&key(&it.scenario)].clone();
        (it, other)
    };
    versions.into_iter().map(with_other).collect()
}
