//! Builds the graph from a root's modules.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::edges::Edges;
use super::module_nodes::{Awaited, Call, END_OF_ROOT, ModuleNodes, OUTPUTS, Role, START};
use super::nodes::{CallPath, Graph};
use crate::workspace::{Declaration, Module, ModuleId, Root, Target, Tree};

/// Calls past this many are taken as modules that tffix cannot see.
const MOST_NODES: usize = 2_000_000;

struct Builder<'a> {
    /// Nothing where calls are not followed.
    within: Option<(&'a Tree, &'a Root)>,
    graph: Graph,
    waits_for: Vec<(usize, usize)>,
    reads: Vec<(usize, usize)>,
    /// Of the calls that lead to the module at hand.
    names: Vec<&'a str>,
    lineage: Vec<ModuleId>,
}

impl Graph {
    pub fn of(tree: &Tree, root: &Root) -> Self {
        Self::from_top(tree.module(root.module), Some((tree, root)))
    }

    pub fn is_cut_short(&self) -> bool {
        self.size() >= MOST_NODES
    }

    pub(super) fn of_module(module: &Module) -> Self {
        Self::from_top(module, None)
    }

    fn from_top<'a>(module: &'a Module, within: Option<(&'a Tree, &'a Root)>) -> Self {
        let (graph, waits_for, reads, names, lineage) = Default::default();
        let mut builder = Builder { within, graph, waits_for, reads, names, lineage };
        builder.add_module(module, String::new(), END_OF_ROOT);
        let Builder { mut graph, waits_for, reads, .. } = builder;
        graph.waits_for = Edges::new(graph.size(), waits_for.iter().copied());
        graph.readers =
            Edges::new(graph.size(), reads.iter().map(|&(reader, read)| (read, reader)));
        graph
    }
}

/// A module whose nodes have their places in the graph.
struct Placed {
    nodes: Arc<ModuleNodes>,
    first: usize,
}

impl Placed {
    fn place(&self, address: &str) -> Option<usize> {
        Some(self.first + self.nodes.places.get(address)?)
    }
}

/// The modules that a module's calls lead to, by the calls' nodes in it.
type Followed<'a> = FxHashMap<usize, (&'a Module, Placed)>;

impl<'a> Builder<'a> {
    fn add_module(&mut self, module: &'a Module, prefix: String, end: usize) -> Placed {
        let (nodes, first) = (ModuleNodes::of(module), self.graph.size());
        self.graph.add(
            module.id,
            CallPath { prefix: prefix.clone(), nodes: Arc::clone(&nodes), first, end },
        );
        self.lineage.push(module.id);
        let mut followed = Followed::default();
        for &node in &nodes.managed {
            let call = nodes.calls.get(&node).map(|call| &module.declarations()[call.index]);
            self.names.extend(call.map(Declaration::name));
            match call.and_then(|_| self.called_by(module)) {
                Some(called) => {
                    let prefix = format!("{prefix}{}.", nodes.addresses[node]);
                    followed.insert(node, (called, self.add_module(called, prefix, first + node)));
                }
                None => self.graph.managed.push(first + node),
            }
            self.names.truncate(self.lineage.len() - 1);
        }
        self.lineage.pop();

        for &node in &nodes.inner {
            self.add_read(first + node, first + START);
            self.waits_for.push((end, first + node));
        }
        let outputs = nodes.outputs.iter().chain([&START]);
        self.reads.extend(outputs.map(|node| (first + OUTPUTS, first + node)));
        for (node, awaited) in &nodes.references {
            self.add_reference(first + node, awaited, first, &followed);
        }
        for (&node, call) in &nodes.calls {
            self.add_call(node, call, first, &followed);
            if let Some((called, _)) = followed.get(&node) {
                self.check_inputs(&module.declarations()[call.index], called);
            }
        }
        Placed { nodes, first }
    }

    /// What the last of `names` leads to from `caller`, if tffix can see it.
    fn called_by(&self, caller: &Module) -> Option<&'a Module> {
        let (tree, root) = self.within.filter(|_| !self.graph.is_cut_short())?;
        match tree.target(root, caller.id, &self.names) {
            Target::Module(id) if !self.lineage.contains(&id) => Some(tree.module(id)),
            _ => None,
        }
    }

    fn add_call(&mut self, node: usize, call: &Call, first: usize, followed: &Followed<'_>) {
        let called = followed.get(&node).map(|(_, called)| called);
        called.into_iter().for_each(|called| self.add_read(called.first + START, first + START));
        for (role, definition) in &call.parts {
            let defined = match (called, role) {
                (None, _) => Some(first + node),
                (Some(called), Role::Start) => Some(called.first + START),
                (Some(called), Role::Input(variable)) => called.place(variable),
                (Some(_), Role::None) => None,
            };
            let Some(defined) = defined else { continue };
            self.graph.code[defined].add(definition.code);
            definition
                .awaited
                .iter()
                .for_each(|it| self.add_reference(defined, it, first, followed));
        }
    }

    fn check_inputs(&mut self, call: &Declaration, called: &Module) {
        for name in call.inputs().map(|input| input.name()) {
            if called.declaration("variable", &[name]).is_none() {
                self.graph.mistakes.insert(format!("`{}` takes no `{name}`", call.address()));
            }
        }
        for variable in called.declarations_of("variable") {
            if variable.argument("default").is_none() && call.argument(variable.name()).is_none() {
                self.graph.mistakes.insert(format!("a call would lack `{}`", variable.name()));
            }
        }
    }

    fn add_reference(
        &mut self,
        node: usize,
        awaited: &Awaited,
        first: usize,
        followed: &Followed<'_>,
    ) {
        let whole = first + awaited.node;
        let (waited_for, read) = match (followed.get(&awaited.node), &awaited.output) {
            (None, _) => (whole, whole),
            (Some((_, called)), None) => (whole, called.first + OUTPUTS),
            (Some((_, called)), Some(output)) => match called.place(output) {
                Some(output) => (output, output),
                None => return,
            },
        };
        self.waits_for.push((node, waited_for));
        self.reads.extend(awaited.is_value.then_some((node, read)));
    }

    fn add_read(&mut self, node: usize, read: usize) {
        self.waits_for.push((node, read));
        self.reads.push((node, read));
    }
}
