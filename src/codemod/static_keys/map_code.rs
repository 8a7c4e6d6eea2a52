//! Pieces of code that make maps.

use super::names::{collection_label, noun};
use super::rewriter::Mode;
use crate::eval::BoundExpr;
use crate::rewrite::names::free_binding;
use crate::rewrite::{Code, Kind, code, make};

/// Each of `elements`, which has no repeats, under itself.
pub fn own_keys(noun: &str, elements: &Code) -> Code {
    let each = free_binding(noun, &[elements]);
    code!("{ for _each in _elements : _each => _each }", each, elements)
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
