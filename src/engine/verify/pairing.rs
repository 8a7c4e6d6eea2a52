//! Finds the successor of each instance of a block whose keys change.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::eval::expression::{Bindings, evaluate};
use crate::eval::value::{Type, Value};
use crate::eval::{Instance, Scope};
use crate::rewrite::KeyList;
use crate::workspace::{BlockId, Declaration, InstanceKey};

/// A block in a module instance.
#[derive(Clone, Copy)]
pub struct ScopedBlock<'p> {
    pub scope: Scope<'p>,
    pub block: &'p Declaration,
}

impl ScopedBlock<'_> {
    pub fn id(self) -> BlockId {
        BlockId::of(self.scope.module(), self.block)
    }

    pub fn fingerprint(self, instance: &Instance) -> Option<u64> {
        self.scope.fingerprint(self.block, instance)
    }
}

/// For each old instance, the position of its successor.
pub type Pairs = Vec<Option<usize>>;
type Signature<'a> = &'a dyn Fn(ScopedBlock<'_>, &Instance) -> Option<u64>;
type Instances<'a, 'p> = (ScopedBlock<'p>, &'a [Instance]);

fn positions_by_key(instances: &[Instance]) -> FxHashMap<&InstanceKey, usize> {
    instances.iter().enumerate().map(|(position, instance)| (&instance.key, position)).collect()
}

/// By the list that a proposal says the new keys come from.
pub fn by_list(old: ScopedBlock<'_>, keys: &KeyList, successors: &[Instance]) -> Option<Pairs> {
    let list = evaluate(keys.list.expr()?, &old.scope, &Bindings::default()).ok()?;
    let positions = positions_by_key(successors);
    let position = |element: &Value| {
        let key = match &keys.attribute {
            Some(name) => element.entries()?.get(name)?,
            None => element,
        };
        let key = key.convert(&Type::String, &old.scope.plan.context).ok()?;
        positions.get(&InstanceKey::Name(key.as_str()?.into())).copied()
    };
    Some(list.items().filter(|all| all.len() == successors.len())?.iter().map(position).collect())
}

/// The successor is the one with the same key or, failing that, the only one with the same
/// `each.value`, with the same arguments, or left over. With `any_alike`, it need not be the only one.
pub fn by_contents(old: Instances<'_, '_>, new: Instances<'_, '_>, any_alike: bool) -> Pairs {
    let positions = positions_by_key(new.1);
    let mut pairs: Pairs = old.1.iter().map(|it| positions.get(&it.key).copied()).collect();
    let signatures: [Signature<'_>; 3] = [
        &|_, instance| instance.each_value()?.fingerprint(),
        &|scoped, instance| scoped.fingerprint(instance),
        &|_, _| Some(0),
    ];
    for (rank, signature) in signatures.into_iter().enumerate() {
        let taken: BTreeSet<usize> = pairs.iter().flatten().copied().collect();
        let mut alike: FxHashMap<u64, (Vec<usize>, Vec<usize>)> = FxHashMap::default();
        for (position, instance) in old.1.iter().enumerate().filter(|(at, _)| pairs[*at].is_none())
        {
            if let Some(found) = signature(old.0, instance) {
                alike.entry(found).or_default().0.push(position);
            }
        }
        for (position, instance) in new.1.iter().enumerate().filter(|(at, _)| !taken.contains(at)) {
            if let Some(found) = signature(new.0, instance) {
                alike.entry(found).or_default().1.push(position);
            }
        }
        for (olds, news) in alike.into_values() {
            if olds.len() == news.len() && (olds.len() == 1 || any_alike && rank > 0) {
                olds.into_iter().zip(news).for_each(|(old, new)| pairs[old] = Some(new));
            }
        }
    }
    pairs
}
