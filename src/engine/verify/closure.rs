//! The managed resources that each node of a graph waits for, directly or not.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::semantic::Graph;

/// Of a sparse bit set: the number of a word that has any bits, and those.
type Word = (usize, u64);

pub struct Closure {
    /// A node that waits for itself.
    pub in_cycle: Option<usize>,
    /// A merged call stands for several.
    bits_of: FxHashMap<usize, Vec<usize>>,
    visits: Vec<Visit>,
    /// The sets, one after another. Each is in order.
    words: Vec<Word>,
}

#[derive(Clone)]
enum Visit {
    Unvisited,
    Open,
    Done(Range<usize>),
}

impl Closure {
    /// Each of `resources` gets the bit of its position.
    pub fn of(graph: &Graph, resources: impl Iterator<Item = Option<usize>>) -> Self {
        let mut bits_of = FxHashMap::<usize, Vec<usize>>::default();
        for (bit, node) in resources.enumerate() {
            node.into_iter().for_each(|node| bits_of.entry(node).or_default().push(bit));
        }
        let (visits, words) = (vec![Visit::Unvisited; graph.size()], Vec::new());
        let mut closure = Self { in_cycle: None, bits_of, visits, words };
        (0..graph.size()).for_each(|node| closure.visit(graph, node));
        closure
    }

    /// With `node` itself.
    pub fn upstream(&self, node: usize) -> Option<&[Word]> {
        Some(&self.words[self.range(node)?])
    }

    fn range(&self, node: usize) -> Option<Range<usize>> {
        if let Visit::Done(range) = &self.visits[node] { Some(range.clone()) } else { None }
    }

    fn visit(&mut self, graph: &Graph, node: usize) {
        match self.visits[node] {
            Visit::Done(_) => return,
            Visit::Open => return self.in_cycle = Some(node),
            Visit::Unvisited => self.visits[node] = Visit::Open,
        }
        graph.waits_for.from(node).for_each(|awaited| self.visit(graph, awaited));
        let bits = self.bits_of.get(&node).into_iter().flatten();
        let mut union = Vec::from_iter(bits.map(|bit| (bit / 64, 1 << (bit % 64))));
        let sets =
            graph.waits_for.from(node).filter_map(|it| self.range(it)).filter(|it| !it.is_empty());
        let largest = sets.clone().max_by_key(Range::len).unwrap_or_default();
        sets.filter(|set| *set != largest).for_each(|set| union.extend(&self.words[set]));
        // Most nodes only hand on what another waits for.
        if union.is_empty() {
            return self.visits[node] = Visit::Done(largest);
        }
        union.extend(&self.words[largest]);
        union.sort_unstable();
        union.dedup_by(|later, first| {
            first.1 |= if later.0 == first.0 { later.1 } else { 0 };
            later.0 == first.0
        });
        self.visits[node] = Visit::Done(self.words.len()..self.words.len() + union.len());
        self.words.append(&mut union);
    }
}
