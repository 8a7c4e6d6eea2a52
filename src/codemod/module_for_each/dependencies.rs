//! Which calls of a module wait for which, through anything in between.
//!
//! A `for_each` waits for all of its map, and every output waits for the `for_each`. So a path from
//! any output of a merged call to any of their inputs would be a cycle.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::eval::Scope;
use crate::semantic::ModuleGraph;
use crate::workspace::Declaration;

/// For some calls, by index, the calls upstream of them.
pub struct CallDependencies(FxHashMap<usize, FxHashSet<usize>>);

impl CallDependencies {
    pub fn of<'a>(scope: Scope<'_>, calls: impl Iterator<Item = &'a Declaration>) -> Self {
        Self(
            calls.map(|call| (call.index, ModuleGraph::at(scope).calls_awaited_by(call))).collect(),
        )
    }

    pub fn waits_for(&self, from: &Declaration, to: &Declaration) -> bool {
        self.0.get(&from.index).is_some_and(|upstream| upstream.contains(&to.index))
    }

    pub fn why_related(&self, left: &Declaration, right: &Declaration) -> Option<String> {
        let (from, to) = [(left, right), (right, left)]
            .into_iter()
            .find(|(from, to)| self.waits_for(from, to))?;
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
