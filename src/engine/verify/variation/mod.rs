//! Compares each edited module, by itself, under other inputs than today's.
//!
//! A codemod must be right for every input by construction. This is the second line of defence, and
//! it also tells whether a caller that passes none of the new inputs keeps its keys.

mod failures;
mod inputs;
mod other_values;
mod relevant;
mod starting_point;

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rayon::prelude::*;

use self::failures::Failures;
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

/// Inputs that others are made from. Only where some of those are not plainly the same for the old
/// code and the new is all that the edit reaches evaluated.
struct Start<'s> {
    inputs: InputValues,
    /// For inputs besides today's.
    today: Option<&'s Start<'s>>,
    /// Where the new code fails, if it is plainly the same as the old.
    failing_if_same: Option<BTreeSet<String>>,
    /// Nothing in it if the old code fails.
    point: OnceCell<Option<StartingPoint>>,
}

impl VariationRun<'_> {
    fn run(&mut self, today: Scope<'_>) {
        let (id, Edit { before, after, .. }) = (today.module().id, self.edit);
        let relevant = relevant::variables(before.module(id), after.module(id), self.impact);
        let variables = Variables::new(today, &relevant);
        let (given, switched_on) = variables.starting_points();
        let today = self.try_from(given, None, &variables);
        if let Some(inputs) = switched_on {
            let world = simulation(self.edit, &inputs, Results::Distinct);
            let change = "When its empty and false inputs are set";
            self.compare_in(&today, world, change, Keys::MayChange);
            self.try_from(inputs, Some(&today), &variables);
        }
    }

    fn try_from<'s>(
        &mut self,
        inputs: InputValues,
        today: Option<&'s Start<'s>>,
        variables: &Variables,
    ) -> Start<'s> {
        let (edit, is_rekeyed) = (self.edit, !self.edit.effects.rekeys.is_empty());
        let before =
            Plan::new(edit.before, &self.deployment, simulation(edit, &inputs, Results::Distinct));
        let failing_if_same = self.failing_if_same(&before);
        let start = Start { inputs, today, failing_if_same, point: OnceCell::new() };
        let work = match &start.failing_if_same {
            Some(_) => Some(before.context.work_done()),
            None => self.point(&start).map(|point| point.work),
        };
        let Some(work) = work.map(|work| work + 5 * self.impact.size()) else { return start };
        let mut compare = |inputs: &InputValues, results, change: &str, keys| {
            self.compare_in(&start, simulation(edit, inputs, results), change, keys);
        };
        compare(&start.inputs, Results::Repeated, REPEATED, Keys::MayChange);
        compare(
            &start.inputs,
            Results::Empty,
            "When a provider leaves an attribute empty",
            Keys::MayChange,
        );
        let tries = (WORK / work.max(1)).clamp(FEWEST_TRIES, MOST_TRIES);
        for (name, other) in variables.others(&start.inputs).into_iter().take(tries) {
            let mut inputs = start.inputs.clone();
            let has_grown = other.value.size() > inputs[name].size();
            inputs.insert(name.clone(), other.value);
            let keys = if other.renames { Keys::MayBeRenamed } else { Keys::Stay };
            compare(&inputs, Results::Distinct, &format!("When {}", other.change), keys);
            if has_grown && is_rekeyed {
                compare(&inputs, Results::Repeated, REPEATED, Keys::MayChange);
            }
        }
        for (path, inputs) in variables.swaps(&start.inputs).filter(|_| is_rekeyed) {
            let change = format!("When `{path}` has another element in place of its only one");
            compare(&inputs, Results::Distinct, &change, Keys::Stay);
        }
        start
    }

    fn point<'s>(&mut self, start: &'s Start<'_>) -> Option<&'s StartingPoint> {
        let evaluate = || {
            let today = match start.today {
                Some(today) => Some(self.point(today)?),
                None => None,
            };
            let world = simulation(self.edit, &start.inputs, Results::Distinct);
            let before = Plan::new(self.edit.before, &self.deployment, world);
            let compared = compare_with(&before, self.edit, self.impact, Purpose::Variation);
            match (&compared, today) {
                (Ok((comparison, _)), None) => self.note_keys(comparison),
                (Err(why), None) => {
                    self.differs(format!("For a caller that passes no new input, {why}."))
                }
                (_, Some(_)) => {}
            }
            let (comparison, after) = compared.ok()?;
            let point = StartingPoint::new(before, after, comparison, self.impact);
            today.is_none_or(|today| today.works(&point.before, self.impact)).then_some(point)
        };
        start.point.get_or_init(evaluate).as_ref()
    }

    fn compare_in(&mut self, start: &Start<'_>, world: World, change: &str, keys: Keys) {
        if self.varied.difference.is_some() {
            return;
        }
        let before = Plan::new(self.edit.before, &self.deployment, world);
        let is_failing_already =
            |address: &String| start.failing_if_same.iter().any(|it| it.contains(address));
        if self.failing_if_same(&before).is_some_and(|it| it.iter().all(is_failing_already)) {
            return;
        }
        let Some(start) = self.point(start) else { return };
        let compared = compare_with(&before, self.edit, self.impact, Purpose::Variation);
        let difference = match &compared {
            Err(why) => Some(why.clone()),
            Ok((comparison, after)) => {
                // Where the old code's instances cannot be told, a placeholder may hide its error.
                let is_clear = comparison.unverified_before <= start.unverified;
                let failure = is_clear.then(|| start.new_failure(after, self.impact));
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

    /// Where the edited code gives the values that it gave, only what is new in it can fail.
    fn failing_if_same(&self, before: &Plan) -> Option<BTreeSet<String>> {
        let after = plan_if_same(before, self.edit, self.impact, Purpose::Variation)?;
        let edited = self.impact.edited()?;
        let is_wanted = &|address: &str| edited.at(address) != Some(false);
        Some(
            Failures { is_wanted, among: Some(edited), unlike: None, in_arguments: false }
                .all(&after),
        )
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
