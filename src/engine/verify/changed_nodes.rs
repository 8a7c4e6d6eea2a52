//! The nodes of a root that an edit, or another input, may change.

use std::sync::Arc;

use crate::eval::Scope;
use crate::semantic::{Edges, Graph};
use crate::workspace::Declaration;

/// A root's graph before an edit and after.
pub struct Versions {
    pub graphs: [Graph; 2],
    /// For each node of each, the one that has its address in the other.
    pub counterparts: [Vec<Option<usize>>; 2],
}

/// A node changes if it does in either version, and a call does with any node inside it.
pub struct ChangedNodes {
    versions: Arc<Versions>,
    changes: [Vec<bool>; 2],
}

impl Versions {
    pub fn new(before: Graph, after: Graph) -> Arc<Self> {
        let counterparts = [before.counterparts(&after), after.counterparts(&before)];
        Arc::new(Self { graphs: [before, after], counterparts })
    }

    /// The nodes of one version that are not in the other, or for which `differs` holds with that.
    pub fn differing(&self, version: usize, differs: impl Fn(usize, usize) -> bool) -> Vec<usize> {
        let nodes = self.counterparts[version].iter().enumerate();
        nodes
            .filter(|(node, same)| same.is_none_or(|same| differs(*node, same)))
            .map(|(node, _)| node)
            .collect()
    }
}

impl ChangedNodes {
    /// The `first` of each version, and all that `spread` leads to from there.
    pub fn of(
        versions: &Arc<Versions>,
        first: impl Fn(usize) -> Vec<usize>,
        spread: fn(&Graph) -> Option<&Edges>,
    ) -> Self {
        let mut changes = [0, 1].map(|it| reached(&versions.graphs[it], first(it), spread));
        for (node, same) in versions.counterparts[0].iter().enumerate() {
            if let Some(same) = *same {
                changes[0][node] |= changes[1][same];
                changes[1][same] = changes[0][node];
            }
        }
        Self { versions: Arc::clone(versions), changes }
    }

    /// Nothing for an address that neither version has.
    pub fn at(&self, address: &str) -> Option<bool> {
        self.in_each().find_map(|(graph, changes)| Some(changes[graph.place(address)?]))
    }

    pub fn include(&self, address: &str) -> bool {
        self.at(address) == Some(true)
    }

    /// Those of its module, in order, less some that do not change.
    pub fn declarations_in<'p>(&self, scope: Scope<'p>) -> Vec<&'p Declaration> {
        let (prefix, module) = (scope.static_prefix(), scope.module());
        match self.in_each().find_map(|(graph, it)| graph.marked_declarations(&prefix, module, it))
        {
            Some(indexes) if !self.versions.graphs[0].is_cut_short() => {
                indexes.into_iter().map(|index| &module.declarations()[index]).collect()
            }
            _ => module.declarations().iter().collect(),
        }
    }

    fn in_each(&self) -> impl Iterator<Item = (&Graph, &Vec<bool>)> {
        self.versions.graphs.iter().zip(&self.changes)
    }
}

fn reached(
    graph: &Graph,
    mut waiting: Vec<usize>,
    spread: fn(&Graph) -> Option<&Edges>,
) -> Vec<bool> {
    let (mut changes, mut calls) = (vec![false; graph.size()], Vec::new());
    while let Some(node) = waiting.pop() {
        if !std::mem::replace(&mut changes[node], true) {
            spread(graph).into_iter().for_each(|edges| waiting.extend(edges.from(node)));
            calls.extend(graph.call_around(node).filter(|call| calls.last() != Some(call)));
        }
    }
    while let Some(call) = calls.pop() {
        if !std::mem::replace(&mut changes[call], true) {
            calls.extend(graph.call_around(call));
        }
    }
    changes
}
