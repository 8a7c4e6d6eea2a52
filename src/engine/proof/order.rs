//! Terraform's graph of what waits for what, without instances.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::eval::{Reference, Referent, references_of};
use crate::workspace::{Declaration, Module, ModuleId, Root, Target, Tree};

/// Calls past this many are taken as modules that tffix cannot see.
const MOST_NODES: usize = 2_000_000;
/// The arguments of a module call that are not inputs.
const CALL_SETTINGS: [&str; 6] =
    ["source", "version", "providers", "count", "for_each", "depends_on"];

/// Nodes are named by address: `module.a.local.x`. `module.a.` is a call's start, `module.a` its end.
#[derive(Default)]
pub struct Graph {
    places: FxHashMap<Arc<str>, usize>,
    addresses: Vec<Arc<str>>,
    waits_for: Vec<Vec<usize>>,
    /// Managed resources, and the modules that tffix cannot see.
    managed: Vec<String>,
    /// What `terraform validate` would reject.
    mistakes: BTreeSet<String>,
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

    /// Checks that this graph has gained no mistake and no cycle, and has lost no ordering.
    pub fn check_against(&self, before: &Graph, keeps_order: bool) -> Result<(), String> {
        if let Some(mistake) = self.mistakes.difference(&before.mistakes).next() {
            return Err(mistake.clone());
        }
        let (old, new) = (Closure::of(before, &before.managed), Closure::of(self, &before.managed));
        if new.has_cycle && !old.has_cycle {
            return Err("it would make a dependency cycle".to_owned());
        }
        for resource in before.managed.iter().filter(|_| keeps_order && !old.has_cycle) {
            let (Some(was), Some(is)) = (old.upstream(resource), new.upstream(resource)) else {
                continue;
            };
            let lost = was.iter().zip(is).enumerate().find(|(_, (was, is))| *was & !*is != 0);
            if let Some((word, (was, is))) = lost {
                let awaited = &before.managed[word * 64 + (was & !is).trailing_zeros() as usize];
                return Err(format!("`{resource}` would no longer wait for `{awaited}`"));
            }
        }
        Ok(())
    }

    /// `addresses`, and all that they wait for.
    pub fn awaited_by(
        &self,
        addresses: impl Iterator<Item = String>,
    ) -> impl Iterator<Item = &str> {
        let mut seen = FxHashSet::default();
        let mut waiting: Vec<usize> =
            addresses.filter_map(|address| self.places.get(&*address).copied()).collect();
        while let Some(node) = waiting.pop() {
            if seen.insert(node) {
                waiting.extend(&self.waits_for[node]);
            }
        }
        seen.into_iter().map(|node| &*self.addresses[node])
    }

    fn node(&mut self, address: String) -> usize {
        *self.places.entry(address.into()).or_insert_with_key(|address| {
            self.addresses.push(Arc::clone(address));
            self.waits_for.push(Vec::new());
            self.addresses.len() - 1
        })
    }

    fn add_module(&mut self, call: &Call<'_>) {
        let (start, end) = (
            self.node(call.prefix.clone()),
            self.node(call.prefix.trim_end_matches('.').to_owned() + end_mark(call)),
        );
        let add = |graph: &mut Self, address: String, references: &[Reference<'_>]| {
            let node = graph.node(format!("{}{address}", call.prefix));
            graph.waits_for[node].push(start);
            graph.waits_for[end].push(node);
            graph.add_edges(call, node, references);
        };
        for block in call.module.declarations() {
            match block.kind() {
                "locals" => block.arguments().iter().for_each(|local| {
                    add(
                        self,
                        format!("local.{}", local.name()),
                        &Reference::all_in(call.module, local.value()),
                    );
                }),
                "variable" => add(self, block.address(), &[]),
                "module" if self.add_call(call, block, start) => add(self, block.address(), &[]),
                "resource" | "module" | "data" | "ephemeral" | "output" => {
                    add(self, block.address(), &references_of(call.module, block));
                    if matches!(block.kind(), "resource" | "module") {
                        self.managed.push(format!("{}{}", call.prefix, block.address()));
                    }
                }
                _ => {}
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
            self.add_edges(caller, node, &references);
        }
        for variable in called.module.declarations_of("variable") {
            if variable.argument("default").is_none() && block.argument(variable.name()).is_none() {
                self.mistakes.insert(format!("a call would lack `{}`", variable.name()));
            }
        }
        self.add_module(&called);
        true
    }

    fn add_edges(&mut self, call: &Call<'_>, node: usize, references: &[Reference<'_>]) {
        for reference in references {
            let address = match reference.referent {
                Referent::Variable(name)
                    if call.module.declaration("variable", &[name]).is_some() =>
                {
                    format!("var.{name}")
                }
                Referent::Local(name) if call.module.local(name).is_some() => {
                    format!("local.{name}")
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
            let awaited = self.node(format!("{}{address}", call.prefix));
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

/// For each node, the resources that it is or waits for, as bits.
struct Closure<'a> {
    graph: &'a Graph,
    bit_of: FxHashMap<usize, usize>,
    words: usize,
    visits: Vec<Visit>,
    has_cycle: bool,
}

#[derive(Clone)]
enum Visit {
    Unseen,
    Open,
    Done(Rc<[u64]>),
}

impl<'a> Closure<'a> {
    fn of(graph: &'a Graph, resources: &[String]) -> Self {
        let bit_of = resources
            .iter()
            .enumerate()
            .filter_map(|(bit, address)| Some((*graph.places.get(address.as_str())?, bit)))
            .collect();
        let visits = vec![Visit::Unseen; graph.waits_for.len()];
        let mut closure =
            Self { graph, bit_of, words: resources.len().div_ceil(64), visits, has_cycle: false };
        (0..graph.waits_for.len()).for_each(|node| drop(closure.visit(node)));
        closure
    }

    fn upstream(&self, address: &str) -> Option<&[u64]> {
        match &self.visits[*self.graph.places.get(address)?] {
            Visit::Done(bits) => Some(bits),
            _ => None,
        }
    }

    fn visit(&mut self, node: usize) -> Option<Rc<[u64]>> {
        match &self.visits[node] {
            Visit::Done(bits) => return Some(Rc::clone(bits)),
            Visit::Open => {
                self.has_cycle = true;
                return None;
            }
            Visit::Unseen => self.visits[node] = Visit::Open,
        }
        let mut bits = vec![0; self.words];
        if let Some(bit) = self.bit_of.get(&node) {
            bits[bit / 64] |= 1 << (bit % 64);
        }
        for &awaited in &self.graph.waits_for[node] {
            let upstream = self.visit(awaited);
            bits.iter_mut()
                .zip(upstream.iter().flat_map(|upstream| upstream.iter()))
                .for_each(|(own, more)| *own |= more);
        }
        let bits: Rc<[u64]> = bits.into();
        self.visits[node] = Visit::Done(Rc::clone(&bits));
        Some(bits)
    }
}
