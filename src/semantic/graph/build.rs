//! Builds the graph from a root's modules.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::nodes::Graph;
use crate::eval::{Reference, Referent, references_of, step_name};
use crate::workspace::{
    Argument, BlockId, Declaration, Module, ModuleId, Root, Target, Tree, is_meta_argument_of_call,
    name_of_provider, providers_of,
};

/// Calls past this many are taken as modules that tffix cannot see.
const MOST_NODES: usize = 2_000_000;

/// One call of a module, while its nodes are added.
struct Call<'a> {
    /// Nothing where calls are not followed.
    within: Option<(&'a Tree, &'a Root)>,
    module: &'a Module,
    path: Vec<&'a str>,
    lineage: Vec<ModuleId>,
    prefix: String,
}

impl Graph {
    pub fn of(tree: &Tree, root: &Root) -> Self {
        Self::from_top(tree.module(root.module), Some((tree, root)))
    }

    pub fn is_cut_short(&self) -> bool {
        self.waits_for.len() >= MOST_NODES
    }

    pub(super) fn of_module(module: &Module) -> Self {
        Self::from_top(module, None)
    }

    fn from_top(module: &Module, within: Option<(&Tree, &Root)>) -> Self {
        let (mut graph, lineage) = (Self::default(), vec![module.id]);
        graph.add_module(&Call {
            within,
            module,
            path: Vec::new(),
            lineage,
            prefix: String::new(),
        });
        graph
    }

