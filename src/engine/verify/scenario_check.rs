//! Checks an edit in one scenario, with today's inputs.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::chain::DeclaredInstance;
use super::comparison::{
    Comparison, Purpose, carries_dropped_edge, compare, compare_with, transfer_partner,
};
use super::coverage::{self, Consequences};
use super::edited_code::plan_if_same;
use super::impact::Impact;
use super::variation::Variation;
use super::{DeployedAt, Edit, copies, reads, remote};
use crate::engine::candidate::Candidate;
use crate::engine::scenario::Scenario;
use crate::eval::{Plan, Scope, Stage, World};
use crate::rewrite::Effects;
use crate::workspace::{BlockId, Deployment, InstanceKey, ModuleId, State, Tree};

pub struct ScenarioCheck<'a> {
    pub edit: &'a Edit<'a>,
    pub scenario: &'a Scenario,
    /// The tree before any fix, which the states go with.
    pub original: &'a Tree,
    pub deployed_at: &'a DeployedAt,
}

pub struct Conclusion {
    /// For each candidate.
    pub consequences: Vec<Consequences>,
    pub declared: Vec<DeclaredInstance>,
    pub deployed_at: DeployedAt,
}

/// What a check saw of the instances before and after.
pub struct Compared {
    pub impact: Impact,
    /// An error is a clause that says what would go wrong.
    doubts: Result<Doubts, String>,
    pub simulated: Comparison,
    pub deployed: Option<(Arc<State>, Comparison)>,
}

/// What makes the edit unsafe in one scenario, whatever its addresses are.
struct Doubts {
    /// Sentences.
    reasons: Vec<String>,
    /// Another candidate may do without.
    are_avoidable: bool,
}

impl Compared {
    pub fn first_doubt(&self) -> Option<&String> {
        self.doubts.as_ref().map_or_else(Some, |doubts| doubts.reasons.first())
    }

    /// Whether an instance of `block` was followed to a new key.
    pub fn has_move_of(&self, block: &BlockId) -> bool {
        let mut all = self.deployed.iter().map(|(_, it)| it).chain([&self.simulated]);
        all.any(|comparison| comparison.moves().any(|pair| pair.block == *block))
    }
}

impl ScenarioCheck<'_> {
    /// With today's inputs. An error is a clause that says what would go wrong.
    pub fn compare(&self, edited: &BTreeSet<ModuleId>) -> Result<Compared, String> {
        let (edit, deployment) = (self.edit, &self.scenario.deployment);
        let impact = Impact::of(edit, &deployment.root);
        impact.check()?;
        let lost_ordering = impact.lost_ordering();
        if let Some(lost) = lost_ordering.as_ref().filter(|_| !edit.effects.drops_depends_on) {
            return Err(lost.clone());
        }
        if !edit.effects.renames.is_empty() {
            reads::check_none_deferred(self)?;
        }
        let world = edit.world(Stage::SimulatedApply { reversed: false });
        let before = Plan::new(edit.before, deployment, world);
        let is_same = plan_if_same(&before, edit, &impact, Purpose::CurrentInputs).is_some();
        let simulated = match is_same {
            true => Comparison::default(),
            false => compare_with(&before, edit, &impact, Purpose::CurrentInputs)?.0,
        };
        drop(before);
        // Code that depends on the order of the old keys may be right for one order by chance.
        if simulated.moves().next().is_some() {
            self.simulate(deployment, &impact, true)?;
        }
        if is_same || simulated.moves().next().is_some() || !simulated.unverified.is_empty() {
            self.check_known_keys(&impact)?;
        }
        let state =
            self.scenario.state(self.original).map_err(|_| "the root's state cannot be used")?;
        let deployed = state.map(|state| {
            let stage = Stage::Deployed(Arc::clone(state));
            let world = World { deployed_at: Arc::clone(self.deployed_at), ..edit.world(stage) };
            let comparison = compare(edit, deployment, world, &impact, Purpose::CurrentInputs);
            comparison.map(|comparison| (Arc::clone(state), comparison))
        });
        let deployed =
            deployed.transpose().map_err(|why| format!("with the given state, {why}"))?;
        let doubts = self.doubts(&impact, lost_ordering, edited);
        Ok(Compared { deployed, impact, doubts, simulated })
    }

    fn doubts(
        &self,
        impact: &Impact,
        lost_ordering: Option<String>,
        edited: &BTreeSet<ModuleId>,
    ) -> Result<Doubts, String> {
        let mut reasons = remote::check_calls(self, impact, edited.iter().copied())?;
        reasons.extend(lost_ordering.iter().map(|lost| format!("{lost}.")));
        let mut are_avoidable = false;
        if self.scenario.is_real() {
            let early_reads = reads::doubts_about_early_reads(self, impact)?;
            are_avoidable = !early_reads.is_empty() || lost_ordering.is_some();
            reasons.extend(early_reads.into_iter().chain(copies::path_in_argument(self)));
        }
        Ok(Doubts { reasons, are_avoidable })
    }

    /// What it all means for each candidate. An error is a clause.
    pub fn conclude(
        &self,
        compared: &Compared,
        variation: &Variation,
    ) -> Result<Conclusion, String> {
        let mut conclusion = coverage::cover(self, compared, variation)?;
        let Doubts { reasons, are_avoidable } = compared.doubts.as_ref().map_err(String::clone)?;
        for found in &mut conclusion.consequences {
            found.is_last_resort |= are_avoidable;
            reasons.iter().for_each(|reason| found.risk(reason.clone(), None));
        }
        Ok(conclusion)
    }

    pub fn simulate(
        &self,
        deployment: &Deployment,
        impact: &Impact,
        reversed: bool,
    ) -> Result<Comparison, String> {
        let world = self.edit.world(Stage::SimulatedApply { reversed });
        compare(self.edit, deployment, world, impact, Purpose::CurrentInputs)
    }

    /// A caller that plans today keeps its addresses, unless a candidate says otherwise of that block.
    fn check_known_keys(&self, impact: &Impact) -> Result<(), String> {
        let Edit { before, after, candidates, effects, .. } = self.edit;
        if candidates.iter().all(Candidate::moves_known_keys) {
            return Ok(());
        }
        let [before, after] = [before, after]
            .map(|tree| Plan::new(tree, &self.scenario.deployment, World::default()));
        if plan_if_same(&before, self.edit, impact, Purpose::CurrentInputs).is_some() {
            return Ok(());
        }
        let [before, after] = [before, after].map(|plan| {
            let mut known = BTreeMap::new();
            add_known_keys(plan.top(), effects, impact, &mut known);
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

fn add_known_keys(
    scope: Scope<'_>,
    effects: &Effects,
    impact: &Impact,
    known: &mut BTreeMap<String, Vec<InstanceKey>>,
) {
    let stored = scope
        .module()
        .declarations()
        .iter()
        .filter(|block| matches!(block.kind(), "resource" | "module"));
    let stored = stored.filter(|block| {
        !carries_dropped_edge(effects, scope.module(), block)
            && transfer_partner(effects, scope, block).is_none()
    });
    for block in stored.filter(|block| impact.includes(&scope.static_address(block))) {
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
            scope
                .children(block)
                .into_iter()
                .for_each(|child| add_known_keys(child, effects, impact, known));
        }
    }
}
