//! What an edit affects in the dependency graph, and whether it has cost any ordering.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Edit;
use super::changed_nodes::ChangedNodes;
use super::closure::Closure;
use crate::rewrite::Transfer;
use crate::semantic::{CodeHash, Edges, Graph, NodeSet};
use crate::workspace::{BlockId, ModuleId, Root};

pub struct Impact {
    before: Closure,
    after: Closure,
    /// The node that each managed resource of `before` has afterwards.
    successors: Vec<Option<usize>>,
    edited: ChangedNodes,
    values: ChangedNodes,
    downstream: ChangedNodes,
}

impl Impact {
    /// The edges that candidates declare dropped are put back, so that only other losses show.
    pub fn of(edit: &Edit<'_>, root: &Root) -> Self {
        let (before, mut after) = (Graph::of(edit.before, root), Graph::of(edit.after, root));
        after.wait_for_inputs(edit.effects.dropped_edges.iter().map(|it| (&it.call, it.input)));
        let (before, after) = (Arc::new(before), Arc::new(after));
        let mut renamed = Vec::new();
        for rename in &edit.effects.renames {
            let prefixes = before.prefixes(rename.from.module);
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
        let counterparts = [before.counterparts(&after), after.counterparts(&before)];
        let successor = |&node: &usize| {
            if renamed.is_empty() {
                return counterparts[0][node];
            }
            after.place(&renamed.iter().fold(before.address(node), |address, (from, to)| {
                match crate::eval::covers(from, &address) {
                    true => format!("{to}{}", &address[from.len()..]),
                    false => address,
                }
            }))
        };
        let successors = Vec::from_iter(before.managed.iter().map(successor));
        let changed = |code: fn(&CodeHash) -> u64, spread: fn(&Graph) -> Option<&Edges>| {
            let versions = [(&before, &after), (&after, &before)].into_iter().zip(&counterparts);
            versions.fold(ChangedNodes::default(), |changed, ((graph, other), same)| {
                let differs = |&node: &usize| {
                    same[node].is_none_or(|same| code(&other.code[same]) != code(&graph.code[node]))
                };
                changed.with(
                    graph,
                    &Vec::from_iter((0..graph.size()).filter(differs)),
                    spread(graph),
                )
            })
        };
        Self {
            edited: changed(|it| it.value, |_| None),
            values: changed(|it| it.value, |graph| Some(graph.readers())),
            downstream: changed(|it| it.whole, |graph| Some(graph.waiters())),
            before: Closure::of(&before, before.managed.iter().copied().map(Some)),
            after: Closure::of(&after, successors.iter().copied()),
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

    /// `variables` of the top module, and all that is made from them before the edit or after.
    pub fn made_from(&self, variables: &[&str]) -> ChangedNodes {
        [&self.before.graph, &self.after.graph].into_iter().fold(
            ChangedNodes::default(),
            |all, graph| {
                let variables = variables.iter().filter_map(|it| graph.place(&format!("var.{it}")));
                all.with(graph, &Vec::from_iter(variables), Some(graph.readers()))
            },
        )
    }

    pub fn has_module(&self, module: ModuleId) -> bool {
        self.before.graph.prefixes(module).next().is_some()
    }

    /// Those that `block` has before the edit, without keys.
    pub fn addresses_of(&self, block: &BlockId) -> impl Iterator<Item = String> {
        self.before.graph.addresses_of(block)
    }

    /// `addresses`, and all that they wait for before the edit.
    pub fn awaited_by(&self, addresses: impl Iterator<Item = String>) -> NodeSet<'_> {
        self.before.graph.awaited_by(addresses)
    }

    /// The number of nodes.
    pub fn size(&self) -> usize {
        self.before.graph.size()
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
        for (&resource, successor) in
            before.graph.managed.iter().zip(&self.successors).filter(|_| !before.has_cycle)
        {
            let (Some(was), Some(is)) =
                (before.upstream(resource), successor.and_then(|it| after.upstream(it)))
            else {
                continue;
            };
            let kept = |word: &usize| {
                is.binary_search_by_key(word, |(word, _)| *word).map_or(0, |at| is[at].1)
            };
            let lost = was.iter().map(|(word, bits)| (word, bits & !kept(word)));
            let mut lost = lost.filter(|(_, bits)| *bits != 0).peekable();
            resources.extend(lost.peek().map(|_| before.graph.address(resource)));
            for (word, bits) in lost {
                let places = (0..64).filter(|bit| bits >> bit & 1 == 1);
                awaited.extend(places.map(|bit| before.graph.managed[word * 64 + bit]));
            }
        }
        let awaited = BTreeSet::from_iter(awaited.into_iter().map(|it| before.graph.address(it)));
        let [resources, awaited] = [resources, Vec::from_iter(awaited)].map(|it| some_of(&it));
        (!resources.is_empty()).then(|| format!("{resources} would no longer wait for {awaited}"))
    }
}

fn some_of(addresses: &[String]) -> String {
    const NAMED: usize = 4;
    let named = Vec::from_iter(addresses.iter().take(NAMED).map(|it| format!("`{it}`"))).join(", ");
    match addresses.len().saturating_sub(NAMED) {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}
