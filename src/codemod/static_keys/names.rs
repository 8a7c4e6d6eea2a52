//! Names for keys and `for` variables, from the code around them.

use crate::eval::{BoundExpr, Reference, Referent, is_repeated};
use crate::rewrite::Code;
use crate::rewrite::names::{element_noun, free_binding, identifier, label, singular};
use crate::syntax::Step;

/// What one element of `collection` is: `id`, `arn`, `policy`. Never `key`, which names its key.
pub fn noun(collection: &BoundExpr<'_>) -> String {
    element_noun(collection).filter(|noun| noun != "key").unwrap_or_else(|| "id".to_owned())
}

/// What the elements of a collection are called, for the start of their keys.
pub fn collection_label(node: &BoundExpr<'_>) -> String {
    let mut references = Reference::all_in(node.module(), node.expr).into_iter();
    let found = references.find_map(|reference| {
        match (reference.referent, reference.rest.iter().rev().find_map(Step::attribute)) {
            (Referent::Block(block), _) if block.kind() != "module" || is_repeated(block) => {
                Some(label(block))
            }
            (_, Some(name)) | (Referent::Variable(name) | Referent::Local(name), None) => {
                Some(singular(name.trim_end_matches("_ids").trim_end_matches("_arns")))
            }
            _ => None,
        }
    });
    found.unwrap_or_else(|| noun(node))
}

/// A `for` variable for one instance of the block with this label.
pub fn instance_variable(label: &str, around: &[&Code]) -> Code {
    free_binding(&identifier(&singular(label)), around)
}
