//! How far an edit reaches in the graph, and whether it has cost any ordering.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::graph::Graph;

pub struct Reach<'a> {
    before: Closure<'a>,
    after: Closure<'a>,
}

impl<'a> Reach<'a> {
    pub fn between(before: &'a Graph, after: &'a Graph) -> Self {
        Self {
            before: Closure::of(before, &before.managed),
            after: Closure::of(after, &before.managed),
        }
    }

    /// Whether the edit touches the node at `address`, or anything upstream of it.
    pub fn includes(&self, address: &str) -> bool {
        match (self.before.upstream(address), self.after.upstream(address)) {
            (Some(before), Some(after)) if !self.before.has_cycle => before.code != after.code,
            _ => true,
        }
    }

    /// Checks that the graph has gained no mistake and no cycle, and has lost no ordering.
    pub fn check(&self, keeps_order: bool) -> Result<(), String> {
        let (before, after) = (&self.before, &self.after);
        if let Some(mistake) = after.graph.mistakes.difference(&before.graph.mistakes).next() {
            return Err(mistake.clone());
        }
        if after.has_cycle && !before.has_cycle {
            return Err("it would make a dependency cycle".to_owned());
        }
        for resource in before.graph.managed.iter().filter(|_| keeps_order && !before.has_cycle) {
            let (Some(was), Some(is)) = (before.upstream(resource), after.upstream(resource))
            else {
                continue;
            };
            let kept = |word: &usize| {
                is.resources
                    .binary_search_by_key(word, |(word, _)| *word)
                    .map_or(0, |at| is.resources[at].1)
            };
            let mut lost = was.resources.iter().map(|(word, bits)| (word, bits & !kept(word)));
            if let Some((word, bits)) = lost.find(|(_, bits)| *bits != 0) {
                let awaited = &before.graph.managed[word * 64 + bits.trailing_zeros() as usize];
                return Err(format!("`{resource}` would no longer wait for `{awaited}`"));
            }
        }
        Ok(())
    }
}

/// What is upstream of each node.
struct Closure<'a> {
    graph: &'a Graph,
    bit_of: FxHashMap<usize, usize>,
    visits: Vec<Visit>,
    has_cycle: bool,
}

#[derive(Clone)]
enum Visit {
    Unseen,
    Open,
    Done(Rc<Upstream>),
}

/// A node and all that it waits for.
struct Upstream {
    /// A sparse bit set: the number and the bits of each word that has any, in order.
    resources: Vec<(usize, u64)>,
    /// A hash of all their code.
    code: u64,
}

impl<'a> Closure<'a> {
    fn of(graph: &'a Graph, resources: &[String]) -> Self {
        let bit =
            |(bit, address): (usize, &String)| Some((*graph.places.get(address.as_str())?, bit));
        let bit_of = resources.iter().enumerate().filter_map(bit).collect();
        let visits = vec![Visit::Unseen; graph.waits_for.len()];
        let mut closure = Self { graph, bit_of, visits, has_cycle: false };
        (0..graph.waits_for.len()).for_each(|node| drop(closure.visit(node)));
        closure
    }

    fn upstream(&self, address: &str) -> Option<&Upstream> {
        match &self.visits[*self.graph.places.get(address)?] {
            Visit::Done(upstream) => Some(upstream),
            _ => None,
        }
    }

    fn visit(&mut self, node: usize) -> Option<Rc<Upstream>> {
        match &self.visits[node] {
            Visit::Done(upstream) => return Some(Rc::clone(upstream)),
            Visit::Open => {
                self.has_cycle = true;
                return None;
            }
            Visit::Unseen => self.visits[node] = Visit::Open,
        }
        let mut resources =
            Vec::from_iter(self.bit_of.get(&node).map(|bit| (bit / 64, 1 << (bit % 64))));
        let mut code = self.graph.code[node];
        for upstream in self.graph.waits_for[node].iter().filter_map(|&awaited| self.visit(awaited))
        {
            resources.extend(&upstream.resources);
            code = BuildHasherDefault::<DefaultHasher>::new().hash_one((code, upstream.code));
        }
        resources.sort_unstable();
        resources.dedup_by(|later, first| {
            first.1 |= if later.0 == first.0 { later.1 } else { 0 };
            later.0 == first.0
        });
        let upstream = Rc::new(Upstream { resources, code });
        self.visits[node] = Visit::Done(Rc::clone(&upstream));
        Some(upstream)
    }
}
