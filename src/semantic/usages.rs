//! Finds where a module uses a variable, a local or a block.

use std::sync::Arc;

use crate::eval::{Reference, Referent};
use crate::syntax::{Block, Expr, SourceFile};
use crate::workspace::{Argument, Declaration, Module};

/// One reference, and what it is written in.
#[derive(Clone, Copy)]
pub struct Usage<'a> {
    pub block: &'a Declaration,
    pub argument: Argument<'a>,
    pub reference: Reference<'a>,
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
        let references = Reference::all_in(module, argument.value()).into_iter();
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

pub fn usages_of_block<'a>(module: &'a Module, block: &Declaration) -> Vec<Usage<'a>> {
    usages(
        module,
        |referent| matches!(referent, Referent::Block(used) if used.index == block.index),
    )
}

pub fn usages_of_variable<'a>(module: &'a Module, name: &str) -> Vec<Usage<'a>> {
    usages(module, |referent| matches!(referent, Referent::Variable(used) if *used == name))
}

pub fn usages_of_local<'a>(module: &'a Module, name: &str) -> Vec<Usage<'a>> {
    usages(module, |referent| matches!(referent, Referent::Local(used) if *used == name))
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
