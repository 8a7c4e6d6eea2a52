//! The nodes of a root that an edit, or another input, may change.

use std::sync::Arc;

use crate::semantic::{Edges, Graph};

/// For each version of the graph, whether each node changes. A call does with any node inside it.
#[derive(Default)]
pub struct ChangedNodes(Vec<(Arc<Graph>, Vec<bool>)>);

impl ChangedNodes {
    /// Adds `nodes`, and all that `spread` leads to from there.
    pub fn with(mut self, graph: &Arc<Graph>, nodes: &[usize], spread: Option<&Edges>) -> Self {
        let (mut changes, mut waiting) = (vec![false; graph.size()], nodes.to_vec());
        let mut calls = Vec::new();
        while let Some(node) = waiting.pop() {
            if !std::mem::replace(&mut changes[node], true) {
                spread.into_iter().for_each(|edges| waiting.extend(edges.from(node)));
                calls.extend(graph.call_around(node).filter(|call| calls.last() != Some(call)));
            }
        }
        while let Some(call) = calls.pop() {
            if !std::mem::replace(&mut changes[call], true) {
                calls.extend(graph.call_around(call));
            }
        }
        self.0.push((Arc::clone(graph), changes));
        self
    }

    pub fn include(&self, address: &str) -> bool {
        self.0.iter().any(|(graph, changes)| graph.place(address).is_some_and(|node| changes[node]))
    }
}
