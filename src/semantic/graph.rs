//! Terraform's graph of what waits for what, without instances.

use std::collections::BTreeSet;
use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::eval::{Reference, Referent, references_of};
use crate::workspace::{BlockId, Declaration, Module, ModuleId, Root, Target, Tree};

/// Calls past this many are taken as modules that tffix cannot see.
const MOST_NODES: usize = 2_000_000;
/// The arguments of a module call that are not inputs.
const CALL_SETTINGS: [&str; 6] =
    ["source", "version", "providers", "count", "for_each", "depends_on"];

/// Nodes are named by address: `module.a.local.x`. `module.a.` is a call's start, `module.a` its end.
#[derive(Default)]
pub struct Graph {
    pub places: FxHashMap<Arc<str>, usize>,
    addresses: Vec<Arc<str>>,
    pub waits_for: Vec<Vec<usize>>,
    /// A hash of the code that defines each node.
    pub code: Vec<u64>,
    /// Managed resources, and the modules that tffix cannot see.
    pub managed: Vec<String>,
    /// The nodes of each resource, data source and module call.
    blocks: FxHashMap<BlockId, Vec<usize>>,
    /// What the addresses in each module start with, once for each path of calls to it.
    pub prefixes: FxHashMap<ModuleId, Vec<String>>,
    /// What `terraform validate` would reject.
    pub mistakes: BTreeSet<String>,
}

/// One call of a module, while its nodes are added.
struct Call<'a> {
    tree: &'a Tree,
    root: &'a Root,
    module: &'a Module,
    path: Vec<&'a str>,
    lineage: Vec<ModuleId>,
    prefix: String,
}

impl Graph {
    pub fn of(tree: &Tree, root: &Root) -> Self {
        let mut graph = Self::default();
        let module = tree.module(root.module);
        graph.add_module(&Call {
            tree,
            root,
            module,
            path: Vec::new(),
            lineage: vec![module.id],
            prefix: String::new(),
        });
        graph
    }

    /// `addresses`, and all that they wait for.
    pub fn awaited_by(&self, addresses: impl Iterator<Item = impl AsRef<str>>) -> BTreeSet<&str> {
        let mut seen = FxHashSet::default();
        let mut waiting: Vec<usize> =
            addresses.filter_map(|address| self.places.get(address.as_ref()).copied()).collect();
        while let Some(node) = waiting.pop() {
            if seen.insert(node) {
                waiting.extend(&self.waits_for[node]);
            }
        }
        seen.into_iter().map(|node| &*self.addresses[node]).collect()
    }

    pub fn addresses_of(&self, block: &BlockId) -> impl Iterator<Item = &str> {
        self.blocks.get(block).into_iter().flatten().map(|&node| &*self.addresses[node])
    }

    /// Has all that is in the module of `call` wait for what the call passes as `input`.
    pub fn wait_for_input(&mut self, call: &BlockId, input: &str) {
        for address in self.addresses_of(call).map(str::to_owned).collect::<Vec<_>>() {
            let place = |ending: &str| self.places.get(&*format!("{address}.{ending}")).copied();
            if let (Some(start), Some(variable)) = (place(""), place(&format!("var.{input}"))) {
                let mut awaited = self.waits_for[variable].clone();
                awaited.retain(|&node| node != start);
                self.waits_for[start].append(&mut awaited);
            }
        }
    }

    fn node(&mut self, address: String) -> usize {
        if let Some(&known) = self.places.get(address.as_str()) {
            return known;
        }
        let address: Arc<str> = address.into();
        self.places.insert(Arc::clone(&address), self.addresses.len());
        self.addresses.push(address);
        self.waits_for.push(Vec::new());
        self.code.push(0);
        self.addresses.len() - 1
    }

