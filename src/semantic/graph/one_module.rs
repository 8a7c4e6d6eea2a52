//! The [`Graph`] of one module, asked about its own blocks. A call in it is one node.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::module_nodes::ModuleNodes;
use super::nodes::{Graph, NodeSet};
use crate::eval::{Reference, Referent, Scope};
use crate::workspace::{Declaration, Module};

pub struct ModuleGraph {
    graph: Graph,
    /// For a node, the locals that read it.
    read_by: FxHashMap<usize, Vec<usize>>,
    /// For a node, the providers that it uses.
    providers: FxHashMap<usize, Vec<usize>>,
    /// The index of each module call, by its node.
    calls: FxHashMap<usize, usize>,
}

/// Some blocks, and the locals that are made from them.
pub struct Dependencies<'g>(NodeSet<'g>);

impl ModuleGraph {
    pub fn of(module: &Module) -> Self {
        let graph = Graph::of_module(module);
        let (mut read_by, mut providers) =
            <(FxHashMap<_, Vec<_>>, FxHashMap<_, Vec<_>>)>::default();
        let locals = module.declarations_of("locals").flat_map(Declaration::arguments);
        for local in locals.filter_map(|local| graph.place(&format!("local.{}", local.name()))) {
            graph.waits_for.from(local).for_each(|it| read_by.entry(it).or_default().push(local));
        }
        for &(user, provider) in &ModuleNodes::of(module).provider_edges {
            providers.entry(user).or_default().push(provider);
        }
        let calls = module.declarations_of("module");
        let calls = calls.filter_map(|it| Some((graph.place(&it.address())?, it.index))).collect();
        Self { graph, read_by, providers, calls }
    }

    /// Built once for all the blocks of `scope`.
    pub fn at(scope: Scope<'_>) -> Rc<Self> {
        scope.studied(|| Self::of(scope.module()))
    }

    /// The indexes of the calls that `block` waits for, through anything, providers included.
    pub fn calls_awaited_by(&self, block: &Declaration) -> FxHashSet<usize> {
        let upstream = self.awaited_by([block.address()]);
        upstream.nodes.iter().filter_map(|node| self.calls.get(node).copied()).collect()
    }

    /// All that one of `addresses` waits for, in the same way.
    pub fn awaited_by(&self, addresses: impl IntoIterator<Item = String>) -> NodeSet<'_> {
        let next = |node: usize| {
            let providers = self.providers.get(&node).into_iter().flatten();
            self.graph.waits_for.from(node).chain(providers.copied())
        };
        let first = addresses.into_iter().filter_map(|it| self.graph.place(&it)).flat_map(next);
        self.graph.reached(first, next)
    }

    pub fn with_locals<'a>(
        &self,
        blocks: impl IntoIterator<Item = &'a Declaration>,
    ) -> Dependencies<'_> {
        let first = blocks.into_iter().filter_map(|block| self.graph.place(&block.address()));
        let next = |node: usize| self.read_by.get(&node).into_iter().flatten().copied();
        Dependencies(self.graph.reached(first, next))
    }
}

impl Dependencies<'_> {
    pub fn include_any(&self, references: &[Reference<'_>]) -> bool {
        references.iter().any(|reference| {
            let address = match reference.referent {
                Referent::Variable(name) => format!("var.{name}"),
                Referent::Local(name) => format!("local.{name}"),
                Referent::Block(block) => block.address(),
                Referent::Builtin(..) | Referent::Undeclared => return false,
            };
            self.0.contains(&address)
        })
    }
}
