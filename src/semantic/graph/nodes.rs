//! The nodes and edges, and what waits for what.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::edges::Edges;
use super::module_nodes::{CodeHash, ModuleNodes, START};
use crate::workspace::{BlockId, Module, ModuleId};

/// Nodes are named by address: `module.a.local.x`. `module.a.` is a call's start, `module.a` its end,
/// and `module.a.output` all of its outputs.
#[derive(Default)]
pub struct Graph {
    /// In the order of their nodes.
    paths: Vec<CallPath>,
    by_prefix: FxHashMap<String, usize>,
    by_module: FxHashMap<ModuleId, Vec<usize>>,
    /// No block waits for its `provider` block here: a module that tffix cannot see is one node,
    /// and may both configure a provider and use it, which would look like a cycle.
    pub waits_for: Edges,
    waiters: OnceLock<Edges>,
    /// The part of `waiters` whose values are made from a node, which leaves `depends_on` out.
    pub(super) readers: Edges,
    pub code: Vec<CodeHash>,
    /// Managed resources, and the modules that tffix cannot see.
    pub managed: Vec<usize>,
    /// What `terraform validate` would reject.
    pub mistakes: BTreeSet<String>,
}

/// A module, as one path of calls reaches it.
pub(super) struct CallPath {
    /// What the addresses in it start with.
    pub prefix: String,
    pub nodes: Arc<ModuleNodes>,
    /// The place of the first of `nodes` in the graph.
    pub first: usize,
    pub end: usize,
}

/// Some nodes of a graph.
pub struct NodeSet<'g> {
    graph: &'g Graph,
    pub nodes: FxHashSet<usize>,
}

impl NodeSet<'_> {
    pub fn contains(&self, address: &str) -> bool {
        self.graph.place(address).is_some_and(|node| self.nodes.contains(&node))
    }

    /// In no order.
    pub fn addresses(&self) -> impl Iterator<Item = String> {
        self.nodes.iter().map(|&node| self.graph.address(node))
    }
}

impl Graph {
    /// The number of nodes.
    pub fn size(&self) -> usize {
        self.code.len()
    }

    pub fn place(&self, address: &str) -> Option<usize> {
        let mut inner = address;
        while let Some((_, rest)) = inner.strip_prefix("module.").and_then(|it| it.split_once('.'))
        {
            inner = rest;
        }
        let path = match &address[..address.len() - inner.len()] {
            "" => self.paths.first()?,
            prefix => &self.paths[*self.by_prefix.get(prefix)?],
        };
        Some(path.first + path.nodes.places.get(inner)?)
    }

    pub fn address(&self, node: usize) -> String {
        let path = self.path_of(node);
        [&*path.prefix, &path.nodes.addresses[node - path.first]].concat()
    }

    /// The node of the call that `node` is inside.
    pub fn call_around(&self, node: usize) -> Option<usize> {
        Some(self.path_of(node)).filter(|path| path.first > 0).map(|path| path.end)
    }

    fn path_of(&self, node: usize) -> &CallPath {
        &self.paths[self.paths.partition_point(|path| path.first <= node) - 1]
    }

    /// The indexes of the declarations in `module` that have a `marked` node, or none at all. Nothing
    /// unless `prefix` leads to that very version of the module.
    pub fn marked_declarations(
        &self,
        prefix: &str,
        module: &Module,
        marked: &[bool],
    ) -> Option<Vec<usize>> {
        let CallPath { nodes, first, .. } = &self.paths[*self.by_prefix.get(prefix)?];
        Arc::ptr_eq(nodes, &ModuleNodes::of(module)).then(|| {
            let own =
                nodes.declared_by.iter().zip(&marked[*first..]).filter(|(_, marked)| **marked);
            let mut found = Vec::from_iter(own.filter_map(|(index, _)| *index));
            found.extend(&nodes.other_declarations);
            found.sort_unstable();
            found.dedup();
            found
        })
    }

