//! The nodes of a root that an edit, or another input, may change.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::semantic::Graph;

/// By address, with the module calls that each is in.
#[derive(Default)]
pub struct ChangedNodes(FxHashSet<Arc<str>>);

impl ChangedNodes {
    /// Those whose `code` differs between the graphs, and those that `spread` leads to from there.
    pub fn between<Nodes: IntoIterator<Item = usize>>(
        graphs: [&Graph; 2],
        code: fn(&Graph) -> &[u64],
        spread: impl Fn(&Graph, Vec<usize>) -> Nodes,
    ) -> Self {
        let mut changed = Self::default();
        for [graph, other] in [graphs, [graphs[1], graphs[0]]] {
            let differs = |&node: &usize| {
                // Most nodes keep their places, which saves looking them up.
                let is_in_place =
                    node < code(other).len() && other.address(node) == graph.address(node);
                let same = if is_in_place { Some(node) } else { other.place(graph.address(node)) };
                same.is_none_or(|same| code(other)[same] != code(graph)[node])
            };
            changed.add(graph, spread(graph, (0..code(graph).len()).filter(differs).collect()));
        }
        changed
    }

    pub fn made_from<'a>(graph: &Graph, variables: impl Iterator<Item = &'a str>) -> Self {
        let variables = variables.filter_map(|it| graph.place(&format!("var.{it}")));
        let mut changed = Self::default();
        changed.add(graph, graph.reading(variables));
        changed
    }

    fn add(&mut self, graph: &Graph, nodes: impl IntoIterator<Item = usize>) {
        for address in nodes.into_iter().map(|node| graph.address(node)) {
            if !self.0.insert(Arc::clone(address)) {
                continue;
            }
            // The name of a call has no dot in it.
            let mut ends = address.match_indices('.').map(|(at, _)| at).skip(1).step_by(2);
            let mut start = 0;
            while let Some(end) = ends.next().filter(|_| address[start..].starts_with("module.")) {
                if !self.0.contains(&address[..end]) {
                    self.0.insert(address[..end].into());
                }
                start = end + 1;
            }
        }
    }

    pub fn include(&self, address: &str) -> bool {
        self.0.contains(address)
    }
}