    fn add_module(&mut self, call: &Call<'_>) {
        let (start, end) = (
            self.node(call.prefix.clone()),
            self.node(call.prefix.trim_end_matches('.').to_owned() + end_mark(call)),
        );
        self.prefixes.entry(call.module.id).or_default().push(call.prefix.clone());
        let add = |graph: &mut Self, address: String, code: &str, references: &[Reference<'_>]| {
            let node = graph.node([call.prefix.as_str(), &address].concat());
            graph.waits_for[node].push(start);
            graph.waits_for[end].push(node);
            graph.define(call, node, code, references);
        };
        for block in call.module.declarations() {
            let code = block.file.slice(block.block().span);
            match block.kind() {
                "locals" => block.arguments().iter().for_each(|local| {
                    add(
                        self,
                        format!("local.{}", local.name()),
                        local.file.slice(local.value().span),
                        &Reference::all_in(call.module, local.value()),
                    );
                }),
                "variable" => add(self, block.address(), code, &[]),
                "module" if self.add_call(call, block, start) => {
                    add(self, block.address(), "", &[])
                }
                "resource" | "module" | "data" | "ephemeral" | "output" => {
                    add(self, block.address(), code, &references_of(call.module, block));
                    if matches!(block.kind(), "resource" | "module") {
                        self.managed.push(format!("{}{}", call.prefix, block.address()));
                    }
                }
                _ => {}
            }
            if matches!(block.kind(), "resource" | "data" | "module") {
                let node = self.node(format!("{}{}", call.prefix, block.address()));
                self.blocks.entry(BlockId::of(call.module, block)).or_default().push(node);
            }
        }
    }

    /// Adds the module that `block` calls, if tffix can see it.
    fn add_call<'a>(
        &mut self,
        caller: &Call<'a>,
        block: &'a Declaration,
        callers_start: usize,
    ) -> bool {
        let Some(called) = caller.enter(block).filter(|_| self.waits_for.len() < MOST_NODES) else {
            return false;
        };
        let start = self.node(called.prefix.clone());
        self.waits_for[start].push(callers_start);
        for argument in block.arguments() {
            let node = match argument.name() {
                "count" | "for_each" | "depends_on" => start,
                name if CALL_SETTINGS.contains(&name) => continue,
                name => {
                    if called.module.declaration("variable", &[name]).is_none() {
                        self.mistakes.insert(format!("`{}` takes no `{name}`", block.address()));
                    }
                    self.node(format!("{}var.{name}", called.prefix))
                }
            };
            let references = match argument.name() {
                "depends_on" => Reference::dependencies(caller.module, argument.value()),
                _ => Reference::all_in(caller.module, argument.value()),
            };
            self.define(caller, node, argument.file.slice(argument.attribute.span), &references);
        }
        for variable in called.module.declarations_of("variable") {
            if variable.argument("default").is_none() && block.argument(variable.name()).is_none() {
                self.mistakes.insert(format!("a call would lack `{}`", variable.name()));
            }
        }
        self.add_module(&called);
        true
    }

    fn define(&mut self, call: &Call<'_>, node: usize, code: &str, references: &[Reference<'_>]) {
        self.code[node] = FxBuildHasher.hash_one((self.code[node], code));
        for reference in references {
            let address = match reference.referent {
                Referent::Variable(name)
                    if call.module.declaration("variable", &[name]).is_some() =>
                {
                    ["var.", name].concat()
                }
                Referent::Local(name) if call.module.local(name).is_some() => {
                    ["local.", name].concat()
                }
                Referent::Block(block) => {
                    match reference.sole_output().filter(|_| call.target(block).is_some()) {
                        Some(output) => format!("{}.output.{output}", block.address()),
                        None => block.address(),
                    }
                }
                Referent::Builtin(..) => continue,
                Referent::Variable(name) | Referent::Local(name) => {
                    self.mistakes.insert(format!("`{name}` would not be declared"));
                    continue;
                }
                Referent::Undeclared => {
                    let root = reference.expr.as_reference().map_or("", |(root, _)| root);
                    self.mistakes.insert(format!("a reference to `{root}` would lead nowhere"));
                    continue;
                }
            };
            let awaited = self.node([call.prefix.as_str(), &address].concat());
            self.waits_for[node].push(awaited);
        }
    }
}

/// The root has no address to tell its end from its start by.
fn end_mark(call: &Call<'_>) -> &'static str {
    if call.prefix.is_empty() { "root" } else { "" }
}

impl<'a> Call<'a> {
    fn target(&self, block: &Declaration) -> Option<ModuleId> {
        let path: Vec<&str> = self.path.iter().copied().chain([block.name()]).collect();
        match (block.kind() == "module")
            .then(|| self.tree.target(self.root, self.module.id, &path))?
        {
            Target::Module(id) if !self.lineage.contains(&id) => Some(id),
            _ => None,
        }
    }

    fn enter(&self, block: &'a Declaration) -> Option<Self> {
        let id = self.target(block)?;
        Some(Self {
            module: self.tree.module(id),
            path: self.path.iter().copied().chain([block.name()]).collect(),
            lineage: self.lineage.iter().copied().chain([id]).collect(),
            prefix: format!("{}{}.", self.prefix, block.address()),
            ..*self
        })
    }
}
