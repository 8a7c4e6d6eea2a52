//! What it takes for a change of addresses to be safe: every deployment known, and each one covered.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use regex::Regex;

use super::chain::DeclaredInstance;
use super::comparison::Comparison;
use super::impact::Impact;
use super::moves::MoveBuilder;
use super::scenario_check::{Compared, Conclusion, ScenarioCheck};
use super::variation::Variation;
use super::{Edit, state_match};
use crate::engine::scenario::{Scenario, Scenarios};
use crate::engine::{Basis, Covered, Move};
use crate::eval::value::Value;
use crate::eval::{Inputs, Plan, World};
use crate::rewrite::add_new;
use crate::rewrite::{OldKeys, Risk};
use crate::workspace::{BlockId, Deployment, DeploymentId, ModuleId, State, Tree};

pub const DEFAULT_KEYS: &str = "The keys come from the default of an input. If `-var` or `TF_VAR_` sets it otherwise, the `moved` blocks are wrong.";

/// What one candidate means for deployed instances.
#[derive(Clone, Default)]
pub struct Consequences {
    pub risks: Vec<Risk>,
    pub moves: Vec<Move>,
    /// Those that cannot be written as `moved` blocks.
    pub secret_moves: Vec<Move>,
    pub deployments: Vec<Covered>,
    pub unlisted: Vec<DeploymentId>,
    /// It has a risk that another candidate may be free of.
    pub is_last_resort: bool,
}

impl Consequences {
    pub fn risk(&mut self, reason: impl Into<String>, resolved_by_flag: Option<&str>) {
        let risk =
            Risk { reason: reason.into(), resolved_by_flag: resolved_by_flag.map(str::to_owned) };
        add_new(&mut self.risks, &[risk]);
    }

    pub fn append(&mut self, mut other: Self) {
        add_new(&mut self.risks, &other.risks);
        self.moves.append(&mut other.moves);
        self.secret_moves.append(&mut other.secret_moves);
        self.deployments.append(&mut other.deployments);
        self.unlisted.append(&mut other.unlisted);
        self.is_last_resort |= other.is_last_resort;
    }
}

type Deployed<'a> = Option<(&'a Arc<State>, &'a Comparison)>;

/// The moves and the risks of each candidate in the check's deployment.
pub fn cover(
    check: &ScenarioCheck<'_>,
    compared: &Compared,
    variation: &Variation,
) -> Result<Conclusion, String> {
    let (edit, Compared { impact, simulated, deployed, .. }) = (check.edit, compared);
    let deployed: Deployed<'_> = deployed.as_ref().map(|(state, comparison)| (state, comparison));
    let mut conclusion = Conclusion {
        consequences: vec![Consequences::default(); edit.candidates.len()],
        declared: Vec::new(),
        deployed_at: Arc::clone(deployed.map_or(check.deployed_at, |(_, it)| &it.deployed_at)),
    };
    let moves = simulated.moves().chain(deployed.into_iter().flat_map(|(_, it)| it.moves()));
    let moving: BTreeSet<_> = moves.map(|pair| &pair.block).collect();
    // By candidate: the blocks whose keys change here, with today's inputs or with others.
    let mut affected = BTreeMap::<(usize, OldKeys), BTreeSet<&BlockId>>::new();
    for block in moving.into_iter().filter(|block| block.address.is_managed()) {
        for owner in edit.rekeying(block)? {
            affected.entry(owner).or_default().insert(block);
        }
    }
    for (position, candidate) in edit.candidates.iter().enumerate() {
        for (module, rekey) in variation.rekeyed_for_callers(candidate, edit.before) {
            if rekey.block.address.is_managed() && impact.has_module(module) {
                affected.entry((position, rekey.old_keys)).or_default().insert(&rekey.block);
            }
        }
    }
    if !check.scenario.is_real() {
        return Ok(conclusion);
    }
    for ((position, old_keys), blocks) in affected {
        let found = &mut conclusion.consequences[position];
        let mut cover =
            Coverage { check, impact, blocks, position, found, declared: &mut conclusion.declared };
        match old_keys {
            OldKeys::Static => cover.by_source(simulated, deployed)?,
            OldKeys::ApplyTime | OldKeys::Rendered => cover.by_state(deployed)?,
        }
    }
    Ok(conclusion)
}

/// One candidate in one deployment.
struct Coverage<'a> {
    check: &'a ScenarioCheck<'a>,
    impact: &'a Impact,
    blocks: BTreeSet<&'a BlockId>,
    /// That of the candidate.
    position: usize,
    found: &'a mut Consequences,
    declared: &'a mut Vec<DeclaredInstance>,
}

