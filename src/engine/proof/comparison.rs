//! Evaluates a root as if applied, before and after an edit, and compares every instance.
//!
//! An instance whose key changed is paired with its successor by what it is made from. Its results
//! follow it there, which may in turn pair the instances made from those, so the comparison repeats
//! until it finds no new pair.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::reach::Reach;
use super::{DeployedAt, Trial};
use crate::codemod::{KeyList, Rename};
use crate::eval::expression::{Bindings, evaluate};
use crate::eval::value::Value;
use crate::eval::{
    Attributes, Instance, ORDERING_INPUT, Plan, Scope, Stage, World, is_ordering_marker,
};
use crate::syntax::parse_expression;
use crate::workspace::{Declaration, InstanceKey, ModuleId, Root, Target};

const MOST_PASSES: usize = 20;

#[derive(Default)]
pub struct Comparison {
    pub moves: Vec<Moved>,
    /// The blocks whose instances tffix cannot tell here, each with its address in state.
    pub unverified: Vec<(BlockId, String)>,
    /// For each block that has moves, by its address in state: those of all its old instances.
    pub expected: BTreeMap<String, (BlockId, BTreeSet<String>)>,
    pub deployed_at: DeployedAt,
}

pub type BlockId = (ModuleId, String);

pub struct Moved {
    pub block: BlockId,
    /// Under the new keys of the module calls above it, as a `moved` block has it.
    pub from: String,
    pub to: String,
    pub deployed_at: String,
    pub old_key: InstanceKey,
    /// The old key was computed from a sensitive value.
    pub secret: bool,
}

/// An error is a clause about the first difference. It names no instance key, which may be secret.
pub fn compare(
    trial: &Trial<'_>,
    root: &Root,
    world: World,
    renames: &[&Rename],
    reach: &Reach<'_>,
) -> Result<Comparison, String> {
    let before = Plan::new(trial.before, root, world.clone());
    let mut deployed_at = Arc::clone(&world.deployed_at);
    let key_lists: Vec<_> =
        trial.drafts.iter().flat_map(|draft| &draft.proposal.key_lists).collect();
    for _ in 0..MOST_PASSES {
        let world = World { deployed_at: Arc::clone(&deployed_at), ..world.clone() };
        let after = Plan::new(trial.after, root, world);
        let mut pass = Pass {
            renames,
            reach,
            key_lists: &key_lists,
            found: Comparison::default(),
            learned: FxHashMap::default(),
            difference: None,
        };
        pass.scopes(before.top(), after.top());
        if pass.learned.is_empty() {
            return pass.difference.map_or(Ok(Comparison { deployed_at, ..pass.found }), Err);
        }
        Arc::make_mut(&mut deployed_at).extend(pass.learned);
    }
    Err("its instances cannot be paired with today's".to_owned())
}

struct Pass<'a> {
    renames: &'a [&'a Rename],
    reach: &'a Reach<'a>,
    key_lists: &'a [&'a KeyList],
    found: Comparison,
    learned: FxHashMap<String, String>,
    difference: Option<String>,
}

/// A block in a module instance.
#[derive(Clone, Copy)]
struct Side<'p> {
    scope: Scope<'p>,
    block: &'p Declaration,
}

