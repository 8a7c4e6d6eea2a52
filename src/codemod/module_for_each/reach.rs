//! Which calls of a module wait for which, through anything in between.
//!
//! A `for_each` waits for all of its map, and every output waits for the `for_each`. So a path from
//! any output of a merged call to any of their inputs would be a cycle.

use rustc_hash::{FxHashMap, FxHashSet};

use super::likeness::code;
use crate::eval::{Reference, Referent, references_of};
use crate::syntax::ExprKind;
use crate::workspace::{Declaration, Module};

/// For some calls, by index, the calls upstream of them.
pub struct Reach(FxHashMap<usize, FxHashSet<usize>>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Step<'a> {
    Block(usize),
    Local(&'a str),
}

impl Reach {
    pub fn of<'a>(module: &'a Module, calls: impl Iterator<Item = &'a Declaration>) -> Self {
        let providers: Vec<_> = module.declarations_of("provider").collect();
        let mut edges: FxHashMap<Step<'a>, Vec<Step<'a>>> = FxHashMap::default();
        let upstream = |call: &Declaration| {
            let (mut waiting, mut seen) = (vec![Step::Block(call.index)], FxHashSet::default());
            while let Some(step) = waiting.pop() {
                let next = edges.entry(step).or_insert_with(|| awaited(module, &providers, step));
                waiting.extend(next.iter().filter(|next| seen.insert(**next)));
            }
            let calls = seen.into_iter().filter_map(|step| match step {
                Step::Block(index) if module.declarations()[index].kind() == "module" => {
                    Some(index)
                }
                _ => None,
            });
            (call.index, calls.collect())
        };
        Self(calls.map(upstream).collect())
    }

    pub fn leads(&self, from: &Declaration, to: &Declaration) -> bool {
        self.0.get(&from.index).is_some_and(|upstream| upstream.contains(&to.index))
    }

    pub fn why_related(&self, left: &Declaration, right: &Declaration) -> Option<String> {
        let (from, to) =
            [(left, right), (right, left)].into_iter().find(|(from, to)| self.leads(from, to))?;
        Some(format!(
            "`{}` refers to `{}`, directly or through others, and one call cannot refer to itself.",
            from.address(),
            to.address()
        ))
    }

    /// What waits for one of `group` will wait for them all, and for all that they wait for.
    pub fn merge(&mut self, group: &[usize]) {
        let mut joint: FxHashSet<usize> =
            group.iter().filter_map(|it| self.0.get(it)).flatten().copied().collect();
        joint.extend(group);
        for upstream in self.0.values_mut().filter(|it| group.iter().any(|call| it.contains(call)))
        {
            upstream.extend(&joint);
        }
    }
}

fn awaited<'a>(module: &'a Module, providers: &[&Declaration], step: Step<'a>) -> Vec<Step<'a>> {
    let (references, used) = match step {
        Step::Local(name) => (
            module.local(name).map(|it| Reference::all_in(module, it.value())).unwrap_or_default(),
            Vec::new(),
        ),
        Step::Block(index) => {
            let block = &module.declarations()[index];
            (references_of(module, block), providers_of(block))
        }
    };
    let referents = references.into_iter().filter_map(|reference| match reference.referent {
        Referent::Block(block) => Some(Step::Block(block.index)),
        Referent::Local(name) => Some(Step::Local(name)),
        _ => None,
    });
    let is_used = |provider: &&&Declaration| {
        let alias = provider.argument("alias").and_then(|alias| alias.value().as_str());
        used.iter().any(|used| used.split('.').eq(std::iter::once(provider.name()).chain(alias)))
    };
    referents.chain(providers.iter().filter(is_used).map(|it| Step::Block(it.index))).collect()
}

/// The provider configurations that a block names, or that its type implies.
fn providers_of(block: &Declaration) -> Vec<&str> {
    if let Some(passed) = block.argument("providers")
        && let ExprKind::Object(items) = &passed.value().kind
    {
        return items.iter().map(|item| passed.file.slice(item.value.span)).collect();
    }
    let implied = || match &*block.block().labels {
        [ty, _] => ty.split('_').next(),
        _ => None,
    };
    block.argument("provider").map(code).or_else(implied).into_iter().collect()
}