impl Coverage<'_> {
    fn by_state(&mut self, deployed: Deployed<'_>) -> Result<(), String> {
        let deployment = &self.check.scenario.deployment;
        self.check_all_known();
        let Some((state, comparison)) = deployed else {
            let reason = "Instance keys change, and the old ones exist only in state: without `moved` blocks, deployed instances are destroyed and created again.";
            let is_listed = self.check.scenario.siblings().is_some_and(|it| it.are_listed);
            self.found.risk(reason, Some(if is_listed { "--pull-state" } else { "--state FILE" }));
            if deployment.has_given_state() {
                let reason = "The given state has no values, as `show -json` prints in any folder without a state. If nothing is deployed, list the deployment with `new = true`.";
                self.found.risk(reason, None);
            }
            self.rests_on(Basis::Missing);
            return Ok(());
        };
        self.add_moves(deployment, comparison, Some(state))?;
        self.check_state(state, comparison);
        Ok(())
    }

    fn by_source(&mut self, simulated: &Comparison, deployed: Deployed<'_>) -> Result<(), String> {
        let ScenarioCheck { scenario, original, .. } = self.check;
        let deployment = &scenario.deployment;
        self.add_moves(deployment, simulated, None)?;
        if self.rests_on_inputs(&deployment.without_inputs()) {
            self.check_all_known();
            let is_listed = scenario.siblings().is_some_and(|it| it.are_listed);
            if deployed.is_none() && !is_listed && self.rests_on_inputs(deployment) {
                self.found.risk(DEFAULT_KEYS, Some("--state FILE"));
            }
            // They are only guesses, but their moves cost nothing.
            let unlisted = scenario.siblings().and_then(|it| it.unlisted(original));
            let guesses = unlisted.iter().flat_map(|it| &it.guesses);
            for (id, file) in guesses.filter_map(|id| Some((id, id.var_files.first()?))) {
                let name = file.strip_prefix(&id.root).unwrap_or(file).display();
                let guess = deployment.planned_as(id, original);
                let guess = guess
                    .map_err(|_| format!("`{name}`, which may set other keys, cannot be read"))?;
                let found = self.check.simulate(&guess, self.impact, false);
                self.add_moves(
                    &guess,
                    &found.map_err(|why| format!("with `{name}`, {why}"))?,
                    None,
                )?;
            }
        }
        match deployed {
            Some((state, comparison)) => self.check_state(state, comparison),
            None => self.rests_on(Basis::Source),
        }
        Ok(())
    }

    /// Without `state`, the moves follow from the source.
    fn add_moves(
        &mut self,
        deployment: &Deployment,
        comparison: &Comparison,
        state: Option<&State>,
    ) -> Result<(), String> {
        let unverified = comparison.unverified.iter().find(|block| self.blocks.contains(block));
        if let Some(block) = unverified.filter(|_| state.is_none()) {
            return Err(format!("tffix cannot tell the keys of `{}`", block.address));
        }
        let builder = MoveBuilder::new(
            self.check,
            deployment,
            &self.check.edit.candidates[self.position],
            state,
        );
        for pair in comparison.pairs.iter().filter(|pair| self.blocks.contains(&pair.block)) {
            self.declared.push((deployment.root.module, pair.to.clone()));
            if state.is_none()
                && Value::string(format!("{}{}", pair.from, pair.to)).holds_placeholder()
            {
                let block = &pair.block.address;
                return Err(format!("the keys of `{block}` depend on an input that has no value"));
            }
            if pair.from != pair.to && state.is_none_or(|it| it.has_any_at(&pair.deployed_at)) {
                builder.add(pair, self.found)?;
            }
        }
        Ok(())
    }

    fn check_state(&mut self, state: &Arc<State>, comparison: &Comparison) {
        let risks = state_match::risks(self.check, self.impact, &self.blocks, state, comparison);
        add_new(&mut self.found.risks, &risks);
        let is_new = state.path.as_os_str().is_empty();
        self.rests_on(if is_new { Basis::New } else { Basis::State(state.path.clone()) });
    }

    fn rests_on(&mut self, basis: Basis) {
        let id = self.check.scenario.deployment.id.clone();
        add_new(&mut self.found.deployments, &[Covered { id, basis }]);
    }

    fn check_all_known(&mut self) {
        let unknown = unknown_deployments(self.check.scenario, self.check.original);
        add_new(&mut self.found.risks, &unknown.risks);
        add_new(&mut self.found.unlisted, &unknown.unlisted);
    }

    /// Whether the instances of the blocks rest on anything that `deployment` gives no value.
    fn rests_on_inputs(&self, deployment: &Deployment) -> bool {
        let world = World::with_inputs(Inputs::Overridable);
        let plan = Plan::new(self.check.edit.after, deployment, world);
        let mut is_open = false;
        plan.top().for_each_scope(&mut |scope| {
            for block in scope.module().declarations() {
                let address = scope.static_address(block);
                let holds = |id: &&BlockId| {
                    self.impact.addresses_of(id).any(|inner| crate::eval::covers(&address, &inner))
                };
                is_open |= self.blocks.iter().any(holds) && !scope.expansion(block).is_exact();
            }
        });
        is_open
    }
}