impl Pass<'_> {
    /// A pass that has learned a pair is repeated, so its differences do not count.
    fn is_last(&self) -> bool {
        self.learned.is_empty()
    }

    fn differs(&mut self, side: Side<'_>, how: &str) {
        self.difference
            .get_or_insert_with(|| format!("`{}` {how}", side.scope.static_address(side.block)));
    }

    fn scopes(&mut self, before: Scope<'_>, after: Scope<'_>) {
        let (old_module, new_module) = (before.module(), after.module());
        let mut providers = new_module.declarations_of("provider");
        for block in
            old_module.declarations().iter().filter(|it| !is_ordering_marker(old_module, it))
        {
            before.plan.context.renew_allowance();
            after.plan.context.renew_allowance();
            let old = Side { scope: before, block };
            let rename = self.renames.iter().find(|rename| {
                rename.module == old_module.id
                    && block.kind() == "module"
                    && rename.from == block.name()
            });
            let successor = match (block.kind(), rename) {
                (_, Some(rename)) => new_module.declaration("module", &[&rename.to]),
                ("provider", _) => providers.next(),
                ("import", _) => new_module
                    .declarations_of("import")
                    .find(|other| other.address() == block.address()),
                ("resource" | "data" | "ephemeral" | "module" | "output", _) => {
                    namesake(after, block)
                }
                _ => continue,
            };
            match successor.map(|block| Side { scope: after, block }) {
                Some(_) if !self.reach.includes(&before.static_address(block)) => {}
                Some(new) if block.kind() == "output" => self.outputs(old, new),
                Some(new) => self.blocks(old, new, rename.map(|rename| &rename.key)),
                None if block.kind() == "data" => {}
                None => self.differs(old, "would be gone"),
            }
        }
        let shows_in_plan = |block: &&Declaration| match block.kind() {
            "output" => after.caller().is_none(),
            "module" => !self.renames.iter().any(|rename| rename.to == block.name()),
            kind => kind == "resource",
        };
        if let Some(block) = new_module
            .declarations()
            .iter()
            .filter(shows_in_plan)
            .find(|block| namesake(before, block).is_none())
        {
            self.differs(Side { scope: after, block }, "would be new");
        }
    }

    fn outputs(&mut self, old: Side<'_>, new: Side<'_>) {
        if self.is_last()
            && let Ok(before) = old.scope.output(old.block)
            && !new.scope.output(new.block).is_ok_and(|after| before.same_as(&after))
        {
            self.differs(old, "would change");
        }
    }

    fn blocks(&mut self, old: Side<'_>, new: Side<'_>, renamed_to: Option<&InstanceKey>) {
        let (before, after) = (old.scope.expansion(old.block), new.scope.expansion(new.block));
        let with_state = matches!(old.scope.plan.world.stage, Stage::Deployed(_));
        if after.invalid && !before.invalid {
            return self.differs(old, "would have an invalid `count` or `for_each`");
        }
        if !before.is_exact() || (with_state && !after.is_exact()) {
            return self.unverified(old, &old.scope.deployed_address(old.block));
        }
        let pairs = match renamed_to {
            Some(key) => vec![after.instances.iter().position(|instance| instance.key == *key)],
            None if after.is_exact() && before.instances.len() == after.instances.len() => self
                .listed(old, &after.instances)
                .unwrap_or_else(|| pair((old, &before.instances), (new, &after.instances))),
            None => return self.differs(old, "would have other instances"),
        };
        let children = (old.block.kind() == "module")
            .then(|| (old.scope.children(old.block), new.scope.children(new.block)));
        let moves_before = self.found.moves.len();
        for (place, (instance, paired)) in before.instances.iter().zip(pairs).enumerate() {
            let Some(new_place) = paired else {
                self.differs(old, "would have other instances");
                continue;
            };
            let successor = &after.instances[new_place];
            if renamed_to.is_none() && instance.key != successor.key {
                self.found.moves.push(moved((old, instance), (new, successor)));
            }
            let deployed_at = old.scope.deployed_instance_address(old.block, &instance.key);
            if deployed_at != new.scope.deployed_instance_address(new.block, &successor.key) {
                self.learned.insert(
                    format!("{}{}", new.scope.address(new.block), successor.key),
                    deployed_at,
                );
                continue;
            }
            match children.as_ref().and_then(|(old, new)| old.get(place).zip(new.get(new_place))) {
                Some((&before, &after)) => self.scopes(before, after),
                None if self.is_last() => self.instances((old, instance), (new, successor)),
                None => {}
            }
        }
        let id = (old.scope.module().id, old.block.address());
        if self.found.moves[moves_before..].iter().any(|moved| moved.block == id) {
            let all = before
                .instances
                .iter()
                .map(|instance| old.scope.deployed_instance_address(old.block, &instance.key));
            self.found.expected.insert(old.scope.deployed_address(old.block), (id, all.collect()));
        }
    }

    /// For each old instance, the place of its successor, where a codemod has listed their keys.
    fn listed(&self, old: Side<'_>, successors: &[Instance]) -> Option<Vec<Option<usize>>> {
        let is_for_block = |list: &&&KeyList| {
            list.module == old.scope.module().id && list.address == old.block.address()
        };
        let list = parse_expression(&self.key_lists.iter().find(is_for_block)?.code).ok()?;
        let keys = evaluate(&list, &old.scope, &Bindings::default()).ok()?;
        let places = places_by_key(successors);
        let place = |key: &Value| places.get(&InstanceKey::Name(key.as_str()?.into())).copied();
        Some(
            keys.items().filter(|keys| keys.len() == successors.len())?.iter().map(place).collect(),
        )
    }

    fn instances(
        &mut self,
        (old, instance): (Side<'_>, &Instance),
        (new, successor): (Side<'_>, &Instance),
    ) {
        let (mut before, mut after) = (configuration(old, instance), configuration(new, successor));
        // The new arguments of a module that tffix cannot see are the codemod's to answer for.
        if old.block.kind() == "module" {
            before.remove(ORDERING_INPUT);
            after.retain(|name, _| before.contains_key(name));
        }
        let changed = before
            .iter()
            .find(|(name, value)| !after.get(*name).is_some_and(|now| value.same_as(now)));
        if let Some(name) = changed
            .map(|(name, _)| name)
            .or_else(|| after.keys().find(|name| !before.contains_key(*name)))
        {
            self.differs(old, &format!("would get another `{name}`"));
        }
    }

    /// Notes a block, and all that is inside it, as beyond what this world shows.
    fn unverified(&mut self, side: Side<'_>, deployed_at: &str) {
        self.found
            .unverified
            .push(((side.scope.module().id, side.block.address()), deployed_at.to_owned()));
        if side.block.kind() == "module"
            && matches!(side.scope.target(side.block), Target::Module(_))
            && let Some(&scope) = side.scope.children(side.block).first()
        {
            let blocks = scope
                .module()
                .declarations()
                .iter()
                .filter(|block| matches!(block.kind(), "resource" | "module"));
            blocks.for_each(|block| self.unverified(Side { scope, block }, deployed_at));
        }
    }
}

fn namesake<'p>(scope: Scope<'p>, block: &Declaration) -> Option<&'p Declaration> {
    let labels: Vec<&str> = block.block().labels.iter().map(|label| label.as_str()).collect();
    scope.module().declaration(block.kind(), &labels)
}