    fn add_module(&mut self, call: &Call<'_>) {
        let (start, end) = (
            self.node(call.prefix.clone()),
            self.node(call.prefix.trim_end_matches('.').to_owned() + end_mark(call)),
        );
        self.prefixes.entry(call.module.id).or_default().push(call.prefix.clone());
        let outputs = self.node(format!("{}output", call.prefix));
        self.reads[outputs].push(start);
        let add = |graph: &mut Self, address: String| {
            let node = graph.node([call.prefix.as_str(), &address].concat());
            graph.waits_for[node].push(start);
            graph.reads[node].push(start);
            graph.waits_for[end].push(node);
            node
        };
        for block in call.module.declarations() {
            match block.kind() {
                "locals" => block.arguments().into_iter().for_each(|local| {
                    let node = add(self, ["local.", local.name()].concat());
                    let references = Reference::all_in(call.module, local.value());
                    self.define(
                        call,
                        node,
                        local.file.slice(local.value().span),
                        &references,
                        true,
                    );
                }),
                "variable" => {
                    let node = add(self, block.address());
                    self.define(call, node, block.file.slice(block.block().span), &[], true);
                    self.add_validations(call, block);
                }
                "check" | "import" => {
                    self.add_leaf(call, &block.address(), &outer_references(call.module, block));
                }
                "module" if self.add_call(call, block, start) => drop(add(self, block.address())),
                "resource" | "module" | "data" | "ephemeral" | "output" => {
                    let node = add(self, block.address());
                    self.add_block(call, node, block);
                    self.reads[outputs].extend((block.kind() == "output").then_some(node));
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
        self.add_providers(call);
    }

    fn add_block(&mut self, call: &Call<'_>, node: usize, block: &Declaration) {
        block.arguments().into_iter().for_each(|argument| self.add_argument(call, node, argument));
        for (file, nested) in block.nested_blocks() {
            let mut references = Vec::new();
            nested
                .body
                .for_each_value(&mut |it| references.extend(Reference::all_in(call.module, it)));
            self.define(call, node, file.slice(nested.span), &references, true);
        }
    }

    fn add_argument(&mut self, call: &Call<'_>, node: usize, argument: Argument<'_>) {
        let (is_value, references) = match argument.name() {
            "depends_on" => (false, Reference::dependencies(call.module, argument.value())),
            "provider" | "providers" => (true, Vec::new()),
            _ => (true, Reference::all_in(call.module, argument.value())),
        };
        self.define(call, node, argument.name(), &[], is_value);
        self.define(call, node, argument.file.slice(argument.value().span), &references, is_value);
    }

    /// A node that nothing waits for. Its references are checked all the same.
    fn add_leaf(&mut self, call: &Call<'_>, address: &str, references: &[Reference<'_>]) -> usize {
        let node = self.node([call.prefix.as_str(), address].concat());
        self.define(call, node, "", references, true);
        node
    }

    fn add_validations(&mut self, call: &Call<'_>, variable: &Declaration) {
        let mut references = Vec::new();
        for (_, validation) in variable.nested_blocks() {
            let mut add = |value| references.extend(Reference::all_in(call.module, value));
            validation.body.for_each_value(&mut add);
        }
        // What reads only its own variable cannot dangle.
        references.retain(
            |it| !matches!(it.referent, Referent::Variable(name) if name == variable.name()),
        );
        if !references.is_empty() {
            self.add_leaf(call, &format!("{}.validation", variable.address()), &references);
        }
    }

    fn add_providers(&mut self, call: &Call<'_>) {
        let mut nodes = FxHashMap::default();
        for provider in call.module.declarations_of("provider") {
            let (name, alias) = name_of_provider(provider);
            let address = format!("provider.{name}.{}", alias.unwrap_or_default());
            let node = self.add_leaf(call, &address, &references_of(call.module, provider));
            nodes.insert((name, alias), node);
        }
        if nodes.is_empty() {
            return;
        }
        for block in call.module.declarations() {
            for &provider in providers_of(block).iter().filter_map(|name| nodes.get(name)) {
                let user = self.place(&[call.prefix.as_str(), &block.address()].concat());
                self.provider_edges.extend(user.map(|user| (user, provider)));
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
        let Some(called) = caller.enter(block).filter(|_| !self.is_cut_short()) else {
            return false;
        };
        let start = self.node(called.prefix.clone());
        self.waits_for[start].push(callers_start);
        self.reads[start].push(callers_start);
        block.enabled().into_iter().for_each(|enabled| self.add_argument(caller, start, enabled));
        for argument in block.arguments() {
            let node = match argument.name() {
                "count" | "for_each" | "depends_on" => start,
                name if is_meta_argument_of_call(name) => continue,
                name => {
                    if called.module.declaration("variable", &[name]).is_none() {
                        self.mistakes.insert(format!("`{}` takes no `{name}`", block.address()));
                    }
                    self.node(format!("{}var.{name}", called.prefix))
                }
            };
            self.add_argument(caller, node, argument);
        }
        for variable in called.module.declarations_of("variable") {
            if variable.argument("default").is_none() && block.argument(variable.name()).is_none() {
                self.mistakes.insert(format!("a call would lack `{}`", variable.name()));
            }
        }
        self.add_module(&called);
        true
    }

    fn define(
        &mut self,
        call: &Call<'_>,
        node: usize,
        code: &str,
        references: &[Reference<'_>],
        is_value: bool,
    ) {
        let code = FxBuildHasher.hash_one(code);
        self.code[node] = FxBuildHasher.hash_one((self.code[node], code));
        if is_value {
            self.value_code[node] = FxBuildHasher.hash_one((self.value_code[node], code));
        }
        for reference in references {
            let mut is_whole_module = false;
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
                    let is_followed = call.target(block).is_some();
                    match reference.sole_output().filter(|_| is_followed) {
                        Some(output) => format!("{}.output.{output}", block.address()),
                        None => {
                            is_whole_module = is_followed;
                            block.address()
                        }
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
            if is_value {
                let outputs = || [call.prefix.as_str(), &address, ".output"].concat();
                let read = if is_whole_module { self.node(outputs()) } else { awaited };
                self.reads[node].push(read);
            }
        }
    }
}

/// Those of `block`, but for the data source that a `check` declares for itself.
fn outer_references<'a>(module: &'a Module, block: &'a Declaration) -> Vec<Reference<'a>> {
    let is_own = |reference: &Reference<'_>| match reference.expr.as_reference() {
        Some(("data", steps)) => block
            .block()
            .body
            .blocks_of("data")
            .any(|data| steps.iter().take(2).filter_map(step_name).eq(&data.labels)),
        _ => false,
    };
    references_of(module, block).into_iter().filter(|reference| !is_own(reference)).collect()
}

/// The root has no address to tell its end from its start by.
fn end_mark(call: &Call<'_>) -> &'static str {
    if call.prefix.is_empty() { "root" } else { "" }
}

impl<'a> Call<'a> {
    fn target(&self, block: &Declaration) -> Option<ModuleId> {
        let (tree, root) = self.within.filter(|_| block.kind() == "module")?;
        let path: Vec<&str> = self.path.iter().copied().chain([block.name()]).collect();
        match tree.target(root, self.module.id, &path) {
            Target::Module(id) if !self.lineage.contains(&id) => Some(id),
            _ => None,
        }
    }

    fn enter(&self, block: &'a Declaration) -> Option<Self> {
        let id = self.target(block)?;
        Some(Self {
            module: self.within?.0.module(id),
            path: self.path.iter().copied().chain([block.name()]).collect(),
            lineage: self.lineage.iter().copied().chain([id]).collect(),
            prefix: format!("{}{}.", self.prefix, block.address()),
            ..*self
        })
    }
}
