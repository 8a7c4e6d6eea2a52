//! Evaluates a root as if applied, before and after an edit, and compares every instance.
//!
//! An instance whose key changed is paired with its successor by what it is made from. Its results
//! follow it there, which may in turn pair the instances made from those, so the comparison repeats
//! until it finds no new pair.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::impact::Impact;
use super::moves::has_secret_key;
use super::pairing::{self, ScopedBlock};
use super::{DeployedAt, Edit};
use crate::eval::{Attributes, Instance, Plan, Scope, Stage, World};
use crate::rewrite::{Effects, Transfer};
use crate::workspace::{
    Address, BlockAddress, BlockId, Declaration, Deployment, InstanceKey, Module, Target,
};

const MOST_PASSES: usize = 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Its pairs may become `moved` blocks.
    CurrentInputs,
    /// It only looks for a difference, in a module that may have callers.
    Variation,
}

#[derive(Default)]
pub struct Comparison {
    /// Every instance of the blocks that get other keys.
    pub pairs: Vec<Pair>,
    /// The blocks whose instances tffix cannot tell here.
    pub unverified: Vec<BlockId>,
    /// How many of them it cannot tell in the old code.
    pub unverified_before: usize,
    pub deployed_at: DeployedAt,
}

/// An instance and its successor.
pub struct Pair {
    pub block: BlockId,
    /// Under the new keys of the module calls above it, as a `moved` block has it.
    pub from: Address,
    pub to: Address,
    pub deployed_at: String,
    /// One of its keys was computed from a sensitive value.
    pub secret: bool,
}

impl Comparison {
    /// The pairs that differ in their keys.
    pub fn moves(&self) -> impl Iterator<Item = &Pair> {
        self.pairs.iter().filter(|pair| pair.from != pair.to)
    }
}

/// An error is a clause about the first difference. It names no instance key, which may be secret.
pub fn compare(
    edit: &Edit<'_>,
    deployment: &Deployment,
    world: World,
    impact: &Impact,
    purpose: Purpose,
) -> Result<Comparison, String> {
    compare_with(&Plan::new(edit.before, deployment, world), edit, impact, purpose).map(|it| it.0)
}

/// The same for a plan of the old tree. It also gives that of the new one.
pub fn compare_with(
    before: &Plan,
    edit: &Edit<'_>,
    impact: &Impact,
    purpose: Purpose,
) -> Result<(Comparison, Plan), String> {
    let mut deployed_at = Arc::clone(&before.world.deployed_at);
    for _ in 0..MOST_PASSES {
        let world = World { deployed_at: Arc::clone(&deployed_at), ..before.world.clone() };
        let after = Plan::new(edit.after, &before.deployment, world);
        let (found, learned, difference) = Default::default();
        let mut pass = Pass { edit, impact, purpose, found, learned, difference };
        pass.scopes(before.top(), after.top());
        if pass.learned.is_empty() {
            let found = Comparison { deployed_at, ..pass.found };
            return pass.difference.map_or(Ok((found, after)), Err);
        }
        Arc::make_mut(&mut deployed_at).extend(pass.learned);
    }
    Err("its instances cannot be paired with today's".to_owned())
}

struct Pass<'a> {
    edit: &'a Edit<'a>,
    impact: &'a Impact,
    purpose: Purpose,
    found: Comparison,
    learned: FxHashMap<String, String>,
    difference: Option<String>,
}

