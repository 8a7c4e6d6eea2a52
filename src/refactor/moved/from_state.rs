//! The instances that a state holds.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::arguments::{Arguments, Leaf, of_contents};
use super::pass::Pass;
use super::search::{Old, Past};
use crate::engine::{ignores_changes, is_secret_key};
use crate::eval::value::{Cause, Value};
use crate::eval::{Plan, Stage, World, schema_name};
use crate::refactor::instances::{Certainty, Planned};
use crate::refactor::versions::{OldAddresses, Version};
use crate::workspace::{Address, BlockAddress, Presence, State, StateInstance};

/// A shorter result could turn up in another's argument by chance.
const SHORTEST_RESULT: usize = 6;

pub struct Deployed {
    state: Arc<State>,
    olds: Vec<Old>,
}

impl Deployed {
    pub fn new(state: Arc<State>) -> Self {
        let own = state.instances.values().map(|it| &it.address);
        let all = BTreeSet::from_iter(own.flat_map(|it| it.calls().chain([it.clone()])));
        let old = |address: Address| Old {
            certainty: Certainty::Exact,
            has_contents: matches!(address.last(), BlockAddress::Module(_)),
            is_secret: address.0.iter().any(|(_, key)| is_secret_key(key, Some(&state))),
            address,
        };
        Self { olds: all.into_iter().map(old).collect(), state }
    }

    fn instance(&self, old: usize) -> Option<&StateInstance> {
        self.state.instances.get(&self.olds[old].address.to_string())
    }

    fn stored(&self, old: usize) -> Arguments {
        let mut arguments = Arguments::in_any_order();
        let attributes = self.instance(old).into_iter().flat_map(|it| &it.attributes);
        attributes.for_each(|(name, json)| arguments.add(name, &Value::from_json(json)));
        arguments
    }
}

impl Past for Deployed {
    const IS_STATE: bool = true;

    fn instances(&self) -> &[Old] {
        &self.olds
    }

    fn plan(&self, after: &Version, old_addresses: OldAddresses) -> Plan {
        let world = World {
            deployed_at: Arc::new(old_addresses),
            ..World::at(Stage::Deployed(Arc::clone(&self.state)))
        };
        Plan::new(&after.tree, &after.scenario.deployment, world)
    }

    fn describe(&self, pass: &Pass<'_>) -> [Vec<(String, BTreeSet<Leaf>)>; 2] {
        let olds = BTreeMap::from_iter(
            self.olds
                .iter()
                .zip(0..)
                .filter(|it| !it.0.has_contents)
                .map(|(it, place)| (&it.address, place)),
        );
        let old = |&place: &usize| {
            let address = &self.olds[place].address;
            match address.last() {
                BlockAddress::Module(_) => {
                    ("module".to_owned(), of_contents(address, &olds, |&it| self.stored(it).known))
                }
                BlockAddress::Data(ty, _) => (format!("data.{ty}"), self.stored(place).known),
                other => {
                    (other.type_name().unwrap_or_default().to_owned(), self.stored(place).known)
                }
            }
        };
        let news = BTreeMap::from_iter(
            pass.news
                .iter()
                .filter(|it| it.is_on() && it.block.kind() != "module")
                .map(|it| (&it.address, it)),
        );
        let new =
            |it: &Planned<'_>| match of_contents(&it.address, &news, |it| configured(it).known) {
                _ if it.block.kind() != "module" => (schema_name(it.block), configured(it).known),
                leaves if leaves.is_empty() => ("module with nothing in sight".to_owned(), leaves),
                leaves => ("module".to_owned(), leaves),
            };
        [
            pass.gone.iter().map(old).collect(),
            pass.came.iter().map(|&it| new(&pass.news[it])).collect(),
        ]
    }

    fn read_alike(&self, pass: &Pass<'_>) -> Vec<(usize, Address)> {
        let mut found = Vec::new();
        let stayed = pass
            .ends
            .iter()
            .enumerate()
            .filter_map(|(old, (_, new))| Some((old, &pass.news[(*new)?])));
        for (reader, now) in stayed.filter(|(_, it)| it.block.kind() != "module") {
            let stored = std::cell::LazyCell::new(|| self.stored(reader));
            for (leaf, value) in configured(now).unknown {
                let Some(origin) = value.opaque_origin() else { continue };
                let (Some(new), Some((_, attribute))) =
                    (&origin.owner, origin.name.rsplit_once('.'))
                else {
                    continue;
                };
                let was_read = |&old: &usize| {
                    let result =
                        self.instance(old).and_then(|it| it.attributes.get(attribute)?.as_str());
                    result.is_some_and(|it| {
                        it.len() >= SHORTEST_RESULT
                            && stored.beside(&leaf).any(|read| read.text.contains(it))
                    })
                };
                found.extend(
                    pass.gone.iter().copied().filter(was_read).map(|old| (old, (**new).clone())),
                );
            }
        }
        found
    }

    fn difference(&self, old: usize, new: &Planned<'_>) -> Option<(String, Option<&'static str>)> {
        let (stored, configured) = (self.stored(old), configured(new));
        if let Some(leaf) = configured.known.difference(&stored.known).next() {
            return Some((format!("its `{}` is not what the state has", leaf.argument), None));
        } else if let Some((leaf, value)) = configured.unknown.first() {
            let is_input = value.opaque_origin().is_some_and(|it| it.cause == Cause::Input);
            return Some((
                format!("tffix cannot tell its `{}`", leaf.argument),
                is_input.then_some("--var-file FILE"),
            ));
        }
        // A default that a provider has filled in looks the same, so this counts only where nothing else does.
        let schema = new
            .scope
            .plan
            .context
            .host
            .schemas
            .block(&schema_name(new.block))
            .filter(|_| configured.known.is_empty())?;
        let is_set = |leaf: &&Leaf| {
            schema.member(&leaf.argument).is_some_and(|it| it.presence == Presence::Optional)
                && !matches!(&*leaf.text, "" | "0" | "false")
        };
        Some((format!("it has no `{}`", stored.known.iter().find(is_set)?.argument), None))
    }
}

fn configured(it: &Planned<'_>) -> Arguments {
    it.scope.plan.context.renew_allowance();
    let (mut arguments, all) =
        (Arguments::in_any_order(), it.scope.arguments(it.block, &it.instance, None));
    // A state has nothing of a write-only argument.
    let stored =
        all.iter().filter(|(name, _)| !ignores_changes(it.block, name) && !name.ends_with("_wo"));
    stored.for_each(|(name, value)| arguments.add(name, value));
    arguments
}
