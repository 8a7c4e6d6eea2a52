//! The nodes and edges, and what waits for what.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::workspace::{BlockId, ModuleId};

/// Nodes are named by address: `module.a.local.x`. `module.a.` is a call's start, `module.a` its end,
/// and `module.a.output` all of its outputs.
#[derive(Default)]
pub struct Graph {
    pub places: FxHashMap<Arc<str>, usize>,
    addresses: Vec<Arc<str>>,
    pub waits_for: Vec<Vec<usize>>,
    /// Each is a block, and a `provider` block of its module that it uses. They are not in
    /// `waits_for`: a module that tffix cannot see is one node, and may both configure a provider
    /// and use it, which would look like a cycle.
    pub(super) provider_edges: Vec<(usize, usize)>,
    /// A hash of the code that defines each node.
    pub code: Vec<u64>,
    /// The part of `waits_for` that a node's value is made from, which leaves `depends_on` out.
    pub reads: Vec<Vec<usize>>,
    /// The same part of `code`.
    pub value_code: Vec<u64>,
    readers: OnceLock<Vec<Vec<usize>>>,
    waiters: OnceLock<Vec<Vec<usize>>>,
    /// Managed resources, and the modules that tffix cannot see.
    pub managed: Vec<String>,
    /// The nodes of each resource, data source and module call.
    pub(super) blocks: FxHashMap<BlockId, Vec<usize>>,
    /// What the addresses in each module start with, once for each path of calls to it.
    pub prefixes: FxHashMap<ModuleId, Vec<String>>,
    /// What `terraform validate` would reject.
    pub mistakes: BTreeSet<String>,
}

impl Graph {
    pub fn place(&self, address: &str) -> Option<usize> {
        self.places.get(address).copied()
    }

    /// `first`, and all that `next` leads to from there.
    pub(super) fn reached<Next: Iterator<Item = usize>>(
        first: impl Iterator<Item = usize>,
        next: impl Fn(usize) -> Next,
    ) -> FxHashSet<usize> {
        let (mut waiting, mut seen) = (Vec::from_iter(first), FxHashSet::default());
        while let Some(node) = waiting.pop() {
            if seen.insert(node) {
                waiting.extend(next(node));
            }
        }
        seen
    }

    /// `addresses`, and all that they wait for.
    pub fn awaited_by(&self, addresses: impl Iterator<Item = impl AsRef<str>>) -> BTreeSet<&str> {
        let first = addresses.filter_map(|address| self.place(address.as_ref()));
        let awaited = Self::reached(first, |node| self.waits_for[node].iter().copied());
        awaited.into_iter().map(|node| &*self.addresses[node]).collect()
    }

    /// All that one of `addresses` waits for, which is itself only in a cycle.
    pub fn awaited_by_others(
        &self,
        addresses: impl Iterator<Item = impl AsRef<str>>,
    ) -> BTreeSet<&str> {
        let places = addresses.filter_map(|address| self.place(address.as_ref()));
        let next = places.flat_map(|node| &self.waits_for[node]);
        self.awaited_by(next.map(|&node| &self.addresses[node]))
    }

    /// `addresses`, and all that wait for them.
    pub fn waiting_for(&self, addresses: impl Iterator<Item = impl AsRef<str>>) -> BTreeSet<&str> {
        let waiting = self.following(addresses.filter_map(|address| self.place(address.as_ref())));
        waiting.into_iter().map(|node| &*self.addresses[node]).collect()
    }

    /// `first`, and all that wait for them.
    pub fn following(&self, first: impl Iterator<Item = usize>) -> FxHashSet<usize> {
        let waiters = self.waiters.get_or_init(|| reversed(&self.waits_for));
        Self::reached(first, |node| waiters[node].iter().copied())
    }

    /// `first`, and all whose values are made from them.
    pub fn reading(&self, first: impl Iterator<Item = usize>) -> FxHashSet<usize> {
        let readers = self.readers.get_or_init(|| reversed(&self.reads));
        Self::reached(first, |node| readers[node].iter().copied())
    }

    pub fn address(&self, node: usize) -> &Arc<str> {
        &self.addresses[node]
    }

    pub fn addresses_of(&self, block: &BlockId) -> impl Iterator<Item = &str> {
        self.blocks.get(block).into_iter().flatten().map(|&node| &*self.addresses[node])
    }

    /// Has all that is in the module of `call` wait for what the call passes as `input`.
    pub fn wait_for_input(&mut self, call: &BlockId, input: &str) {
        for address in self.addresses_of(call).map(str::to_owned).collect::<Vec<_>>() {
            let place = |ending: &str| self.place(&format!("{address}.{ending}"));
            if let (Some(start), Some(variable)) = (place(""), place(&format!("var.{input}"))) {
                let mut awaited = self.waits_for[variable].clone();
                awaited.retain(|&node| node != start);
                self.waits_for[start].append(&mut awaited);
            }
        }
    }

    pub(super) fn node(&mut self, address: String) -> usize {
        if let Some(&known) = self.places.get(address.as_str()) {
            return known;
        }
        let address: Arc<str> = address.into();
        self.places.insert(Arc::clone(&address), self.addresses.len());
        self.addresses.push(address);
        self.waits_for.push(Vec::new());
        self.code.push(0);
        self.reads.push(Vec::new());
        self.value_code.push(0);
        self.addresses.len() - 1
    }
}

fn reversed(edges: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut reversed = vec![Vec::new(); edges.len()];
    for (node, others) in edges.iter().enumerate() {
        others.iter().for_each(|&other| reversed[other].push(node));
    }
    reversed
}
