//! The nodes of one module and what they refer to, read once for all its calls and all roots.

use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap};
use smol_str::SmolStr;

use crate::eval::{Reference, Referent, references_of, step_name};
use crate::semantic::mentions_in;
use crate::syntax::{Block, SourceFile};
use crate::workspace::{
    Argument, Declaration, Module, is_meta_argument_of_call, name_of_provider, providers_of,
};

pub const START: usize = 0;
pub const OUTPUTS: usize = 1;
/// A called module ends at the node of its call instead.
pub const END_OF_ROOT: usize = 2;

#[derive(Default)]
pub struct ModuleNodes {
    pub addresses: Vec<SmolStr>,
    pub places: FxHashMap<SmolStr, usize>,
    pub code: Vec<CodeHash>,
    /// The index of the declaration that each node is, or is a local of.
    pub declared_by: Vec<Option<usize>>,
    /// The declarations that have no such node, like `provider` blocks.
    pub other_declarations: Vec<usize>,
    /// What each node refers to, but for the arguments of calls.
    pub references: Vec<(usize, Awaited)>,
    /// Those that come after the module's start and before its end.
    pub inner: Vec<usize>,
    pub outputs: Vec<usize>,
    /// The nodes of resources and calls, in source order.
    pub managed: Vec<usize>,
    pub calls: FxHashMap<usize, Call>,
    /// Each is a block, and a `provider` block that it uses.
    pub provider_edges: Vec<(usize, usize)>,
    /// What `terraform validate` would reject.
    pub mistakes: Vec<String>,
}

/// Of the code that defines a node.
#[derive(Clone, Copy, Default)]
pub struct CodeHash {
    pub whole: u64,
    /// Of the part that its value is made from, which leaves `depends_on` out.
    pub value: u64,
}

pub struct Awaited {
    pub node: usize,
    /// Of a call, where the reference depends on no more than that.
    pub output: Option<SmolStr>,
    pub is_value: bool,
}

pub struct Call {
    /// That of its declaration.
    pub index: usize,
    pub parts: Vec<(Role, Definition)>,
}

/// What a part of a call does to the module, where tffix can see that.
pub enum Role {
    /// All of the module comes after it.
    Start,
    /// The address of the variable that it sets.
    Input(SmolStr),
    None,
}

#[derive(Default)]
pub struct Definition {
    pub code: CodeHash,
    pub awaited: Vec<Awaited>,
}

impl CodeHash {
    pub fn add(&mut self, more: CodeHash) {
        self.whole = FxBuildHasher.hash_one((self.whole, more.whole));
        if more.value != 0 {
            self.value = FxBuildHasher.hash_one((self.value, more.value));
        }
    }
}

impl ModuleNodes {
    pub fn of(module: &Module) -> Arc<Self> {
        module.studied(|| Reader::new(module).read())
    }

    fn node(&mut self, address: impl Into<SmolStr>) -> usize {
        *self.places.entry(address.into()).or_insert_with_key(|address| {
            self.addresses.push(address.clone());
            self.code.push(CodeHash::default());
            self.declared_by.push(None);
            self.addresses.len() - 1
        })
    }
}

struct Reader<'a> {
    module: &'a Module,
    nodes: ModuleNodes,
    /// By the index of the declaration.
    blocks: Vec<Option<usize>>,
    locals: FxHashMap<&'a str, usize>,
    /// The one that is being read.
    definition: Definition,
}

