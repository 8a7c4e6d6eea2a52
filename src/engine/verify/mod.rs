//! Checks that an edit changes nothing but what its candidates declare, in every scenario that it reaches.
//!
//! A [`ScenarioCheck`] checks one scenario. [`variation`] checks each edited module with other inputs, and
//! [`chain`] that the moves of several deployments fit in one file.

mod chain;
mod changed_nodes;
mod closure;
mod comparison;
mod copies;
mod coverage;
mod edited_code;
mod impact;
mod moves;
mod ordering;
mod pairing;
mod reads;
mod remote;
mod scenario_check;
mod state_match;
mod variation;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub use self::chain::moved_blocks;
pub use self::comparison::changed_argument;
pub use self::coverage::{Consequences, DEFAULT_KEYS, unknown_deployments};
pub use self::moves::{has_secret_key, is_secret_key, why_no_moved_block};
pub use self::ordering::Ordering;
use self::scenario_check::{Compared, ScenarioCheck};
pub use self::state_match::ignores_changes;
use super::candidate::Candidate;
use super::detect::ScenarioFindings;
use super::edited_tree::EditedTree;
use super::scenario::Scenarios;
use super::{Move, Options};
use crate::eval::{Stage, World};
use crate::rewrite::{Effects, OldKeys, Rekey, Risk, add_new};
use crate::workspace::{BlockId, Tree};

/// One version of the tree, and what is known of each scenario in it.
pub struct Verifier<'a> {
    /// As it was read.
    pub original: &'a Tree,
    pub tree: &'a Arc<Tree>,
    pub scenarios: &'a Scenarios,
    pub statuses: &'a [ScenarioStatus],
    pub options: &'a Options,
}

#[derive(Clone)]
pub struct ScenarioStatus {
    pub findings: Arc<ScenarioFindings>,
    pub deployed_at: DeployedAt,
}

/// For each instance that fixes have moved, by its address now: its address in state.
pub type DeployedAt = Arc<FxHashMap<String, String>>;

/// Two versions of a tree, and what made the second out of the first.
struct Edit<'a> {
    before: &'a Arc<Tree>,
    after: &'a Arc<Tree>,
    candidates: &'a [Candidate],
    /// Those of all the candidates.
    effects: &'a Effects,
    /// For each block, the candidates that give it other keys, by their positions.
    rekeys: FxHashMap<&'a BlockId, Vec<(usize, &'a Rekey)>>,
}

pub struct Verification {
    /// For each candidate.
    pub consequences: Vec<Consequences>,
    /// The candidates that other inputs tell apart from the old code.
    pub differing: Vec<usize>,
    /// By scenario.
    pub deployed_at: BTreeMap<usize, DeployedAt>,
}

