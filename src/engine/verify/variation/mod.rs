//! Compares each edited module, by itself, under other inputs than today's.
//!
//! A codemod must be right for every input by construction. This is the second line of defence, and
//! it also tells whether a caller that passes none of the new inputs keeps its keys.

mod failures;
mod inputs;
mod other_values;
mod relevant;
mod starting_point;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rayon::prelude::*;

use self::inputs::{InputValues, Variables};
use self::starting_point::StartingPoint;
use super::Edit;
use super::comparison::{Comparison, Purpose, compare_with};
use super::edited_code::plan_if_same;
use super::impact::Impact;
use super::scenario_check::Compared;
use crate::engine::candidate::Candidate;
use crate::engine::scenario::{Scenario, Scenarios};
use crate::eval::{Plan, Results, Scope, Stage, World};
use crate::rewrite::{OldKeys, Rekey};
use crate::workspace::{BlockId, Declaration, Deployment, ModuleId, Target, Tree};

/// The inputs tried for each starting point of a module: fewer where each takes more work.
const FEWEST_TRIES: usize = 12;
const MOST_TRIES: usize = 120;
const WORK: usize = 500_000;

/// By edited module.
pub struct Variation(BTreeMap<ModuleId, Varied>);

#[derive(Default)]
struct Varied {
    /// How the old code and the new part, as a sentence.
    difference: Option<String>,
    /// The blocks in or below it that were not seen to keep their keys.
    rekeyed: BTreeSet<BlockId>,
    /// Those of them with an instance that was followed to a new key.
    moved: BTreeSet<BlockId>,
}

impl Variation {
    pub fn has_move_of(&self, block: &BlockId) -> bool {
        self.0.values().any(|varied| varied.moved.contains(block))
    }

    /// The first difference in a module that `candidate` edits.
    pub fn difference(&self, candidate: &Candidate, tree: &Tree) -> Option<&str> {
        candidate
            .modules(tree)
            .into_iter()
            .find_map(|module| self.0.get(&module)?.difference.as_deref())
    }

    /// The changes of keys that `candidate` makes for whoever calls or plans a module that it edits.
    pub fn rekeyed_for_callers<'a>(
        &self,
        candidate: &'a Candidate,
        tree: &Tree,
    ) -> Vec<(ModuleId, &'a Rekey)> {
        let mut found = Vec::new();
        for module in candidate.modules(tree) {
            let rekeyed = self.0.get(&module).map(|varied| &varied.rekeyed);
            let rekeys = candidate.proposal.effects.rekeys.iter();
            let rekeys =
                rekeys.filter(|it| rekeyed.is_none_or(|blocks| blocks.contains(&it.block)));
            found.extend(rekeys.map(|rekey| (module, rekey)));
        }
        found
    }
}

/// Each of `edited` starts from the inputs that the first scenario to reach it gives it.
pub fn vary(
    edit: &Edit<'_>,
    edited: &BTreeSet<ModuleId>,
    scenarios: &Scenarios,
    compared: &[(usize, Compared)],
) -> Variation {
    let mut by_scenario = BTreeMap::<usize, BTreeSet<ModuleId>>::new();
    for &module in edited {
        if let Some(&first) = scenarios.reaching_modules(edit.before, [module]).first() {
            by_scenario.entry(first).or_default().insert(module);
        }
    }
    let each = |(index, compared): &(usize, Compared)| {
        Some(vary_from(edit, &scenarios.all[*index], &compared.impact, by_scenario.get(index)?))
    };
    Variation(compared.par_iter().filter_map(each).flatten_iter().collect())
}

