//! What the start of a reference names.

use smol_str::SmolStr;

use crate::syntax::{Expr, ExprKind, Span, Step, StepKind};
use crate::workspace::{Declaration, Module};

#[derive(Clone, Copy)]
pub enum Referent<'a> {
    Variable(&'a SmolStr),
    Local(&'a SmolStr),
    /// A resource, a data source, an ephemeral resource or a module call.
    Block(&'a Declaration),
    /// `path.module`, `terraform.workspace`, `each.key`, `count.index`, `self.id`.
    Builtin(&'a str, &'a str),
    Undeclared,
}

impl<'a> Referent<'a> {
    /// That of what the module declares.
    pub fn name(self) -> Option<&'a str> {
        match self {
            Self::Variable(name) | Self::Local(name) => Some(name),
            Self::Block(block) => Some(block.name()),
            Self::Builtin(..) | Self::Undeclared => None,
        }
    }

    /// What `root` and the first of `steps` name in `module`, and how many steps that takes.
    pub fn of(module: &'a Module, root: &'a str, steps: &'a [Step]) -> (Self, usize) {
        let name = |index: usize| steps.get(index).and_then(step_name);
        let block = |kind: &str, labels: &[&str], taken: usize| {
            (module.declaration(kind, labels).map_or(Self::Undeclared, Self::Block), taken)
        };
        match (root, name(0), name(1)) {
            ("var", Some(name), _) => (Self::Variable(name), 1),
            ("local", Some(name), _) => (Self::Local(name), 1),
            ("module", Some(name), _) => block("module", &[name], 1),
            ("data" | "ephemeral" | "resource", Some(ty), Some(name)) => {
                block(root, &[ty, name], 2)
            }
            ("path" | "terraform" | "tofu" | "each" | "count" | "self", name, _) => {
                (Self::Builtin(root, name.map_or("", SmolStr::as_str)), 1)
            }
            (_, Some(name), _) => block("resource", &[root, name], 1),
            _ => (Self::Undeclared, 0),
        }
    }
}

/// A reference in source, and what it names.
#[derive(Clone, Copy)]
pub struct Reference<'a> {
    pub expr: &'a Expr,
    pub referent: Referent<'a>,
    /// The steps after those that name the referent.
    pub rest: &'a [Step],
}

impl<'a> Reference<'a> {
    /// `expr` as a reference. The caller knows that no `for` binds its first name.
    pub fn parse(module: &'a Module, expr: &'a Expr) -> Option<Self> {
        let (root, steps) = expr.as_reference()?;
        let (referent, taken) = Referent::of(module, root, steps);
        Some(Self { expr, referent, rest: steps.get(taken..).unwrap_or_default() })
    }

    pub fn all_in(module: &'a Module, expr: &'a Expr) -> Vec<Self> {
        let mut found = Vec::new();
        expr.free_references(&mut |expr, _, _| found.extend(Self::parse(module, expr)));
        found
    }

    /// The entries of a `depends_on` list, which Terraform also takes in quotes.
    pub fn dependencies(module: &'a Module, list: &'a Expr) -> Vec<Self> {
        let mut found = Self::all_in(module, list);
        if let ExprKind::Tuple(entries) = &list.kind {
            for (expr, text) in entries.iter().filter_map(|entry| Some((entry, entry.as_str()?))) {
                let block = module.declaration_named(text);
                found.extend(block.map(|block| Self {
                    expr,
                    referent: Referent::Block(block),
                    rest: &[],
                }));
            }
        }
        found
    }

    /// The part that names its referent: `aws_vpc.main` in `aws_vpc.main[0].id`.
    pub fn head(&self) -> Span {
        let steps = self.expr.as_reference().map_or(0, |(_, steps)| steps.len());
        self.expr.span_before_step(steps - self.rest.len())
    }

    /// The attribute that it reads from its block's instances, where it reads just one.
    pub fn attribute(&self) -> Option<&'a SmolStr> {
        match self.referent {
            Referent::Block(block) => attribute_read(block, self.rest),
            _ => None,
        }
    }

    /// The one output of a module call that Terraform's graph takes it to depend on. With a splat
    /// or a computed index, a reference depends on the whole module.
    pub fn sole_output(&self) -> Option<&'a SmolStr> {
        let literal =
            |index: &Expr| matches!(index.kind, ExprKind::Number(_) | ExprKind::String(_));
        match self.rest.first().map(|step| &step.kind) {
            Some(StepKind::Splat | StepKind::LegacySplat) => None,
            Some(StepKind::Index(index)) if !literal(index) => None,
            _ => self.attribute(),
        }
    }
}

pub fn is_repeated(block: &Declaration) -> bool {
    block.argument("count").is_some() || block.argument("for_each").is_some()
}

/// Whether it has one instance, whatever the inputs are.
pub fn is_single(block: &Declaration) -> bool {
    block.meta_argument().is_none()
}

pub(super) fn attribute_read<'a>(block: &Declaration, rest: &'a [Step]) -> Option<&'a SmolStr> {
    if !is_repeated(block) {
        return rest.first().and_then(step_name);
    }
    let splat = matches!(rest.first()?.kind, StepKind::Splat | StepKind::LegacySplat);
    // A splat on a map wraps it in a list, so what follows is a key rather than an attribute.
    if splat && block.argument("for_each").is_some() {
        None
    } else {
        rest.get(1).and_then(step_name)
    }
}

/// The name in `.name` or `["name"]`.
pub fn step_name(step: &Step) -> Option<&SmolStr> {
    match &step.kind {
        StepKind::Attribute(name) => Some(name),
        StepKind::Index(index) => match &index.kind {
            ExprKind::String(name) => Some(name),
            _ => None,
        },
        _ => None,
    }
}

/// Every reference in a block, those of its `depends_on` and nested blocks included.
pub fn references_of<'a>(module: &'a Module, block: &'a Declaration) -> Vec<Reference<'a>> {
    let mut found = Vec::new();
    for argument in block.arguments() {
        match argument.name() {
            "provider" | "providers" => {}
            "depends_on" => found.extend(Reference::dependencies(module, argument.value())),
            _ => found.extend(Reference::all_in(module, argument.value())),
        }
    }
    for (_, nested) in block.nested_blocks() {
        nested.body.for_each_value(&mut |value| found.extend(Reference::all_in(module, value)));
    }
    found
}
