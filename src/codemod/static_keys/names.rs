//! Names for keys, locals and `for` variables, from the code around them.

use super::keyer::origin_of;
use crate::codemod::code::free_binding;
use crate::eval::{BoundExpr, Reference, Referent, is_repeated};
use crate::syntax::is_identifier;
use crate::workspace::Declaration;

pub use crate::rewrite::names::{label, plural, singular};

const NOUNS: [&str; 10] =
    ["id", "arn", "name", "email", "ip", "address", "link", "url", "member", "block"];

/// What one element of the collection at `node` is: `id`, `arn`, `policy`.
pub fn noun(node: &BoundExpr<'_>) -> String {
    let references =
        origin_of(node).map(|origin| node.provenance(&origin).references).unwrap_or_default();
    let mut references = references.iter().chain([node]).filter_map(|step| step.reference());
    let found = references.find_map(|reference| {
        let attribute = reference.rest.iter().rev().find_map(|step| step.attribute());
        let (name, is_chosen) = match (reference.referent, attribute) {
            (Referent::Block(block), Some(name)) => (name, block.kind() == "module"),
            (_, Some(name)) | (Referent::Variable(name) | Referent::Local(name), None) => {
                (name, true)
            }
            _ => return None,
        };
        let word = name.rsplit(['_', '-']).next()?;
        let noun = singular(word);
        (is_identifier(&noun) && (NOUNS.contains(&noun.as_str()) || (is_chosen && noun != word)))
            .then_some(noun)
    });
    found
        .filter(|noun| {
            !matches!(noun.as_str(), "key" | "var" | "local" | "module" | "path" | "count")
        })
        .unwrap_or_else(|| "id".to_owned())
}

/// A name for the map of what `block` is repeated over.
pub fn collection(block: &Declaration, noun: &str) -> String {
    let label = label(block).replace('-', "_");
    let stem = label.strip_suffix(noun).map_or_else(|| format!("{label}_"), str::to_owned);
    stem + &plural(noun)
}

/// What the elements of a collection are called, for the start of their keys.
pub fn collection_label(node: &BoundExpr<'_>) -> String {
    let mut references = Reference::all_in(node.module(), node.expr).into_iter();
    let label = references.find_map(|reference| {
        match (reference.referent, reference.rest.iter().rev().find_map(|step| step.attribute())) {
            (Referent::Block(block), _) if block.kind() != "module" || is_repeated(block) => {
                Some(label(block))
            }
            (_, Some(name)) | (Referent::Variable(name) | Referent::Local(name), None) => {
                Some(singular(name.trim_end_matches("_ids").trim_end_matches("_arns")))
            }
            _ => None,
        }
    });
    label.unwrap_or_else(|| "member".to_owned())
}

pub fn instance_name(block: &Declaration) -> String {
    free_binding(&singular(&label(block)).replace('-', "_"), &[&block.address()])
}