    /// For each node, the one of `other` that has its address.
    pub fn counterparts(&self, other: &Graph) -> Vec<Option<usize>> {
        let mut found = Vec::with_capacity(self.size());
        for CallPath { prefix, nodes, .. } in &self.paths {
            let same = other.by_prefix.get(prefix).map(|&place| &other.paths[place]);
            found.extend(nodes.addresses.iter().enumerate().map(|(node, address)| {
                let same = same?;
                // Most nodes keep their places, which saves looking them up.
                let is_in_place = Arc::ptr_eq(nodes, &same.nodes)
                    || same.nodes.addresses.get(node) == Some(address);
                Some(
                    same.first
                        + if is_in_place { node } else { *same.nodes.places.get(address)? },
                )
            }));
        }
        found
    }

    /// `first`, and all that `next` leads to from there.
    pub(super) fn reached<Next: Iterator<Item = usize>>(
        &self,
        first: impl Iterator<Item = usize>,
        next: impl Fn(usize) -> Next,
    ) -> NodeSet<'_> {
        let (mut waiting, mut nodes) = (Vec::from_iter(first), FxHashSet::default());
        while let Some(node) = waiting.pop() {
            if nodes.insert(node) {
                waiting.extend(next(node));
            }
        }
        NodeSet { graph: self, nodes }
    }

    fn places(
        &self,
        addresses: impl Iterator<Item = impl AsRef<str>>,
    ) -> impl Iterator<Item = usize> {
        addresses.filter_map(|address| self.place(address.as_ref()))
    }

    /// `addresses`, and all that they wait for.
    pub fn awaited_by(&self, addresses: impl Iterator<Item = impl AsRef<str>>) -> NodeSet<'_> {
        self.reached(self.places(addresses), |node| self.waits_for.from(node))
    }

    /// All that one of `addresses` waits for, which is itself only in a cycle.
    pub fn awaited_by_others(
        &self,
        addresses: impl Iterator<Item = impl AsRef<str>>,
    ) -> NodeSet<'_> {
        let next = |node| self.waits_for.from(node);
        self.reached(self.places(addresses).flat_map(next), next)
    }

    /// `addresses`, and all that wait for them.
    pub fn waiting_for(&self, addresses: impl Iterator<Item = impl AsRef<str>>) -> NodeSet<'_> {
        self.reached(self.places(addresses), |node| self.waiters().from(node))
    }

    pub fn waiters(&self) -> &Edges {
        self.waiters.get_or_init(|| self.waits_for.reversed())
    }

    pub fn readers(&self) -> &Edges {
        &self.readers
    }

    /// What the addresses in `module` start with, once for each path of calls to it.
    pub fn prefixes(&self, module: ModuleId) -> impl Iterator<Item = &str> {
        self.by_module.get(&module).into_iter().flatten().map(|&place| &*self.paths[place].prefix)
    }

    pub fn addresses_of(&self, block: &BlockId) -> impl Iterator<Item = String> {
        let addresses =
            self.prefixes(block.module).map(|prefix| format!("{prefix}{}", block.address));
        addresses.filter(|address| self.place(address).is_some())
    }

    /// Has all that is in the module of each call wait for what the call passes as its input.
    /// Gives the starts of those modules.
    pub fn wait_for_inputs<'a>(
        &mut self,
        inputs: impl Iterator<Item = (&'a BlockId, &'a str)>,
    ) -> FxHashSet<usize> {
        let mut more = Vec::new();
        for (call, input) in inputs {
            for address in self.addresses_of(call) {
                let Some(variable) = self.place(&format!("{address}.var.{input}")) else {
                    continue;
                };
                let start = self.path_of(variable).first + START;
                let awaited = self.waits_for.from(variable).filter(|&node| node != start);
                more.extend(awaited.map(|node| (start, node)));
            }
        }
        if !more.is_empty() {
            self.waits_for = self.waits_for.with(&more);
        }
        more.into_iter().map(|(start, _)| start).collect()
    }

    pub(super) fn add(&mut self, module: ModuleId, path: CallPath) {
        self.code.extend(&path.nodes.code);
        self.mistakes.extend(path.nodes.mistakes.iter().cloned());
        self.by_prefix.insert(path.prefix.clone(), self.paths.len());
        self.by_module.entry(module).or_default().push(self.paths.len());
        self.paths.push(path);
    }
}
