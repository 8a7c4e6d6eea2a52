//! What an edit affects in the dependency graph, and whether it has cost any ordering.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Edit;
use super::changed_nodes::ChangedNodes;
use crate::rewrite::Transfer;
use crate::semantic::Graph;
use crate::workspace::{BlockId, ModuleId, Root};

pub struct Impact {
    before: Closure,
    after: Closure,
    /// The address that each managed resource of `before` has afterwards.
    successors: Vec<String>,
    edited: ChangedNodes,
    values: ChangedNodes,
    downstream: ChangedNodes,
}

impl Impact {
    /// The edges that candidates declare dropped are put back, so that only other losses show.
    pub fn of(edit: &Edit<'_>, root: &Root) -> Self {
        let (before, mut after) = (Graph::of(edit.before, root), Graph::of(edit.after, root));
        edit.effects
            .dropped_edges
            .iter()
            .for_each(|edge| after.wait_for_input(&edge.call, edge.input));
        let mut renamed = Vec::new();
        for rename in &edit.effects.renames {
            let prefixes = before.prefixes.get(&rename.from.module).into_iter().flatten();
            renamed.extend(
                prefixes.map(|it| {
                    (format!("{it}{}", rename.from.address), format!("{it}{}", rename.to))
                }),
            );
        }
        for Transfer { call, from, to } in &edit.effects.transfers {
            let calls = before.addresses_of(call);
            renamed.extend(calls.map(|call| (format!("{call}.{from}"), format!("{call}.{to}"))));
        }
        // An inner call is renamed while its address still has the old names of the outer ones.
        renamed.sort_by_key(|(from, _)| std::cmp::Reverse(from.len()));
        let successor = |address: &String| {
            renamed.iter().fold(address.clone(), |address, (from, to)| {
                match crate::eval::covers(from, &address) {
                    true => format!("{to}{}", &address[from.len()..]),
                    false => address,
                }
            })
        };
        let (managed, successors): (_, Vec<_>) =
            (before.managed.clone(), before.managed.iter().map(successor).collect());
        let graphs = [&before, &after];
        Self {
            edited: ChangedNodes::between(graphs, |it| &it.value_code, |_, own| own),
            values: ChangedNodes::between(
                graphs,
                |it| &it.value_code,
                |it, own| it.reading(own.into_iter()),
            ),
            downstream: ChangedNodes::between(
                graphs,
                |it| &it.code,
                |it, own| it.following(own.into_iter()),
            ),
            before: Closure::of(before, &managed),
            after: Closure::of(after, &successors),
            successors,
        }
    }

    /// Whether the edit touches the node at `address`, or anything upstream of it.
    pub fn includes(&self, address: &str) -> bool {
        self.downstream.include(address) || self.before.graph.place(address).is_none()
    }

    /// Whether the edit touches the code that the value at `address` is made from or, for a module
    /// call, that of anything inside. What a block waits for makes no value once it is applied.
    pub fn changes_value(&self, address: &str) -> bool {
        self.values.include(address) || self.before.graph.place(address).is_none()
    }

    /// The values whose own code the edit touches. Nothing where the graph is not whole.
    pub fn edited(&self) -> Option<&ChangedNodes> {
        (!self.before.graph.is_cut_short()).then_some(&self.edited)
    }

