//! What an edit affects in the dependency graph, and whether it has cost any ordering.

use std::sync::{Arc, OnceLock};

use super::Edit;
use super::changed_nodes::{ChangedNodes, Versions};
use super::ordering::Ordering;
use crate::rewrite::Transfer;
use crate::semantic::{CodeHash, Graph, NodeSet};
use crate::workspace::{BlockId, ModuleId, Root};

pub struct Impact {
    versions: Arc<Versions>,
    ordering: Ordering,
    edited: ChangedNodes,
    values: ChangedNodes,
    downstream: OnceLock<ChangedNodes>,
    /// The nodes of the old graph that get another value, or no longer wait for something.
    loosened: Vec<usize>,
}

impl Impact {
    /// The edges that candidates declare dropped are put back, so that only other losses show.
    pub fn of(edit: &Edit<'_>, root: &Root) -> Self {
        let (before, mut after) = (Graph::of(edit.before, root), Graph::of(edit.after, root));
        let put_back =
            after.wait_for_inputs(edit.effects.dropped_edges.iter().map(|it| (&it.call, it.input)));
        let versions = Versions::new(before, after);
        let Versions { graphs: [before, after], counterparts } = &*versions;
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
        let edited = |version| differing(&versions, version, |it| it.value);
        let loosened = versions.differing(0, |old, new| {
            let (was, is) = (before.code[old], after.code[new]);
            let is_kept = |awaited: usize| {
                // An entry of `depends_on` defers a read where an argument with the same edge may not.
                let times = after
                    .waits_for
                    .from(new)
                    .filter(|&it| Some(it) == counterparts[0][awaited])
                    .count();
                times >= before.waits_for.from(old).filter(|&it| it == awaited).count()
            };
            was.value != is.value
                || was.whole != is.whole
                    && (put_back.contains(&new) || !before.waits_for.from(old).all(is_kept))
        });
        Self {
            edited: ChangedNodes::of(&versions, edited, |_| None),
            values: ChangedNodes::of(&versions, edited, |graph| Some(graph.readers())),
            downstream: OnceLock::new(),
            ordering: Ordering::of(&versions.graphs, successor),
            loosened,
            versions,
        }
    }

    fn graph(&self) -> &Graph {
        &self.versions.graphs[0]
    }

    /// Whether the edit touches the node at `address`, or anything upstream of it.
    pub fn includes(&self, address: &str) -> bool {
        let edited = |version| differing(&self.versions, version, |it| it.whole);
        let downstream = || ChangedNodes::of(&self.versions, edited, |graph| Some(graph.waiters()));
        self.downstream.get_or_init(downstream).at(address) != Some(false)
    }

    /// Picks the nodes that a plan might get to sooner: those after a changed value or a lost edge.
    pub fn brought_forward(&self) -> impl Fn(&str) -> bool + use<> {
        let first = |version| if version == 0 { self.loosened.clone() } else { Vec::new() };
        let nodes = ChangedNodes::of(&self.versions, first, |graph| Some(graph.waiters()));
        move |address| nodes.at(address) != Some(false)
    }

    /// Whether the edit touches the code that the value at `address` is made from or, for a module
    /// call, that of anything inside. What a block waits for makes no value once it is applied.
    pub fn changes_value(&self, address: &str) -> bool {
        self.values.at(address) != Some(false)
    }

    pub fn values(&self) -> &ChangedNodes {
        &self.values
    }

    /// The values whose own code the edit touches. Nothing where the graph is not whole.
    pub fn edited(&self) -> Option<&ChangedNodes> {
        (!self.graph().is_cut_short()).then_some(&self.edited)
    }

    /// `variables` of the top module, and all that is made from them before the edit or after.
    pub fn made_from(&self, variables: &[&str]) -> ChangedNodes {
        let first = |version: usize| {
            let place = |name| self.versions.graphs[version].place(&format!("var.{name}"));
            variables.iter().filter_map(place).collect()
        };
        ChangedNodes::of(&self.versions, first, |graph| Some(graph.readers()))
    }

    pub fn has_module(&self, module: ModuleId) -> bool {
        self.graph().prefixes(module).next().is_some()
    }

    /// Those that `block` has before the edit, without keys.
    pub fn addresses_of(&self, block: &BlockId) -> impl Iterator<Item = String> {
        self.graph().addresses_of(block)
    }

    /// `addresses`, and all that they wait for before the edit.
    pub fn awaited_by(&self, addresses: impl Iterator<Item = String>) -> NodeSet<'_> {
        self.graph().awaited_by(addresses)
    }

    /// The number of nodes.
    pub fn size(&self) -> usize {
        self.graph().size()
    }

    /// Checks that the graph has gained no mistake and no cycle.
    pub fn check(&self) -> Result<(), String> {
        self.ordering.check(&self.versions.graphs)
    }

    /// Which resources no longer wait for which, as a clause. Nothing if no ordering is lost.
    pub fn lost_ordering(&self) -> Option<String> {
        self.ordering.lost(&self.versions.graphs)
    }
}

fn differing(versions: &Versions, version: usize, code: fn(&CodeHash) -> u64) -> Vec<usize> {
    let (own, other) = (&versions.graphs[version], &versions.graphs[1 - version]);
    versions.differing(version, |node, same| code(&own.code[node]) != code(&other.code[same]))
}