fn vary_from(
    edit: &Edit<'_>,
    scenario: &Scenario,
    impact_on_root: &Impact,
    modules: &BTreeSet<ModuleId>,
) -> Vec<(ModuleId, Varied)> {
    let today = Plan::new(
        edit.before,
        &scenario.deployment,
        simulation(edit, &InputValues::new(), Results::Distinct),
    );
    let mut instances = BTreeMap::new();
    let (above, mut waiting) =
        (edit.before.modules_above(modules.iter().copied()), vec![today.top()]);
    while let Some(scope) = waiting.pop() {
        if modules.contains(&scope.module().id) {
            instances.entry(scope.module().id).or_insert(scope);
        }
        if instances.len() == modules.len() {
            break;
        }
        let leads_there = |call: &&Declaration| matches!(scope.target(call), Target::Module(id) if above.contains(&id));
        let calls = scope.module().declarations_of("module").filter(leads_there);
        waiting
            .extend(Vec::from_iter(calls.flat_map(|call| scope.children(call))).into_iter().rev());
    }
    let vary = |&id: &ModuleId| {
        let is_root = id == scenario.root().module;
        let deployment = match is_root {
            true => scenario.deployment.clone(),
            false => Deployment::of_module(edit.before.module(id), scenario.root().version),
        };
        let alone = Plan::new(
            edit.before,
            &deployment,
            simulation(edit, &InputValues::new(), Results::Distinct),
        );
        let impact = if is_root { impact_on_root } else { &Impact::of(edit, &deployment.root) };
        let mut run = VariationRun {
            edit,
            deployment,
            impact,
            varied: Varied::default(),
            seen: BTreeSet::new(),
        };
        run.run(instances.get(&id).copied().unwrap_or(alone.top()));
        (id, run.finish())
    };
    modules.iter().map(vary).collect()
}

fn simulation(edit: &Edit<'_>, inputs: &InputValues, results: Results) -> World {
    let overrides = Rc::new(inputs.clone());
    World { overrides, results, ..edit.world(Stage::SimulatedApply { reversed: false }) }
}

struct VariationRun<'a> {
    edit: &'a Edit<'a>,
    deployment: Deployment,
    impact: &'a Impact,
    varied: Varied,
    /// The addresses, without keys, of the declared blocks that had an instance.
    seen: BTreeSet<String>,
}

/// What a change of inputs may do to the new key of an instance whose old key stays.
#[derive(Clone, Copy)]
enum Keys {
    Stay,
    /// It may follow a name, but not become the key of another instance.
    MayBeRenamed,
    MayChange,
}