impl Pass<'_> {
    /// A pass that has learned a pair is repeated, so its differences do not count.
    fn is_last(&self) -> bool {
        self.learned.is_empty()
    }

    fn differs(&mut self, scoped: ScopedBlock<'_>, how: &str) {
        self.difference.get_or_insert_with(|| {
            format!("`{}` {how}", scoped.scope.static_address(scoped.block))
        });
    }

    fn scopes(&mut self, before: Scope<'_>, after: Scope<'_>) {
        let (old_module, new_module) = (before.module(), after.module());
        let (prefix, impact) = (before.static_prefix(), self.impact);
        let is_changed =
            |block: &Declaration| impact.changes_value(&(prefix.clone() + &block.address()));
        let mut providers = new_module.declarations_of("provider");
        let (effects, blocks) =
            (self.edit.effects, impact.values().declarations_in(before).into_iter());
        for block in blocks.filter(|it| !carries_dropped_edge(effects, old_module, it)) {
            before.plan.context.renew_allowance();
            after.plan.context.renew_allowance();
            let old = ScopedBlock { scope: before, block };
            let rename = self.edit.effects.renames.iter().find(|rename| rename.from == old.id());
            let successor = match (block.kind(), rename) {
                (_, Some(rename)) => rename.to.find_in(new_module),
                ("provider", _) => providers.next(),
                ("import", _) => new_module
                    .declarations_of("import")
                    .find(|other| other.address() == block.address()),
                ("resource" | "data" | "ephemeral" | "module" | "output", _) => {
                    match transfer_partner(effects, before, block) {
                        Some(partner) => partner.find_in(new_module),
                        None => same_named(after, block),
                    }
                }
                _ => continue,
            };
            match successor.map(|block| ScopedBlock { scope: after, block }) {
                Some(_) if !is_changed(block) => {}
                // All that reads a download is in sight, and is compared itself.
                Some(_)
                    if block.kind() == "output" && before.plan.tree.is_read_only(old_module) => {}
                Some(new) if block.kind() == "output" => self.outputs(old, new),
                Some(new) => self.blocks(old, new, rename.map(|rename| &rename.key)),
                None if block.kind() == "data" => {}
                None => self.differs(old, "would be gone"),
            }
        }
        let shows_in_plan = |block: &&Declaration| match block.kind() {
            "output" => after.caller().is_none() && self.purpose == Purpose::CurrentInputs,
            "module" => !self.edit.effects.renames.iter().any(|rename| {
                let id = BlockId::of(new_module, block);
                rename.from.module == id.module && rename.to == id.address
            }),
            kind => kind == "resource",
        };
        let mut shown = impact.values().declarations_in(after).into_iter().filter(shows_in_plan);
        if let Some(block) = shown.find(|block| same_named(before, block).is_none()) {
            self.differs(ScopedBlock { scope: after, block }, "would be new");
        }
    }

    fn outputs(&mut self, old: ScopedBlock<'_>, new: ScopedBlock<'_>) {
        if self.is_last()
            && let Ok(before) = old.scope.output(old.block)
            && !new.scope.output(new.block).is_ok_and(|after| before.same_as(&after))
        {
            self.differs(old, "would change");
        }
    }

    fn blocks(
        &mut self,
        old: ScopedBlock<'_>,
        new: ScopedBlock<'_>,
        renamed_to: Option<&InstanceKey>,
    ) {
        let (before, after) = (old.scope.expansion(old.block), new.scope.expansion(new.block));
        let is_varied = self.purpose == Purpose::Variation;
        let is_lenient = is_varied || matches!(old.scope.plan.world.stage, Stage::Deployed(_));
        // Under other inputs, a placeholder may hide that the old code fails too.
        if after.invalid && !before.invalid && (before.is_exact() || !is_varied) {
            return self.differs(old, "would have an invalid `count` or `for_each`");
        }
        if !before.is_exact() || (is_lenient && !after.is_exact()) {
            self.found.unverified_before += usize::from(!before.is_exact());
            return self.unverified(old);
        }
        let (id, olds, news) = (old.id(), &before.instances[..], &after.instances[..]);
        let rekey = self.edit.rekey(&id);
        let pairs = match renamed_to {
            Some(key) => vec![news.iter().position(|instance| instance.key == *key)],
            None if after.is_exact() && olds.len() == news.len() => rekey
                .and_then(|rekey| pairing::by_list(old, rekey.new_keys.as_ref()?, news))
                .unwrap_or_else(|| pairing::by_contents((old, olds), (new, news), is_varied)),
            None if is_varied && old.block.kind() == "data" => {
                return self.reads((old, olds), (new, news));
            }
            None => return self.differs(old, "would have other instances"),
        };
        let moves = |(instance, position): (&Instance, &Option<usize>)| {
            position.is_some_and(|position| news[position].key != instance.key)
        };
        let is_transferred = id.address != new.id().address;
        let is_rekeyed = renamed_to.is_none()
            && (rekey.is_some() || is_transferred || olds.iter().zip(&pairs).any(moves));
        let children = (old.block.kind() == "module")
            .then(|| (old.scope.children(old.block), new.scope.children(new.block)));
        for (position, (instance, paired)) in olds.iter().zip(pairs).enumerate() {
            let Some(new_position) = paired else {
                self.differs(old, "would have other instances");
                continue;
            };
            let successor = &news[new_position];
            if is_rekeyed {
                self.found.pairs.push(Pair::of((old, instance), (new, successor)));
            }
            if self.learn((old, instance), (new, successor)) {
                continue;
            }
            match children
                .as_ref()
                .and_then(|(old, new)| old.get(position).zip(new.get(new_position)))
            {
                Some((&before, &after)) => self.scopes(before, after),
                None if self.is_last() => self.instances((old, instance), (new, successor)),
                None => {}
            }
        }
    }

    /// Gives `successor` the results of `instance`, and says whether it lacked them.
    fn learn(
        &mut self,
        (old, instance): (ScopedBlock<'_>, &Instance),
        (new, successor): (ScopedBlock<'_>, &Instance),
    ) -> bool {
        let deployed_at = old.scope.deployed_instance_address(old.block, &instance.key);
        let is_news = deployed_at != new.scope.deployed_instance_address(new.block, &successor.key);
        if is_news {
            let address = format!("{}{}", new.scope.address(new.block), successor.key);
            self.learned.insert(address, deployed_at);
        }
        is_news
    }

    /// To read the same thing twice does no harm.
    fn reads(
        &mut self,
        (old, olds): (ScopedBlock<'_>, &[Instance]),
        (new, news): (ScopedBlock<'_>, &[Instance]),
    ) {
        let by_arguments: FxHashMap<_, _> =
            olds.iter().map(|it| (old.fingerprint(it), it)).collect();
        for successor in news {
            match by_arguments.get(&new.fingerprint(successor)) {
                Some(instance) => drop(self.learn((old, instance), (new, successor))),
                None => self.differs(old, "would have other instances"),
            }
        }
    }

    fn instances(
        &mut self,
        (old, instance): (ScopedBlock<'_>, &Instance),
        (new, successor): (ScopedBlock<'_>, &Instance),
    ) {
        let mut before = old.scope.configuration(old.block, instance);
        let mut after = new.scope.configuration(new.block, successor);
        // Of a module that tffix cannot see, only the arguments that a candidate answers for may differ.
        let id = old.id();
        for edge in self.edit.effects.dropped_edges.iter().filter(|edge| edge.call == id) {
            before.remove(edge.input);
            after.remove(edge.input);
        }
        if self.edit.effects.renames.iter().any(|rename| rename.from == id) {
            after.retain(|name, _| before.contains_key(name));
        }
        if let Some(name) = changed_argument(&before, &after) {
            self.differs(old, &format!("would get another `{name}`"));
        }
    }

    /// Notes a block, and all that is inside it, as beyond what this world shows.
    fn unverified(&mut self, scoped: ScopedBlock<'_>) {
        self.found.unverified.push(scoped.id());
        if scoped.block.kind() == "module"
            && matches!(scoped.scope.target(scoped.block), Target::Module(_))
            && let Some(&scope) = scoped.scope.children(scoped.block).first()
        {
            let blocks = scope
                .module()
                .declarations()
                .iter()
                .filter(|block| matches!(block.kind(), "resource" | "module"));
            blocks.for_each(|block| self.unverified(ScopedBlock { scope, block }));
        }
    }
}

impl Pair {
    fn of(
        (old, instance): (ScopedBlock<'_>, &Instance),
        (new, successor): (ScopedBlock<'_>, &Instance),
    ) -> Self {
        Self {
            block: old.id(),
            from: new.scope.instance_address(old.block, &instance.key),
            to: new.scope.instance_address(new.block, &successor.key),
            deployed_at: old.scope.deployed_instance_address(old.block, &instance.key),
            secret: instance.has_secret_key() || has_secret_key(new.scope, successor),
        }
    }
}

/// The first that the two configurations do not have the same value for.
pub fn changed_argument<'a>(before: &'a Attributes, after: &'a Attributes) -> Option<&'a str> {
    let changed =
        before.iter().find(|(name, it)| !after.get(*name).is_some_and(|now| it.same_as(now)));
    let added = || after.keys().find(|name| !before.contains_key(*name));
    Some(changed.map(|(name, _)| name).or_else(added)?)
}

/// Whether `block` is the empty resource by which a published module waits for an input that a
/// candidate declares. It has an instance only once that input is passed.
pub fn carries_dropped_edge(effects: &Effects, module: &Module, block: &Declaration) -> bool {
    let is_named = |input| block.block().labels.iter().eq(["null_resource", input]);
    module.downloaded
        && block.kind() == "resource"
        && effects.dropped_edges.iter().any(|edge| is_named(edge.input))
}

/// The resource that `block` trades its instances with. One of the two has none.
pub fn transfer_partner<'a>(
    effects: &'a Effects,
    scope: Scope<'_>,
    block: &Declaration,
) -> Option<&'a BlockAddress> {
    effects.transfers.iter().find_map(|Transfer { call, from, to }| {
        scope.caller().filter(|it| BlockId::of(it.scope.module(), it.call) == *call)?;
        let own = BlockAddress::of(block);
        [(from, to), (to, from)].into_iter().find(|(one, _)| **one == own).map(|(_, other)| other)
    })
}

pub fn same_named<'p>(scope: Scope<'p>, block: &Declaration) -> Option<&'p Declaration> {
    let labels: Vec<&str> = block.block().labels.iter().map(|label| label.as_str()).collect();
    scope.module().declaration(block.kind(), &labels)
}
