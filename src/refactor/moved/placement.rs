//! In which module each move of one deployment is written, and what it rests on.
//!
//! A move that holds for every caller goes in the innermost module that has both its ends. One whose
//! keys depend on inputs goes in the root, and is safe only if all the root's deployments are known.

use std::cell::LazyCell;
use std::sync::Arc;

use super::from_state::Deployed;
use super::search::{Found, Pair, search};
use crate::engine::{
    Basis, Consequences, Covered, DEFAULT_KEYS, Invocation, Move, unknown_deployments,
    why_no_moved_block,
};
use crate::eval::value::Value;
use crate::eval::{Inputs, Plan, Stage, World, is_synthetic_instance};
use crate::refactor::versions::Version;
use crate::rewrite::address_change::{MOVED_BLOCKS, doubt_about_version};
use crate::workspace::{Address, Deployment, InstanceKey, Module, MovedBlock};

pub struct Placed {
    pub version: Version,
    pub found: Found,
    /// For each of `found.pairs`.
    pub places: Vec<Place>,
}

pub enum Place {
    Block(MovedBlock, Consequences),
    /// Its consequences have the `state mv` command.
    Command(Consequences),
    /// Why there is none, as a sentence.
    Nowhere(String),
}

pub const UNKNOWN_KEYS: &str = "Its keys change, and rest on values that tffix does not have. Pass `--var-file FILE`, or compare with a state.";

/// Without `before`, what was found is from a state.
pub fn place(found: Found, before: Option<&Version>, after: Version) -> Placed {
    let places = match found.pairs.is_empty() {
        true => Vec::new(),
        false => Placement::new(before, &after).all(&found.pairs),
    };
    Placed { version: after, found, places }
}

struct Placement<'a> {
    before: Option<&'a Version>,
    after: &'a Version,
    /// Of both versions: with the inputs as given, with no default, and with no value at all.
    given: Vec<Plan>,
    overridable: Vec<Plan>,
    without_inputs: Vec<Plan>,
}

impl<'a> Placement<'a> {
    fn new(before: Option<&'a Version>, after: &'a Version) -> Self {
        let plans = |inputs, deployment: fn(&Deployment) -> Deployment| {
            let plan = |it: &Version| {
                Plan::new(
                    &it.tree,
                    &deployment(&it.scenario.deployment),
                    World::with_inputs(inputs),
                )
            };
            before.into_iter().chain(before.map(|_| after)).map(plan).collect()
        };
        Self {
            before,
            after,
            given: plans(Inputs::Given, Deployment::clone),
            overridable: plans(Inputs::Overridable, Deployment::clone),
            without_inputs: plans(Inputs::Overridable, Deployment::without_inputs),
        }
    }

    fn all(&self, pairs: &[Pair]) -> Vec<Place> {
        let (scenario, tree) = (&self.after.scenario, &self.after.tree);
        let by_state = LazyCell::new(|| {
            let state = scenario.state(tree).ok()??;
            Some((Arc::clone(state), search(&Deployed::new(Arc::clone(state)), self.after)))
        });
        let is_confirmed = |pair: &Pair| {
            by_state.as_ref().is_some_and(|(state, found)| {
                !state.has_any_at(&pair.from.to_string())
                    || found.journeys.iter().any(|(from, to)| (from, to) == (&pair.from, &pair.to))
            })
        };
        pairs.iter().map(|pair| self.place(pair, &is_confirmed)).collect()
    }

