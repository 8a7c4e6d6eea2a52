//! Establishes that an edit changes nothing about one subject but what it says it does.

mod comparison;
mod graph;
mod moves;
mod reach;
mod reads;
mod variants;

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::comparison::compare;
pub use self::graph::Graph;
pub use self::moves::{Consequences, moved_blocks};
use self::reach::Reach;
use super::draft::Draft;
use super::subject::Subject;
use crate::codemod::{OldKeys, Rename};
use crate::eval::{Plan, Scope, Stage, World, is_ordering_marker};
use crate::workspace::{InstanceKey, ModuleId, Tree};

/// For each instance that fixes have moved, by its address now: its address in state.
pub type DeployedAt = Arc<FxHashMap<String, String>>;

pub struct Trial<'a> {
    pub subject: &'a Subject,
    /// The subject's index, as [`Draft::cures`] has it.
    pub index: usize,
    pub before: &'a Arc<Tree>,
    pub after: &'a Arc<Tree>,
    pub deployed_at: &'a DeployedAt,
    /// What made `after` out of `before`.
    pub drafts: &'a [Draft],
}

pub struct Proof {
    /// For each draft.
    pub consequences: Vec<Consequences>,
    pub deployed_at: DeployedAt,
}

impl Trial<'_> {
    /// An error is a clause that says what would go wrong.
    pub fn prove(&self) -> Result<Proof, String> {
        let renames: Vec<&Rename> =
            self.drafts.iter().flat_map(|draft| &draft.proposal.renames).collect();
        let root = &self.subject.root;
        let keeps_order =
            renames.is_empty() && !self.drafts.iter().any(|draft| draft.proposal.answers_for_order);
        let (before, after) = (Graph::of(self.before, root), Graph::of(self.after, root));
        let reach = Reach::between(&before, &after);
        reach.check(keeps_order)?;

        if !renames.is_empty() {
            reads::check_none_deferred(self)?;
        }

        let rehearse = |reversed| {
            compare(self, root, World::at(Stage::Rehearsed { reversed }), &renames, &reach)
        };
        let mut rehearsed = rehearse(false)?;
        // Code that depends on the order of the old keys may be right for one order by chance.
        if !rehearsed.moves.is_empty() {
            rehearse(true)?;
        }
        if !rehearsed.moves.is_empty() || !rehearsed.unverified.is_empty() {
            self.check_known_keys(&reach)?;
        }
        variants::add_moves(self, &renames, &reach, &mut rehearsed)?;
        let state =
            self.subject.state(self.before).map_err(|_| "the root's state cannot be used")?;
        let deployed = state.map(|state| {
            let world = World {
                deployed_at: Arc::clone(self.deployed_at),
                ..World::at(Stage::Deployed(Arc::clone(state)))
            };
            compare(self, root, world, &renames, &reach)
                .map(|comparison| (state.as_ref(), comparison))
        });
        let deployed =
            deployed.transpose().map_err(|why| format!("with the given state, {why}"))?;
        let consequences = moves::consequences(self, &rehearsed, deployed.as_ref())?;
        let deployed_at = deployed
            .map_or_else(|| Arc::clone(self.deployed_at), |(_, comparison)| comparison.deployed_at);
        Ok(Proof { consequences, deployed_at })
    }

    /// The draft that says it changes the keys of a block, and what the old keys are.
    fn rekeying(&self, module: ModuleId, address: &str) -> Option<(usize, OldKeys)> {
        self.drafts.iter().enumerate().find_map(|(place, draft)| {
            let rekey = draft
                .proposal
                .rekeys
                .iter()
                .find(|rekey| rekey.module == module && rekey.address == address)?;
            Some((place, rekey.old_keys))
        })
    }

    /// A caller that plans today keeps its addresses.
    fn check_known_keys(&self, reach: &Reach<'_>) -> Result<(), String> {
        if self.drafts.iter().all(Draft::moves_known_keys) {
            return Ok(());
        }
        let [before, after] = [self.before, self.after].map(|tree| {
            let mut known = BTreeMap::new();
            add_known_keys(
                Plan::new(tree, &self.subject.root, World::default()).top(),
                reach,
                &mut known,
            );
            known
        });
        match before
            .iter()
            .find(|(address, keys)| after.get(*address).is_some_and(|now| now != *keys))
        {
            Some((address, _)) => {
                Err(format!("`{address}`, which plans today, would get other keys"))
            }
            _ => Ok(()),
        }
    }
}

fn add_known_keys(
    scope: Scope<'_>,
    reach: &Reach<'_>,
    known: &mut BTreeMap<String, Vec<InstanceKey>>,
) {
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
