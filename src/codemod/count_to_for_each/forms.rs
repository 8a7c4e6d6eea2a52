//! The code for a keyed block: its `for_each`, and how its instances are found.

use super::counted::CountGroup;
use super::keys::Key;
use crate::eval::{BoundExpr, Referent};
use crate::rewrite::names::{element_noun, free_binding};
use crate::rewrite::{Code, code, make};
use crate::syntax::ExprKind;

/// A list and its key, as code.
pub struct Forms<'a> {
    pub key: &'a Key,
    pub list: Code,
    /// What one element is called.
    pub noun: String,
    /// A conditional would bring the elements of a literal to one type, so a filter switches it off.
    is_filtered: bool,
}

impl<'a> Forms<'a> {
    pub fn of(group: &CountGroup<'_>, key: &'a Key) -> Self {
        let noun = match group.list.expr.arguments_of("keys") {
            Some(_) => "key".to_owned(),
            None => element_noun(&group.list).unwrap_or_else(|| "item".to_owned()),
        };
        let is_filtered = matches!(key, Key::Attribute(_)) && is_literal(&group.list);
        Self { key, list: Code::of(&group.list), noun, is_filtered }
    }

    /// The elements, where `condition` holds.
    pub fn elements(&self, condition: Option<&Code>) -> Code {
        let list = &self.list;
        match condition {
            None => list.clone(),
            Some(condition) if self.is_filtered => {
                let it = free_binding(&self.noun, &[condition]);
                code!("[for _it in _list : _it if _condition]", it, list, condition)
            }
            Some(condition) => code!("_condition ? _list : []", condition, list),
        }
    }

    /// With `numbered`, a block of strings keeps its old index as `each.value`.
    pub fn for_each(&self, list: &Code, condition: Option<&Code>, numbered: bool) -> Code {
        let index = make::name("index");
        let it = free_binding(&self.noun, &[&index, condition.unwrap_or(&index)]);
        let key = self.key_of(&it);
        let (keyed, none) = match (self.key, condition) {
            (Key::String, _) if numbered => {
                (code!("{ for index, _it in _list : _it => index }", it, list), code!("{}"))
            }
            (Key::String, _) => (code!("toset(_list)", list), code!("[]")),
            (_, Some(on)) if self.is_filtered => {
                return code!("{ for _it in _list : _key => _it if _on }", it, list, key, on);
            }
            _ => (code!("{ for _it in _list : _key => _it }", it, list, key), code!("{}")),
        };
        match condition {
            Some(condition) => make::conditional(condition, &keyed, &none),
            None => keyed,
        }
    }

    pub fn key_of(&self, element: &Code) -> Code {
        match self.key {
            Key::Attribute(name) => element.attribute(name),
            Key::String | Key::Number => element.clone(),
        }
    }

    /// What `list[count.index]` becomes.
    pub fn element(&self, numbered: bool) -> Code {
        if numbered && *self.key == Key::String { code!("each.key") } else { code!("each.value") }
    }

    /// What any other `count.index` becomes. `list` is asked for only if it is written.
    pub fn position(&self, list: impl FnOnce() -> Code) -> Code {
        match self.key {
            Key::String => code!("each.value"),
            Key::Number => code!("index(_list, each.value)", list = list()),
            Key::Attribute(name) => {
                let keys = code!("_list[*]", list = list()).attribute(name);
                code!("index(_keys, each.key)", keys)
            }
        }
    }

    pub fn keys_in_order(&self) -> Code {
        let key = self.key_of(&make::name("element"));
        code!("[for element in _list : tostring(_key)]", list = self.list, key)
    }
}

/// Whether the module itself writes the list out, whoever calls it.
fn is_literal(list: &BoundExpr<'_>) -> bool {
    let is_local = list.reference().is_some_and(|it| matches!(it.referent, Referent::Local(_)));
    let definition = list.definition().filter(|it| is_local && it.scope == list.scope);
    matches!(definition.as_ref().unwrap_or(list).expr.unwrapped().kind, ExprKind::Tuple(_))
}