    fn place(&self, pair: &Pair, is_confirmed: &dyn Fn(&Pair) -> bool) -> Place {
        let (Version { tree, scenario }, root) = (self.after, self.after.root());
        let mut consequences =
            Consequences { risks: Vec::from_iter(pair.doubt.clone()), ..Consequences::default() };
        let shared = pair.from.0.iter().zip(&pair.to.0).take_while(|(from, to)| from == to).count();
        let along = tree.blocks_along(root, &pair.to);
        let local = along
            .iter()
            .take(shared.min(pair.from.0.len().min(pair.to.0.len()) - 1))
            .take_while(|(_, call)| !call.is_remote())
            .count();
        let is_editable =
            |module: &Module| tree.why_not_editable(&module.moved_blocks_path()).is_none();
        let homes = along.iter().map(|(module, _)| *module).take(local + 1).enumerate().rev();
        let mut blocks = homes.filter(|(_, module)| is_editable(module)).map(|(depth, module)| {
            let [from, to] = [&pair.from, &pair.to].map(|it| Address(it.0[depth..].to_vec()));
            (module, MovedBlock { dir: module.dir.clone(), from, to })
        });
        if let Some((module, block)) =
            blocks.find(|(module, block)| self.holds_for_all_inputs(module, block))
            && root.version >= MOVED_BLOCKS
            && !(pair.is_secret && has_keys(&block))
        {
            consequences.risks.extend(doubt_about_version(module));
            return Place::Block(block, consequences);
        }

        let knows_keys = |plans: &[Plan]| {
            plans.iter().zip([&pair.start, &pair.to]).all(|(plan, it)| has_keys_in(plan, it, false))
        };
        if !scenario.is_real()
            || !knows_keys(&self.given)
            || [&pair.from, &pair.to].into_iter().any(is_made_up)
        {
            return Place::Nowhere(UNKNOWN_KEYS.to_owned());
        }
        let state = scenario.state(tree).ok().flatten().filter(|_| self.before.is_none());
        let basis = state.map_or(Basis::Source, |it| Basis::State(it.path.clone()));
        consequences.deployments.push(Covered { id: scenario.deployment.id.clone(), basis });
        if self.before.is_none() || !knows_keys(&self.without_inputs) {
            consequences.append(unknown_deployments(scenario, tree));
        }
        let siblings = scenario.siblings().into_iter().flat_map(|it| &it.all);
        if self.before.is_none() && siblings.clone().any(|it| matches!(it.state(tree), Ok(None))) {
            consequences.risk("Another deployment of the root has no state, so its instances get no `moved` blocks.", Some("--pull-state"));
        }
        if !scenario.siblings().is_some_and(|it| it.are_listed)
            && !knows_keys(&self.overridable)
            && !is_confirmed(pair)
        {
            consequences.risk(DEFAULT_KEYS, Some("--state FILE"));
        }
        let (from, to, module) = (pair.from.clone(), pair.to.clone(), self.after.module());
        if let Some(why) = why_no_moved_block(tree, root, (&from, &to), pair.is_secret) {
            consequences.risk(why, None);
            consequences.secret_moves.push(Move {
                invocation: Invocation::of(&scenario.deployment),
                from,
                to,
            });
            return Place::Command(consequences);
        } else if let Some(why) = tree.why_not_editable(&module.moved_blocks_path()) {
            return Place::Nowhere(format!("Its `moved` block belongs in the root, which {why}."));
        }
        consequences.risks.extend(doubt_about_version(module));
        Place::Block(MovedBlock { dir: module.dir.clone(), from, to }, consequences)
    }

    /// Whether it has no keys, or only such as `module` has whoever calls it.
    fn holds_for_all_inputs(&self, module: &Module, block: &MovedBlock) -> bool {
        let has_them = |(version, address): (&Version, &Address)| {
            let Some(module) = version.tree.module_at(&module.dir) else { return false };
            let deployment = Deployment::of_module(module, version.root().version);
            let plan = |stage| {
                Plan::new(
                    &version.tree,
                    &deployment,
                    World { inputs: Inputs::Overridable, ..World::at(stage) },
                )
            };
            // Where each input is a placeholder, a key that is a word can only be the module's own.
            let is_word = |key: &InstanceKey| match key {
                InstanceKey::Name(name) => name.contains(char::is_alphabetic),
                other => *other == InstanceKey::None,
            };
            has_keys_in(&plan(Stage::default()), address, true)
                || address.0.iter().all(|(_, key)| is_word(key))
                    && !is_made_up(address)
                    && has_keys_in(&plan(Stage::SimulatedApply { reversed: false }), address, false)
        };
        !has_keys(block)
            || self.before.is_some_and(|before| {
                [(before, &block.from), (self.after, &block.to)].into_iter().all(has_them)
            })
    }
}

fn has_keys(block: &MovedBlock) -> bool {
    block.from.0.iter().chain(&block.to.0).any(|(_, key)| *key != InstanceKey::None)
}

pub fn is_made_up(address: &Address) -> bool {
    address.0.iter().any(|(_, key)| matches!(key, InstanceKey::Name(name) if is_synthetic_instance(name) || Value::string(name.clone()).holds_placeholder()))
}

/// Whether `plan` can tell the keys in `address`. With `takes_switches`, a `count` that is only ever
/// 0 or 1 does too.
fn has_keys_in(plan: &Plan, address: &Address, takes_switches: bool) -> bool {
    let mut scope = Some(plan.top());
    address.0.iter().all(|(block, key)| {
        let Some((here, block)) = scope.and_then(|it| Some((it, block.find_in(it.module())?)))
        else {
            return false;
        };
        plan.context.renew_allowance();
        let expansion = here.expansion(block);
        let is_switch =
            takes_switches && *key == InstanceKey::Index(0) && expansion.instances.len() == 1;
        let place = expansion.place_of(key).filter(|_| expansion.is_exact() || is_switch);
        scope = place.filter(|_| block.kind() == "module").and_then(|it| here.child(block, it));
        place.is_some() || *key == InstanceKey::None
    })
}