impl Verifier<'_> {
    /// `edited_tree` is the tree with `candidates` applied. An error is a clause that says what would go wrong.
    pub fn verify(
        &self,
        edited_tree: &EditedTree,
        candidates: &[Candidate],
    ) -> Result<Verification, String> {
        let mut verification =
            self.verify_between(self.tree, &edited_tree.tree, edited_tree, candidates)?;
        let Some((before, after)) =
            self.tree.without_tofu_files().zip(edited_tree.tree.without_tofu_files())
        else {
            return Ok(verification);
        };
        let by_terraform =
            self.verify_between(&Arc::new(before), &Arc::new(after), edited_tree, candidates);
        let by_terraform =
            by_terraform.map_err(|why| format!("without the `.tofu` files, {why}"))?;
        for (found, other) in verification.consequences.iter_mut().zip(by_terraform.consequences) {
            if (&found.moves, &found.secret_moves) != (&other.moves, &other.secret_moves) {
                return Err("Terraform and OpenTofu would need different `moved` blocks".to_owned());
            }
            add_new(&mut found.risks, &other.risks);
        }
        add_new(&mut verification.differing, &by_terraform.differing);
        Ok(verification)
    }

    fn verify_between(
        &self,
        before: &Arc<Tree>,
        after: &Arc<Tree>,
        edited_tree: &EditedTree,
        candidates: &[Candidate],
    ) -> Result<Verification, String> {
        let mut effects = Effects::default();
        let mut rekeys = FxHashMap::<_, Vec<(usize, &Rekey)>>::default();
        for (position, own) in candidates.iter().map(|it| &it.proposal.effects).enumerate() {
            effects.add(&Effects { rekeys: Vec::new(), ..own.clone() });
            for rekey in &own.rekeys {
                let all = rekeys.entry(&rekey.block).or_default();
                effects.rekeys.extend(all.is_empty().then(|| rekey.clone()));
                all.extend(
                    all.last().is_none_or(|it| it.0 != position).then_some((position, rekey)),
                );
            }
        }
        let edit = &Edit { before, after, candidates, effects: &effects, rekeys };
        let edited: BTreeSet<_> =
            edited_tree.paths().flat_map(|it| self.tree.modules_with_file(it)).collect();
        let check = |index: usize| {
            let (scenario, deployed_at) =
                (&self.scenarios.all[index], &self.statuses[index].deployed_at);
            ScenarioCheck { edit, scenario, original: self.original, deployed_at }
        };
        let reached = self.scenarios.reaching_modules(before, edited.iter().copied());
        let reached = Vec::from_iter(reached);
        let compared = in_order_until_error(&reached, |&it| Ok((it, check(it).compare(&edited)?)))?;
        // Only by itself does a candidate show that such a risk is its own.
        if candidates.len() > 1
            && let Some(why) = compared.iter().find_map(|(_, it)| it.first_doubt())
        {
            return Err(why.clone());
        }
        let variation = &variation::vary(edit, &edited, self.scenarios, &compared);
        let conclude = |(index, compared): &(usize, Compared)| {
            Ok((*index, check(*index).conclude(compared, variation)?))
        };
        let conclusions: Vec<Result<_, String>> = compared.par_iter().map(conclude).collect();

        let mut all = vec![Consequences::default(); candidates.len()];
        let mut covered = vec![Vec::new(); candidates.len()];
        let (mut declared, mut deployed_at) = (Vec::new(), BTreeMap::new());
        for conclusion in conclusions {
            let (index, mut conclusion) = conclusion?;
            for (position, found) in conclusion.consequences.into_iter().enumerate() {
                covered[position]
                    .extend((!found.deployments.is_empty()).then_some(&self.scenarios.all[index]));
                all[position].append(found);
            }
            declared.append(&mut conclusion.declared);
            deployed_at.insert(index, conclusion.deployed_at);
        }
        let ends = |entry: &'_ Move| self.scenarios.module_of(&entry.invocation.deployment.root);
        let moves = all.iter().flat_map(|found| &found.moves);
        chain::check_chains(moves.filter_map(|it| Some((ends(it)?, &it.from, &it.to))), &declared)?;

        let mut differing = Vec::new();
        for (position, (found, covered)) in all.iter_mut().zip(covered).enumerate() {
            found.risks.extend(coverage::same_states(covered.into_iter(), self.original));
            add_new(
                &mut found.risks,
                &coverage::outside_users(edit, position, variation, self.scenarios),
            );
            let (candidate, rekeys) =
                (&candidates[position], &candidates[position].proposal.effects.rekeys);
            let was_followed = |Rekey { block, .. }: &Rekey| {
                variation.has_move_of(block) || compared.iter().any(|(_, it)| it.has_move_of(block))
            };
            if candidate.rekeys_real_plan(self.scenarios) && !rekeys.iter().any(was_followed) {
                let reason = "tffix cannot evaluate the instances, so it has not compared the new ones with the old.";
                found.risks.push(Risk::new(reason));
            }
            if let Some(difference) = variation.difference(candidate, before) {
                found.risks.push(Risk::new(difference));
                differing.push(position);
            }
        }
        Ok(Verification { consequences: all, differing, deployed_at })
    }
}

/// In parallel. The error is always the first, and what comes after one is not started.
fn in_order_until_error<T: Sync, U: Send>(
    items: &[T],
    work: impl Fn(&T) -> Result<U, String> + Sync,
) -> Result<Vec<U>, String> {
    let first_error = AtomicUsize::new(usize::MAX);
    let each = |(position, item)| {
        let result = (position < first_error.load(Relaxed)).then(|| work(item))?;
        Some(result.inspect_err(|_| _ = first_error.fetch_min(position, Relaxed)))
    };
    Vec::from_par_iter(items.par_iter().enumerate().filter_map(each)).into_iter().collect()
}

impl Edit<'_> {
    /// One in which the old code and the new can be compared.
    fn world(&self, stage: Stage) -> World {
        World { formatted: self.effects.formatted[..].into(), ..World::at(stage) }
    }

    fn rekey(&self, block: &BlockId) -> Option<&Rekey> {
        Some(self.rekeys.get(block)?.first()?.1)
    }

    /// Each candidate that gives `block` other keys, and what the old ones are. An error if none does.
    fn rekeying(&self, block: &BlockId) -> Result<Vec<(usize, OldKeys)>, String> {
        let found = self.rekeys.get(block).into_iter().flatten();
        let found = Vec::from_iter(found.map(|(position, rekey)| (*position, rekey.old_keys)));
        match (self.candidates, self.effects.rekeys.first()) {
            _ if !found.is_empty() => Ok(found),
            // Keys that follow from those of a block that the only candidate named.
            ([_], Some(named)) => Ok(vec![(0, named.old_keys)]),
            _ => Err(format!("`{}` would get other keys", block.address)),
        }
    }
}