/// The risks that the root has a deployment, or an input, that tffix does not know of.
pub fn unknown_deployments(scenario: &Scenario, original: &Tree) -> Consequences {
    let mut found = Consequences::default();
    if let Some(unlisted) = scenario.siblings().and_then(|it| it.unlisted(original)) {
        let reason = format!(
            "A root may have deployments that the `moved` blocks do not cover: {}.",
            unlisted.reason
        );
        found.risk(reason, unlisted.needs_only_workspaces.then_some("--pull-state"));
        found.unlisted.clone_from(&unlisted.guesses);
    }
    if scenario.root().has_unread_values {
        let reason =
            "A Terragrunt unit may pass values besides its `inputs`, which tffix cannot read.";
        found.risk(reason, None);
    }
    found
}

/// What uses the old addresses of a candidate's blocks and is no deployment: callers elsewhere, and tests.
pub fn outside_users(
    edit: &Edit<'_>,
    position: usize,
    variation: &Variation,
    scenarios: &Scenarios,
) -> Vec<Risk> {
    let (tree, candidate) = (edit.before, &edit.candidates[position]);
    let mut risks = Vec::new();
    let renames = candidate.proposal.effects.renames.iter();
    let mut named: BTreeSet<_> = renames.map(|rename| &rename.from).collect();
    for (module, rekey) in variation.rekeyed_for_callers(candidate, tree) {
        named.insert(&rekey.block);
        if !rekey.block.address.is_managed() {
            continue;
        }
        if !tree.unreadable_callers(module).is_empty() {
            add_new(
                &mut risks,
                &[Risk::new(
                    "Instance keys change in a module that may also be used from a folder which is excluded, or which tffix cannot read.",
                )],
            );
        }
        let reaching = scenarios.reaching_modules(tree, [module]).into_iter();
        let roots = reaching.map(|index| &scenarios.all[index]).filter(|it| it.is_real());
        if tree.module(module).is_library_by(roots.map(Scenario::root)) {
            add_new(
                &mut risks,
                &[Risk::new(
                    "Instance keys change for every caller of a library, and its examples and tests do not stand for those.",
                )],
            );
        }
    }
    risks.extend(tests_naming(tree, &named));
    risks
}

/// Tests name the blocks of their module, and by their `override` blocks those of the modules below.
fn tests_naming(tree: &Tree, blocks: &BTreeSet<&BlockId>) -> Option<Risk> {
    let mut names = BTreeSet::new();
    for block in blocks {
        let (address, dir) = (block.address.to_string(), &tree.module(block.module).dir);
        let above = tree.modules_above([block.module]).into_iter().map(|id| tree.module(id));
        let around = dir.ancestors().filter_map(|dir| tree.module_at(dir));
        for module in above.chain(around).filter(|module| !module.downloaded) {
            for (path, text) in module.test_files().iter().filter(|it| it.1.contains(&address)) {
                // Only its `length` means the same under other keys.
                let mention =
                    format!(r"(length\(\s*)?\b{}(\s*\)|[^\w-]|$)", regex::escape(&address));
                let mention = Regex::new(&mention).ok()?;
                let mut found = mention.captures_iter(text);
                if found.any(|it| it.get(1).is_none() || !it[2].ends_with(')')) {
                    names.insert(format!("`{}`", path.strip_prefix(&module.dir).ok()?.display()));
                }
            }
        }
    }
    let names = Vec::from_iter(names).join(", ");
    (!names.is_empty()).then(|| {
        Risk::new(format!("Addresses change that tests use, and tffix does not edit {names}."))
    })
}

/// Two deployments of one module have no object in common.
pub fn same_states<'a>(scenarios: impl Iterator<Item = &'a Scenario>, tree: &Tree) -> Option<Risk> {
    let mut seen = BTreeSet::<(ModuleId, u64)>::new();
    let mut states = scenarios.filter_map(|it| Some((it.root().module, it.state(tree).ok()??)));
    let reason = "Two deployments have the same state, so one of them is not covered.";
    states
        .any(|(module, state)| {
            !state.instances.is_empty() && !seen.insert((module, state.fingerprint()))
        })
        .then(|| Risk::new(reason))
}
