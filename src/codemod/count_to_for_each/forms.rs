//! The code for a keyed block: its `for_each`, and how its instances are found.

use super::counted::Family;
use super::keys::Key;
use crate::codemod::code::{branch, free_binding, operand};
use crate::eval::{BoundExpr, Reference, Referent};
use crate::rewrite::names::singular;
use crate::syntax::{ExprKind, is_identifier};

/// Names that a `for` variable would hide, or that are keywords.
const RESERVED: [&str; 14] = [
    "var",
    "local",
    "module",
    "data",
    "path",
    "count",
    "each",
    "self",
    "terraform",
    "index",
    "for",
    "in",
    "if",
    "null",
];

/// A list and its key, as code.
pub struct Forms<'a> {
    pub key: &'a Key,
    pub list: &'a str,
    /// What one element is called.
    pub noun: String,
    /// A conditional would bring the elements of a literal to one type, so a filter switches it off.
    is_filtered: bool,
}

impl<'a> Forms<'a> {
    pub fn of(family: &Family<'a>, key: &'a Key) -> Self {
        let is_filtered = matches!(key, Key::Attribute(_)) && is_literal(&family.list);
        Self { key, list: family.list.text(), noun: noun(&family.list), is_filtered }
    }

    /// The elements, where `condition` holds.
    pub fn elements(&self, condition: Option<&str>) -> String {
        match condition {
            None => self.list.to_owned(),
            Some(condition) if self.is_filtered => {
                let element = free_binding(&self.noun, &[condition]);
                format!("[for {element} in {} : {element} if {condition}]", self.list)
            }
            Some(condition) => format!("{condition} ? {} : []", branch(self.list)),
        }
    }

    /// With `numbered`, a block of strings keeps its old index as `each.value`.
    pub fn for_each(&self, list: &str, condition: Option<&str>, numbered: bool) -> String {
        let element = free_binding(&self.noun, &[condition.unwrap_or_default()]);
        let filter = condition.filter(|_| self.is_filtered).map(|it| format!(" if {it}"));
        let (keyed, none) = match self.key {
            Key::Text if numbered => {
                (format!("{{ for index, {element} in {list} : {element} => index }}"), "{}")
            }
            Key::Text => (format!("toset({list})"), "[]"),
            _ => {
                let (key, filter) = (self.key_of(&element), filter.as_deref().unwrap_or_default());
                (format!("{{ for {element} in {list} : {key} => {element}{filter} }}"), "{}")
            }
        };
        match condition.filter(|_| filter.is_none()) {
            Some(condition) => format!("{condition} ? {keyed} : {none}"),
            None => keyed,
        }
    }

    pub fn key_of(&self, element: &str) -> String {
        match self.key {
            Key::Attribute(name) => format!("{element}.{name}"),
            Key::Text | Key::Number => element.to_owned(),
        }
    }

    /// What `list[count.index]` becomes.
    pub fn element(&self, numbered: bool) -> &'static str {
        if numbered && *self.key == Key::Text { "each.key" } else { "each.value" }
    }

    /// What any other `count.index` becomes.
    pub fn position(&self, list: &str) -> String {
        match self.key {
            Key::Text => "each.value".to_owned(),
            Key::Number => format!("index({list}, each.value)"),
            Key::Attribute(name) => format!("index({}[*].{name}, each.key)", operand(list)),
        }
    }
}

pub fn keys_in_order(family: &Family<'_>, key: &Key) -> String {
    let forms = Forms::of(family, key);
    format!("[for member in {} : tostring({})]", forms.list, forms.key_of("member"))
}

/// Whether the module itself writes the list out, whoever calls it.
fn is_literal(list: &BoundExpr<'_>) -> bool {
    let is_local = list.reference().is_some_and(|it| matches!(it.referent, Referent::Local(_)));
    let definition = list.definition().filter(|it| is_local && it.scope == list.scope);
    matches!(definition.as_ref().unwrap_or(list).expr.unwrapped().kind, ExprKind::Tuple(_))
}

/// `zone`, for `var.availability_zones`.
fn noun(list: &BoundExpr<'_>) -> String {
    if list.expr.as_call().is_some_and(|call| call.name == "keys") {
        return "key".to_owned();
    }
    let references = Reference::all_in(list.module(), list.expr);
    let name = references
        .iter()
        .find_map(|it| it.expr.as_reference()?.1.iter().rev().find_map(|step| step.attribute()));
    let word = name.and_then(|name| name.rsplit(['_', '-']).find(|word| *word != "list"));
    let noun =
        word.map(singular).filter(|noun| is_identifier(noun) && !RESERVED.contains(&noun.as_str()));
    noun.unwrap_or_else(|| "item".to_owned())
}