impl<'a> Reader<'a> {
    fn new(module: &'a Module) -> Self {
        let (mut nodes, mut locals) = (ModuleNodes::default(), FxHashMap::default());
        nodes.places.reserve(module.declarations().len());
        ["", "output", "root"].into_iter().for_each(|address| _ = nodes.node(address));
        let mut address = String::new();
        let mut declare = |block: &'a Declaration| match block.kind() {
            "locals" => {
                for local in block.arguments() {
                    let node = nodes.node(["local.", local.name()].concat());
                    locals.insert(local.name(), node);
                    nodes.declared_by[node] = Some(block.index);
                    nodes.inner.push(node);
                }
                None
            }
            "variable" | "resource" | "module" | "data" | "ephemeral" | "output" => {
                address.clear();
                block.write_address(&mut address);
                let node = nodes.node(&address);
                nodes.inner.push(node);
                nodes.other_declarations.extend(nodes.declared_by[node].replace(block.index));
                Some(node)
            }
            _ => {
                nodes.other_declarations.push(block.index);
                None
            }
        };
        let blocks = module.declarations().iter().map(&mut declare).collect();
        Self { module, nodes, blocks, locals, definition: Definition::default() }
    }

    fn read(mut self) -> ModuleNodes {
        for block in self.module.declarations() {
            match (block.kind(), self.blocks[block.index]) {
                ("locals", _) => block.arguments().into_iter().for_each(|local| {
                    let references = Reference::all_in(self.module, local.value());
                    self.add(local.file.slice(local.value().span), &references, true);
                    self.define(self.locals[local.name()]);
                }),
                ("check" | "import", _) => {
                    self.add_leaf(block.address(), &outer_references(self.module, block));
                }
                ("variable", Some(node)) => {
                    self.add(block.file.slice(block.block().span), &[], true);
                    self.define(node);
                    self.add_validations(block);
                }
                ("module", Some(node)) => self.add_call(node, block),
                (kind, Some(node)) => {
                    block.arguments().into_iter().for_each(|argument| self.add_argument(argument));
                    block.nested_blocks().into_iter().for_each(|nested| self.add_nested(nested));
                    self.define(node);
                    self.nodes.outputs.extend((kind == "output").then_some(node));
                    self.nodes.managed.extend((kind == "resource").then_some(node));
                }
                (_, None) => {}
            }
        }
        self.add_providers();
        self.nodes
    }

    fn add_call(&mut self, node: usize, block: &Declaration) {
        let mut parts = Vec::new();
        for argument in block.enabled().into_iter().chain(block.arguments()) {
            self.add_argument(argument);
            let is_enabled = parts.is_empty() && block.enabled().is_some();
            let role = match argument.name() {
                _ if is_enabled => Role::Start,
                "count" | "for_each" | "depends_on" => Role::Start,
                name if is_meta_argument_of_call(name) => Role::None,
                name => Role::Input(["var.", name].concat().into()),
            };
            parts.push((role, std::mem::take(&mut self.definition)));
        }
        block.nested_blocks().into_iter().for_each(|nested| self.add_nested(nested));
        parts.push((Role::None, std::mem::take(&mut self.definition)));
        if self.nodes.calls.insert(node, Call { index: block.index, parts }).is_none() {
            self.nodes.managed.push(node);
        }
    }

    fn add_argument(&mut self, argument: Argument<'_>) {
        let (is_value, references) = match argument.name() {
            "depends_on" => (false, Reference::dependencies(self.module, argument.value())),
            "provider" | "providers" => (true, Vec::new()),
            _ => (true, Reference::all_in(self.module, argument.value())),
        };
        let code = (argument.name(), argument.file.slice(argument.value().span));
        self.add(code, &references, is_value);
    }

    fn add_nested(&mut self, (file, nested): (&Arc<SourceFile>, &Block)) {
        let mentions = mentions_in(file, nested).into_iter();
        let references =
            Vec::from_iter(mentions.filter_map(|it| Reference::parse(self.module, it.expr)));
        self.add(file.slice(nested.span), &references, true);
    }

    /// A node that nothing waits for. Its references are checked all the same.
    fn add_leaf(&mut self, address: String, references: &[Reference<'_>]) -> usize {
        let node = self.nodes.node(address);
        self.add("", references, true);
        self.define(node);
        node
    }

    fn add_validations(&mut self, variable: &Declaration) {
        let mut references = Vec::new();
        for (_, validation) in variable.nested_blocks() {
            let mut add = |value| references.extend(Reference::all_in(self.module, value));
            validation.body.for_each_value(&mut add);
        }
        // What reads only its own variable cannot dangle.
        references.retain(
            |it| !matches!(it.referent, Referent::Variable(name) if name == variable.name()),
        );
        if !references.is_empty() {
            self.add_leaf(format!("{}.validation", variable.address()), &references);
        }
    }

    fn add_providers(&mut self) {
        let mut nodes = FxHashMap::default();
        for provider in self.module.declarations_of("provider") {
            let (name, alias) = name_of_provider(provider);
            let address = format!("provider.{name}.{}", alias.unwrap_or_default());
            nodes.insert(
                (name, alias),
                self.add_leaf(address, &references_of(self.module, provider)),
            );
        }
        for block in self.module.declarations().iter().filter(|_| !nodes.is_empty()) {
            for &provider in providers_of(block).iter().filter_map(|name| nodes.get(name)) {
                let user = self.blocks[block.index];
                self.nodes.provider_edges.extend(user.map(|user| (user, provider)));
            }
        }
    }

    /// Adds to the definition that is being read.
    fn add(&mut self, code: impl std::hash::Hash, references: &[Reference<'_>], is_value: bool) {
        let whole = FxBuildHasher.hash_one(code);
        self.definition.code.add(CodeHash { whole, value: if is_value { whole } else { 0 } });
        for reference in references {
            let (node, output) = match reference.referent {
                Referent::Variable(name) => {
                    let variable = self.module.declaration("variable", &[name]);
                    (variable.and_then(|it| self.blocks[it.index]), None)
                }
                Referent::Local(name) => (self.locals.get(name.as_str()).copied(), None),
                Referent::Block(block) => {
                    let output = reference.sole_output().filter(|_| block.kind() == "module");
                    (self.blocks[block.index], output.map(|it| ["output.", it].concat().into()))
                }
                Referent::Builtin(..) => continue,
                Referent::Undeclared => (None, None),
            };
            match (node, reference.referent.name()) {
                (Some(node), _) => self.definition.awaited.push(Awaited { node, output, is_value }),
                (None, Some(name)) => {
                    self.nodes.mistakes.push(format!("`{name}` would not be declared"))
                }
                (None, None) => {
                    let root = reference.expr.as_reference().map_or("", |(root, _)| root);
                    self.nodes.mistakes.push(format!("a reference to `{root}` would lead nowhere"));
                }
            }
        }
    }

    /// Ends the definition that is being read, as that of `node`.
    fn define(&mut self, node: usize) {
        self.nodes.code[node].add(std::mem::take(&mut self.definition.code));
        self.nodes.references.extend(self.definition.awaited.drain(..).map(|it| (node, it)));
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
