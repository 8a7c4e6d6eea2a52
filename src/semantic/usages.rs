//! Finds where a variable, a local, a block or an output is used.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::eval::{ORDERING_INPUT, Reference, Referent};
use crate::syntax::{Block, Expr, SourceFile};
use crate::workspace::{Argument, Declaration, Module, Tree};

/// One reference, and what it is written in.
#[derive(Clone, Copy)]
pub struct Usage<'a> {
    pub block: &'a Declaration,
    pub argument: Argument<'a>,
    pub reference: Reference<'a>,
}

/// What a usage is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Value,
    DependsOn,
    /// It is passed as `module_depends_on`.
    Ordering,
    ReplaceTriggeredBy,
    Moved,
    Removed,
    Import,
}

/// Every reference in `module` that `wanted` picks, in source order within each block.
pub fn usages<'a>(module: &'a Module, wanted: impl Fn(&Referent<'a>) -> bool) -> Vec<Usage<'a>> {
    module.declarations().iter().flat_map(|block| usages_in(module, block, &wanted)).collect()
}

pub fn usages_in<'a>(
    module: &'a Module,
    block: &'a Declaration,
    wanted: impl Fn(&Referent<'a>) -> bool,
) -> Vec<Usage<'a>> {
    let mut found = Vec::new();
    for argument in all_arguments(block) {
        let references = match argument.name() {
            "depends_on" => Reference::dependencies(module, argument.value()).into_iter(),
            _ => Reference::all_in(module, argument.value()).into_iter(),
        };
        found.extend(
            references.filter(|reference| wanted(&reference.referent)).map(|reference| Usage {
                block,
                argument,
                reference,
            }),
        );
    }
    found
}

/// The same among those that mention `name`.
fn usages_of<'a>(
    module: &'a Module,
    name: &str,
    wanted: impl Fn(&Referent<'a>) -> bool,
) -> Vec<Usage<'a>> {
    module
        .declarations_mentioning(name)
        .flat_map(|block| usages_in(module, block, &wanted))
        .collect()
}

pub fn usages_of_block<'a>(module: &'a Module, block: &Declaration) -> Vec<Usage<'a>> {
    usages_of(
        module,
        block.name(),
        |it| matches!(it, Referent::Block(used) if used.index == block.index),
    )
}

pub fn usages_of_variable<'a>(module: &'a Module, name: &str) -> Vec<Usage<'a>> {
    usages_of(module, name, |it| matches!(it, Referent::Variable(used) if *used == name))
}

pub fn usages_of_local<'a>(module: &'a Module, name: &str) -> Vec<Usage<'a>> {
    usages_of(module, name, |it| matches!(it, Referent::Local(used) if *used == name))
}

/// The references to the calls of `module`, in all of its callers.
pub fn readers_of_outputs<'a>(tree: &'a Tree, module: &Module) -> impl Iterator<Item = Usage<'a>> {
    tree.callers(module.id).into_iter().flat_map(|(caller, call)| usages_of_block(caller, call))
}

/// The references in `expr`, and in the locals behind it.
pub fn references_through_locals<'a>(module: &'a Module, expr: &'a Expr) -> Vec<Reference<'a>> {
    let (mut found, mut seen, mut next) = (Reference::all_in(module, expr), BTreeSet::new(), 0);
    while let Some(reference) = found.get(next) {
        if let Referent::Local(name) = reference.referent
            && let Some(local) = module.local(name).filter(|_| seen.insert(name))
        {
            found.extend(Reference::all_in(module, local.value()));
        }
        next += 1;
    }
    found
}

/// The entries of a block's `depends_on`, quoted ones included.
pub fn depends_on_entries<'a>(module: &'a Module, block: &'a Declaration) -> Vec<Reference<'a>> {
    let list = block.argument("depends_on");
    list.map(|list| Reference::dependencies(module, list.value())).unwrap_or_default()
}

/// A block's arguments, and those of its nested blocks at any depth.
pub fn all_arguments(block: &Declaration) -> Vec<Argument<'_>> {
    fn add<'a>(file: &'a Arc<SourceFile>, block: &'a Block, found: &mut Vec<Argument<'a>>) {
        found.extend(block.body.attributes.iter().map(|attribute| Argument { file, attribute }));
        block.body.blocks.iter().for_each(|inner| add(file, inner, found));
    }
    let mut found = block.arguments();
    block.nested_blocks().into_iter().for_each(|(file, nested)| add(file, nested, &mut found));
    found
}

impl<'a> Usage<'a> {
    pub fn expr(&self) -> &'a Expr {
        self.reference.expr
    }

    pub fn role(&self) -> Role {
        match (self.block.kind(), self.argument.name()) {
            ("moved", _) => Role::Moved,
            ("removed", _) => Role::Removed,
            ("import", _) => Role::Import,
            ("locals", _) => Role::Value,
            (_, "depends_on") => Role::DependsOn,
            ("module", ORDERING_INPUT) => Role::Ordering,
            (_, "replace_triggered_by") => Role::ReplaceTriggeredBy,
            _ => Role::Value,
        }
    }

    /// The expression that this reference is a direct part of, parentheses aside.
    pub fn parent(&self) -> Option<&'a Expr> {
        self.argument.value().parent_of(self.expr())
    }

    /// Whether its argument is the block's own rather than a nested block's.
    pub fn is_top_level(&self) -> bool {
        self.block
            .argument(self.argument.name())
            .is_some_and(|own| std::ptr::eq(own.attribute, self.argument.attribute))
    }
}