    /// `variables` of the top module, and all that is made from them before the edit.
    pub fn made_from<'a>(&self, variables: impl Iterator<Item = &'a str>) -> ChangedNodes {
        ChangedNodes::made_from(&self.before.graph, variables)
    }

    pub fn has_module(&self, module: ModuleId) -> bool {
        self.before.graph.prefixes.contains_key(&module)
    }

    /// Those that `block` has before the edit, without keys.
    pub fn addresses_of(&self, block: &BlockId) -> impl Iterator<Item = &str> {
        self.before.graph.addresses_of(block)
    }

    /// `addresses`, and all that they wait for before the edit.
    pub fn awaited_by<'a>(&self, addresses: impl Iterator<Item = &'a str>) -> BTreeSet<&str> {
        self.before.graph.awaited_by(addresses)
    }

    /// The number of nodes.
    pub fn size(&self) -> usize {
        self.before.visits.len()
    }

    /// Checks that the graph has gained no mistake and no cycle.
    pub fn check(&self) -> Result<(), String> {
        let (before, after) = (&self.before, &self.after);
        if let Some(mistake) = after.graph.mistakes.difference(&before.graph.mistakes).next() {
            return Err(mistake.clone());
        }
        if after.has_cycle && !before.has_cycle {
            return Err("it would make a dependency cycle".to_owned());
        }
        Ok(())
    }

    /// Which resources no longer wait for which, as a clause. Nothing if no ordering is lost.
    pub fn lost_ordering(&self) -> Option<String> {
        let (before, after) = (&self.before, &self.after);
        let (mut resources, mut awaited) = (Vec::new(), BTreeSet::new());
        for (resource, successor) in
            before.graph.managed.iter().zip(&self.successors).filter(|_| !before.has_cycle)
        {
            let (Some(was), Some(is)) = (before.upstream(resource), after.upstream(successor))
            else {
                continue;
            };
            let kept = |word: &usize| {
                is.resources
                    .binary_search_by_key(word, |(word, _)| *word)
                    .map_or(0, |at| is.resources[at].1)
            };
            let lost = was.resources.iter().map(|(word, bits)| (word, bits & !kept(word)));
            let mut lost = lost.filter(|(_, bits)| *bits != 0).peekable();
            resources.extend(lost.peek().map(|_| resource));
            for (word, bits) in lost {
                let places = (0..64).filter(|bit| bits >> bit & 1 == 1);
                awaited.extend(places.map(|bit| &before.graph.managed[word * 64 + bit]));
            }
        }
        let [resources, awaited] = [resources, Vec::from_iter(awaited)].map(|it| some_of(&it));
        (!resources.is_empty()).then(|| format!("{resources} would no longer wait for {awaited}"))
    }
}

fn some_of(addresses: &[&String]) -> String {
    const NAMED: usize = 4;
    let named = Vec::from_iter(addresses.iter().take(NAMED).map(|it| format!("`{it}`"))).join(", ");
    match addresses.len().saturating_sub(NAMED) {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}

/// What is upstream of each node.
struct Closure {
    graph: Graph,
    /// A merged call stands for several.
    bits_of: FxHashMap<usize, Vec<usize>>,
    visits: Vec<Visit>,
    has_cycle: bool,
}

#[derive(Clone)]
enum Visit {
    Unvisited,
    Open,
    Done(Arc<Upstream>),
}

/// A node and all that it waits for.
struct Upstream {
    /// A sparse bit set: the number and the bits of each word that has any, in order.
    resources: Vec<(usize, u64)>,
}

impl Closure {
    fn of(graph: Graph, resources: &[String]) -> Self {
        let mut bits_of = FxHashMap::<usize, Vec<usize>>::default();
        for (bit, address) in resources.iter().enumerate() {
            graph
                .places
                .get(address.as_str())
                .into_iter()
                .for_each(|&node| bits_of.entry(node).or_default().push(bit));
        }
        let visits = vec![Visit::Unvisited; graph.waits_for.len()];
        let mut closure = Self { graph, bits_of, visits, has_cycle: false };
        (0..closure.visits.len()).for_each(|node| drop(closure.visit(node)));
        closure
    }

    fn upstream(&self, address: &str) -> Option<&Upstream> {
        match &self.visits[*self.graph.places.get(address)?] {
            Visit::Done(upstream) => Some(upstream),
            _ => None,
        }
    }

    fn visit(&mut self, node: usize) -> Option<Arc<Upstream>> {
        match &self.visits[node] {
            Visit::Done(upstream) => return Some(Arc::clone(upstream)),
            Visit::Open => {
                self.has_cycle = true;
                return None;
            }
            Visit::Unvisited => self.visits[node] = Visit::Open,
        }
        let mut resources = Vec::from_iter(
            self.bits_of.get(&node).into_iter().flatten().map(|bit| (bit / 64, 1 << (bit % 64))),
        );
        for position in 0..self.graph.waits_for[node].len() {
            let Some(upstream) = self.visit(self.graph.waits_for[node][position]) else { continue };
            resources.extend(&upstream.resources);
        }
        resources.sort_unstable();
        resources.dedup_by(|later, first| {
            first.1 |= if later.0 == first.0 { later.1 } else { 0 };
            later.0 == first.0
        });
        let upstream = Arc::new(Upstream { resources });
        self.visits[node] = Visit::Done(Arc::clone(&upstream));
        Some(upstream)
    }
}
