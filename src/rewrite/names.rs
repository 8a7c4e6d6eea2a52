//! Names for new code, taken from the code around it.

use std::collections::BTreeSet;

use smol_str::SmolStr;

use super::code::{Code, make};
use crate::edit::free_name;
use crate::eval::{BoundExpr, Reference, Referent};
use crate::syntax::{Step, is_identifier};
use crate::workspace::Declaration;

const NAMELESS: [&str; 4] = ["this", "main", "default", "self"];
/// Names that a `for` variable would hide, or that are keywords.
const RESERVED: [&str; 15] = [
    "count",
    "data",
    "each",
    "false",
    "for",
    "if",
    "in",
    "local",
    "module",
    "null",
    "path",
    "self",
    "terraform",
    "true",
    "var",
];
/// The last words of a provider's attributes that say what a value is.
const NOUNS: [&str; 10] =
    ["id", "arn", "name", "email", "ip", "address", "link", "url", "member", "block"];
/// What an attribute that names its object is called, or ends with. Best first.
const IDENTIFYING: [&str; 11] = [
    "name", "key", "id", "username", "hostname", "slug", "alias", "email", "domain", "bucket",
    "label",
];

/// A `for` variable that hides no name in any of `around`, and that no `for` in them hides.
pub fn free_binding(base: &str, around: &[&Code]) -> Code {
    let has = |code: &Code, name: &str| code.any(&|part| part.is_name(name) || part.binds(name));
    make::name(&free_name(base, |name| around.iter().any(|code| has(code, name))))
}

/// `text` as part of the name of a local or a variable.
pub fn identifier(text: &str) -> String {
    text.replace(|character: char| !character.is_ascii_alphanumeric(), "_")
}

/// What one element of `collection` is called: `zone` for `var.availability_zones`.
pub fn element_noun(collection: &BoundExpr<'_>) -> Option<String> {
    let on_the_way = collection.apply_time_provenance().references;
    let references = on_the_way.iter().filter_map(BoundExpr::reference);
    references.chain(Reference::all_in(collection.module(), collection.expr)).find_map(
        |reference| {
            let attribute = reference.rest.iter().rev().find_map(Step::attribute);
            let (name, is_chosen) = match (reference.referent, attribute) {
                (Referent::Block(block), Some(name)) => (name, block.kind() == "module"),
                (_, Some(name)) | (Referent::Variable(name) | Referent::Local(name), None) => {
                    (name, true)
                }
                _ => return None,
            };
            let word = name.rsplit(['_', '-']).find(|word| *word != "list")?;
            let noun = singular(word);
            let is_telling = NOUNS.contains(&&*noun) || is_chosen && !name.ends_with(&noun);
            (is_telling && is_identifier(&noun) && !RESERVED.contains(&&*noun)).then_some(noun)
        },
    )
}

/// Those of `attributes` that look like the name of their object, best first.
pub fn identifying_attributes<'a>(attributes: impl Iterator<Item = &'a SmolStr>) -> Vec<SmolStr> {
    let rank = |name: &str| {
        let name = name.to_lowercase();
        let last_word = name.rsplit(['_', '-']).next()?;
        Some((last_word != name, IDENTIFYING.iter().position(|it| *it == last_word)?))
    };
    let named = attributes.filter(|name| is_identifier(name));
    let ranked: BTreeSet<_> = named.filter_map(|name| Some((rank(name)?, name))).collect();
    ranked.into_iter().map(|(_, name)| name.clone()).collect()
}

/// A name for the collection of `noun`s that `block` is repeated over: `subnet_ids`.
pub fn collection_name(block: &Declaration, noun: &str) -> String {
    let (label, nouns) = (identifier(&label(block)), plural(noun));
    let stem = label.strip_suffix(&nouns).or_else(|| label.strip_suffix(noun));
    stem.map_or_else(|| format!("{label}_"), str::to_owned) + &nouns
}

/// What a block is called: its name, or its type where the name says nothing.
pub fn label(block: &Declaration) -> String {
    match block.block().labels.first() {
        Some(ty) if NAMELESS.contains(&block.name()) => {
            ty.split_once('_').map_or(ty.as_str(), |(_, kind)| kind).to_owned()
        }
        _ => block.name().to_owned(),
    }
}

pub fn singular(word: &str) -> String {
    let is_irregular = |it: &&str| {
        ["alias", "bus", "status", "prefix", "suffix", "index"].iter().any(|end| it.ends_with(end))
    };
    if let Some(stem) = [word, word.trim_end_matches("es")].into_iter().find(is_irregular) {
        return stem.to_owned();
    }
    let shortened =
        |ending: &str, with: &str| word.strip_suffix(ending).map(|stem| format!("{stem}{with}"));
    let plain = || shortened("s", "").filter(|stem| !stem.is_empty() && !stem.ends_with('s'));
    shortened("ies", "y")
        .or_else(|| shortened("sses", "ss"))
        .or_else(plain)
        .unwrap_or_else(|| word.to_owned())
}

pub fn plural(noun: &str) -> String {
    match noun.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'o'])) {
        Some(stem) => format!("{stem}ies"),
        None if noun.ends_with('s') => format!("{noun}es"),
        None => format!("{noun}s"),
    }
}

#[cfg(test)]
mod tests {
    use super::singular;

    #[test]
    fn a_singular_is_a_word() {
        let words =
            ["aliases", "alias", "prefixes", "policies", "addresses", "routes", "databases"];
        assert_eq!(
            words.map(singular),
            ["alias", "alias", "prefix", "policy", "address", "route", "database"]
        );
    }
}