fn configuration(side: Side<'_>, instance: &Instance) -> Attributes {
    let mut attributes = side.scope.arguments(side.block, instance, None);
    attributes.append(&mut side.scope.provisioning(side.block, instance));
    attributes
}

fn moved((old, instance): (Side<'_>, &Instance), (new, successor): (Side<'_>, &Instance)) -> Moved {
    let address = new.scope.address(new.block);
    let key = instance.bindings.get("each").and_then(|each| each.entries()?.get("key"));
    Moved {
        block: (old.scope.module().id, old.block.address()),
        from: format!("{address}{}", instance.key),
        to: format!("{address}{}", successor.key),
        deployed_at: old.scope.deployed_instance_address(old.block, &instance.key),
        old_key: instance.key.clone(),
        secret: key.is_some_and(Value::holds_secret),
    }
}

fn places_by_key(instances: &[Instance]) -> FxHashMap<&InstanceKey, usize> {
    instances.iter().enumerate().map(|(place, instance)| (&instance.key, place)).collect()
}

type Signature<'a> = &'a dyn Fn(Side<'_>, &Instance) -> Option<u64>;
type Instances<'a, 'p> = (Side<'p>, &'a [Instance]);

/// For each old instance, the place of its successor: the one with its key or, failing that, the
/// only one with its `each.value`, with its arguments, or left over.
fn pair(old: Instances<'_, '_>, new: Instances<'_, '_>) -> Vec<Option<usize>> {
    let places = places_by_key(new.1);
    let mut pairs: Vec<Option<usize>> =
        old.1.iter().map(|instance| places.get(&instance.key).copied()).collect();
    let by_arguments = |side: Side<'_>, instance: &Instance| {
        let mut known = configuration(side, instance);
        known.retain(|_, value| value.fingerprint().is_some());
        Value::object(known).fingerprint()
    };
    let signatures: [Signature<'_>; 3] =
        [&|_, instance| instance.each_value()?.fingerprint(), &by_arguments, &|_, _| Some(0)];
    for signature in signatures {
        let taken: BTreeSet<usize> = pairs.iter().flatten().copied().collect();
        let mut alike: FxHashMap<u64, (Vec<usize>, Vec<usize>)> = FxHashMap::default();
        for (place, instance) in
            old.1.iter().enumerate().filter(|(place, _)| pairs[*place].is_none())
        {
            signature(old.0, instance)
                .into_iter()
                .for_each(|found| alike.entry(found).or_default().0.push(place));
        }
        for (place, instance) in
            new.1.iter().enumerate().filter(|(place, _)| !taken.contains(place))
        {
            signature(new.0, instance)
                .into_iter()
                .for_each(|found| alike.entry(found).or_default().1.push(place));
        }
        for (olds, news) in alike.into_values() {
            if let ([old], [new]) = (&olds[..], &news[..]) {
                pairs[*old] = Some(*new);
            }
        }
    }
    pairs
}
