//! Establishes that an edit changes nothing but what its drafts declare.
//!
//! A [`Trial`] checks one deployment. [`variation`] checks each edited module with other inputs, and
//! [`chain`] that the moves of several deployments fit in one file.

mod chain;
mod comparison;
mod coverage;
mod fit;
mod moves;
mod pairing;
mod reach;
mod reads;
mod remote;
mod variation;

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use self::chain::{Declared, check_chains, moved_blocks};
use self::comparison::{Comparison, Purpose, compare};
pub use self::coverage::{Consequences, same_states, unseen_users};
use self::reach::Reach;
pub use self::variation::{Variation, vary};
use super::draft::Draft;
use super::subject::Subject;
use crate::eval::{Plan, Scope, Stage, World, is_ordering_marker};
use crate::rewrite::{Effects, OldKeys};
use crate::workspace::{BlockId, Deployment, InstanceKey, State, Tree};

/// For each instance that fixes have moved, by its address now: its address in state.
pub type DeployedAt = Arc<FxHashMap<String, String>>;

/// Two versions of a tree, and what made the second out of the first.
pub struct Edit<'a> {
    pub before: &'a Arc<Tree>,
    pub after: &'a Arc<Tree>,
    pub drafts: &'a [Draft],
    /// Those of all the drafts.
    pub effects: &'a Effects,
}

pub struct Trial<'a> {
    pub edit: &'a Edit<'a>,
    pub subject: &'a Subject,
    /// The tree before any fix, which the states go with.
    pub original: &'a Tree,
    pub deployed_at: &'a DeployedAt,
}

pub struct Proof {
    /// For each draft.
    pub consequences: Vec<Consequences>,
    pub declared: Vec<Declared>,
    pub deployed_at: DeployedAt,
}

/// What a trial saw of the instances before and after.
pub struct Compared {
    reach: Reach,
    simulated: Comparison,
    deployed: Option<(Arc<State>, Comparison)>,
}

impl Compared {
    /// Whether an instance of `block` was followed to a new key.
    pub fn has_move_of(&self, block: &BlockId) -> bool {
        let mut all = self.deployed.iter().map(|(_, it)| it).chain([&self.simulated]);
        all.any(|comparison| comparison.moves().any(|pair| pair.block == *block))
    }
}

impl Trial<'_> {
    /// With today's inputs. An error is a clause that says what would go wrong.
    pub fn compare(&self) -> Result<Compared, String> {
        let (edit, deployment) = (self.edit, &self.subject.deployment);
        let reach = Reach::of(edit, &deployment.root);
        reach.check()?;
        if !edit.effects.renames.is_empty() {
            reads::check_none_deferred(self)?;
        }
        let simulated = self.simulate(deployment, &reach, false)?;
        // Code that depends on the order of the old keys may be right for one order by chance.
        if simulated.moves().next().is_some() {
            self.simulate(deployment, &reach, true)?;
        }
        if simulated.moves().next().is_some() || !simulated.unverified.is_empty() {
            self.check_known_keys(&reach)?;
        }
        let state =
            self.subject.state(self.original).map_err(|_| "the root's state cannot be used")?;
        let deployed = state.map(|state| {
            let stage = Stage::Deployed(Arc::clone(state));
            let world = World { deployed_at: Arc::clone(self.deployed_at), ..World::at(stage) };
            let comparison = compare(edit, deployment, world, &reach, Purpose::Proof);
            comparison.map(|comparison| (Arc::clone(state), comparison))
        });
        let deployed =
            deployed.transpose().map_err(|why| format!("with the given state, {why}"))?;
        Ok(Compared { deployed, reach, simulated })
    }

    /// What it all means for each draft. An error is a clause.
    pub fn conclude(&self, compared: &Compared, variation: &Variation) -> Result<Proof, String> {
        let mut proof = coverage::cover(self, compared, variation)?;
        let mut reasons = remote::check_calls(self, &compared.reach, variation.edited())?;
        if self.subject.is_real() {
            reasons.extend(reads::doubts_about_early_reads(self, &compared.reach));
        }
        for reason in reasons {
            // Only by itself does a draft show that such a risk is its own.
            let [only] = &mut proof.consequences[..] else { return Err(reason) };
            only.risk(reason, None);
        }
        Ok(proof)
    }

    fn simulate(
        &self,
        deployment: &Deployment,
        reach: &Reach,
        reversed: bool,
    ) -> Result<Comparison, String> {
        let world = World::at(Stage::SimulatedApply { reversed });
        compare(self.edit, deployment, world, reach, Purpose::Proof)
    }

    /// A caller that plans today keeps its addresses, unless a draft says otherwise of that block.
    fn check_known_keys(&self, reach: &Reach) -> Result<(), String> {
        let Edit { before, after, drafts, .. } = self.edit;
        if drafts.iter().all(Draft::moves_known_keys) {
            return Ok(());
        }
        let [before, after] = [before, after].map(|tree| {
            let mut known = BTreeMap::new();
            let plan = Plan::new(tree, &self.subject.deployment, World::default());
            add_known_keys(plan.top(), reach, &mut known);
            known
        });
        let differs = |(address, keys): &(&String, &Vec<InstanceKey>)| {
            after.get(*address).is_some_and(|now| now != *keys)
        };
        match before.iter().find(differs) {
            Some((address, _)) => {
                Err(format!("`{address}`, which plans today, would get other keys"))
            }
            None => Ok(()),
        }
    }
}

impl Edit<'_> {
    /// Each draft that gives `block` other keys, and what the old ones are. An error if none does.
    fn rekeying(&self, block: &BlockId) -> Result<Vec<(usize, OldKeys)>, String> {
        let declared = |(place, draft): (usize, &Draft)| {
            Some((place, draft.proposal.effects.rekey(block)?.old_keys))
        };
        let found: Vec<_> = self.drafts.iter().enumerate().filter_map(declared).collect();
        match (self.drafts, self.effects.rekeys.first()) {
            _ if !found.is_empty() => Ok(found),
            // Keys that follow from those of a block that the only draft named.
            ([_], Some(named)) => Ok(vec![(0, named.old_keys)]),
            _ => Err(format!("`{}` would get other keys", block.address)),
        }
    }
}

fn add_known_keys(scope: Scope<'_>, reach: &Reach, known: &mut BTreeMap<String, Vec<InstanceKey>>) {
    let stored = scope
        .module()
        .declarations()
        .iter()
        .filter(|block| matches!(block.kind(), "resource" | "module"));
    let stored = stored.filter(|block| !is_ordering_marker(scope.module(), block));
    for block in stored.filter(|block| reach.includes(&scope.static_address(block))) {
        scope.plan.context.renew_allowance();
        let expansion = scope.expansion(block);
        if !expansion.is_exact() {
            continue;
        }
        known.insert(
            scope.address(block),
            expansion.instances.iter().map(|instance| instance.key.clone()).collect(),
        );
        if block.kind() == "module" {
            scope.children(block).into_iter().for_each(|child| add_known_keys(child, reach, known));
        }
    }
}