impl VariationRun<'_> {
    fn run(&mut self, today: Scope<'_>) {
        let (id, Edit { before, after, .. }) = (today.module().id, self.edit);
        let relevant = relevant::variables(before.module(id), after.module(id), self.impact);
        let variables = Variables::new(today, &relevant);
        let (mut first, is_rekeyed) = (None, !self.edit.effects.rekeys.is_empty());
        for inputs in variables.starting_points() {
            let Some(start) = self.start(&inputs, first.as_ref()) else { continue };
            let mut others = variables.others(&inputs);
            let work = start.work + 5 * self.impact.size();
            others.truncate((WORK / work.max(1)).clamp(FEWEST_TRIES, MOST_TRIES));
            self.vary_results(&start, &inputs);
            for (name, other) in others {
                let mut inputs = inputs.clone();
                let has_grown = other.value.size() > inputs[name].size();
                inputs.insert(name.clone(), other.value);
                let change = format!("When {}", other.change);
                self.compare_in(
                    &start,
                    simulation(self.edit, &inputs, Results::Distinct),
                    &change,
                    if other.renames { Keys::MayBeRenamed } else { Keys::Stay },
                );
                if has_grown && is_rekeyed {
                    self.compare_in(
                        &start,
                        simulation(self.edit, &inputs, Results::Repeated),
                        REPEATED,
                        Keys::MayChange,
                    );
                }
            }
            for (path, inputs) in variables.swaps(&inputs).filter(|_| is_rekeyed) {
                let change = format!("When `{path}` has another element in place of its only one");
                self.compare_in(
                    &start,
                    simulation(self.edit, &inputs, Results::Distinct),
                    &change,
                    Keys::Stay,
                );
            }
            first.get_or_insert(start);
        }
    }

    fn vary_results(&mut self, start: &StartingPoint, inputs: &InputValues) {
        self.compare_in(
            start,
            simulation(self.edit, inputs, Results::Repeated),
            REPEATED,
            Keys::MayChange,
        );
        let change = "When a provider leaves an attribute empty";
        self.compare_in(
            start,
            simulation(self.edit, inputs, Results::Empty),
            change,
            Keys::MayChange,
        );
    }

    /// Inputs besides today's are themselves tried against `today`. Nothing if the old code fails.
    fn start(
        &mut self,
        inputs: &InputValues,
        today: Option<&StartingPoint>,
    ) -> Option<StartingPoint> {
        let world = simulation(self.edit, inputs, Results::Distinct);
        if let Some(today) = today {
            self.compare_in(
                today,
                world.clone(),
                "When its empty and false inputs are set",
                Keys::MayChange,
            );
        }
        let before = Plan::new(self.edit.before, &self.deployment, world);
        let compared = compare_with(&before, self.edit, self.impact, Purpose::Variation);
        let (comparison, after) = match compared {
            Ok(compared) => compared,
            Err(why) => {
                if today.is_none() {
                    self.differs(format!("For a caller that passes no new input, {why}."));
                }
                return None;
            }
        };
        if today.is_none() {
            self.note_keys(&comparison);
        }
        let start = StartingPoint::new(before, after, comparison, self.impact);
        today.is_none_or(|today| today.works(&start.before, self.impact)).then_some(start)
    }

    fn compare_in(&mut self, start: &StartingPoint, world: World, change: &str, keys: Keys) {
        if self.varied.difference.is_some() {
            return;
        }
        let before = Plan::new(self.edit.before, &self.deployment, world);
        if self.is_plainly_the_same(start, &before) {
            return;
        }
        let compared = compare_with(&before, self.edit, self.impact, Purpose::Variation);
        let difference = match &compared {
            Err(why) => Some(why.clone()),
            Ok((comparison, after)) => {
                // Where the old code's instances cannot be told, a placeholder may hide its error.
                let is_clear = comparison.unverified_before <= start.unverified;
                let failure =
                    is_clear.then(|| start.new_failure(after, self.impact.values(), self.impact));
                let failure = failure.flatten().map(|address| format!("`{address}` would fail"));
                failure.or_else(|| self.shifted(start, comparison, keys))
            }
        };
        match (difference, compared) {
            (Some(why), _) if start.works(&before, self.impact) => {
                self.differs(format!("{change}, {why}."))
            }
            (None, Ok((comparison, _))) => self.note_keys(&comparison),
            _ => {}
        }
    }

    fn is_plainly_the_same(&self, start: &StartingPoint, before: &Plan) -> bool {
        let after = plan_if_same(before, self.edit, self.impact, Purpose::Variation);
        after
            .zip(self.impact.edited())
            .is_some_and(|(after, edited)| start.new_failure(&after, edited, self.impact).is_none())
    }

    /// An instance that the old code keeps through the change of inputs, and the new code replaces.
    fn shifted(
        &self,
        start: &StartingPoint,
        comparison: &Comparison,
        keys: Keys,
    ) -> Option<String> {
        let mut pairs = comparison.pairs.iter().filter(|pair| {
            let rekey = self.edit.rekey(&pair.block);
            pair.to.is_managed() && rekey.is_none_or(|it| it.old_keys != OldKeys::Static)
        });
        let pair = pairs.find(|it| {
            start.successors.get(&it.deployed_at).is_some_and(|to| *to != it.to)
                && match keys {
                    Keys::Stay => true,
                    Keys::MayBeRenamed => start.successors.values().any(|other| *other == it.to),
                    Keys::MayChange => false,
                }
        })?;
        Some(format!(
            "other instances of `{}` would get new keys and be replaced",
            pair.to.without_keys()
        ))
    }

    fn note_keys(&mut self, comparison: &Comparison) {
        self.varied.moved.extend(comparison.moves().map(|pair| pair.block.clone()));
        self.seen.extend(comparison.pairs.iter().map(|pair| pair.to.without_keys().to_string()));
    }

    fn differs(&mut self, sentence: String) {
        self.varied.difference.get_or_insert(sentence);
    }

    fn finish(mut self) -> Varied {
        self.varied.rekeyed.clone_from(&self.varied.moved);
        for Rekey { block, .. } in &self.edit.effects.rekeys {
            let mut addresses =
                self.impact.addresses_of(block).filter(|it| self.impact.changes_value(it));
            if addresses.any(|it| self.varied.difference.is_some() || !self.seen.contains(&it)) {
                self.varied.rekeyed.insert(block.clone());
            }
        }
        self.varied
    }
}

const REPEATED: &str = "When two objects share an attribute that is not known to be unique";
