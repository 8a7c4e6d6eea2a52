//! Pieces of code that make maps.

use std::collections::BTreeSet;

use super::names::{collection_label, noun};
use super::rewriter::Mode;
use crate::eval::BoundExpr;
use crate::rewrite::names::free_binding;
use crate::rewrite::{Code, ForParts, Kind, code, make};

/// About what a `for` and a `merge` add, in characters.
const MOST_REPEATED: usize = 32;
const LONGEST_INLINE_TUPLE: usize = 50;

/// Each of `elements`, which has no repeats, under itself.
pub fn own_keys(noun: &str, elements: &Code) -> Code {
    let each = free_binding(noun, &[elements]);
    let map = code!("{ for _each in _elements : _each => _each }", each, elements);
    if elements.has_lines() { map.on_one_line() } else { map }
}

/// As [`own_keys`], for a tuple that may have repeats.
pub fn own_keys_of_tuple(noun: &str, tuple: &Code) -> Code {
    let is_long = !tuple.has_lines() && tuple.width() > LONGEST_INLINE_TUPLE;
    let tuple = if is_long { tuple.broken() } else { tuple.clone() };
    match tuple.parts().len() == 1 || are_distinct_literals(tuple.parts()) {
        true => own_keys(noun, &tuple),
        false => own_keys(noun, &code!("toset(_tuple)", tuple)),
    }
}

/// An object, with a `for` in place of the entries that would say something long twice.
pub fn entries(noun: &str, entries: impl Iterator<Item = (Code, Code)>) -> Code {
    let entries = Vec::from_iter(entries);
    let (own, others): (Vec<_>, Vec<_>) = entries.iter().cloned().partition(|(key, it)| key == it);
    let own = make::tuple(own.into_iter().map(|(_, element)| element));
    match are_too_long_to_repeat(own.parts()) {
        true => make::merge([own_keys_of_tuple(noun, &own), make::object(others)]),
        false => make::object(entries),
    }
}

/// Whether `elements` read better in a `for` than as their own keys in an object.
pub fn are_too_long_to_repeat(elements: &[Code]) -> bool {
    elements.iter().map(Code::width).sum::<usize>() > MOST_REPEATED
}

pub fn are_distinct_literals(elements: &[Code]) -> bool {
    let strings = elements.iter().filter_map(Code::as_str).filter(|string| !string.is_empty());
    strings.collect::<BTreeSet<_>>().len() == elements.len()
}

/// The collection of `{ for key, it in collection : key => it }`, which must be a map.
pub fn without_copying(map: Code) -> Code {
    let is_copy = |each: &ForParts<'_>| match each.names.kind() {
        Kind::ForNames(Some(key), value) => {
            each.key.is_some_and(|it| it.is_name(key))
                && each.value.is_name(value)
                && each.condition.is_none()
        }
        _ => false,
    };
    map.as_for().filter(is_copy).map_or(map.clone(), |each| each.collection.resting_on(&map))
}

/// The helper input `helper` where a caller passes it, and else `fallback`.
pub fn if_passed(helper: &Code, fallback: &Code) -> Code {
    code!("_helper != null ? _helper : _fallback", helper, fallback)
}

/// `map`, with keys that say whose they are if it is to be merged with others.
pub fn labelled(node: &BoundExpr<'_>, map: Code, mode: Mode) -> Code {
    if !mode.merged {
        return map;
    }
    let [key, each] = ["key", &noun(node)].map(|name| free_binding(name, &[&map]));
    let new_key = prefixed(&collection_label(node), &key);
    code!("{ for _key, _each in _map : _new_key => _each }", key, each, map, new_key)
}

/// `"label-${key}"`
pub fn prefixed(label: &str, key: &Code) -> Code {
    make::template([make::string(label), make::string("-"), key.clone()])
}

pub fn is_quoted(key: &Code) -> bool {
    matches!(key.kind(), Kind::String(_) | Kind::Template(_) | Kind::Directives(_))
}
