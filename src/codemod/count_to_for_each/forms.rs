//! The code for a keyed block: its `for_each`, and how its instances are found.

use super::counted::{CountGroup, local_behind};
use super::keys::Key;
use crate::eval::BoundExpr;
use crate::rewrite::names::{element_noun, free_binding};
use crate::rewrite::{Code, code, make};
use crate::semantic::{Fuel, StaticType, TypeKind};
use crate::syntax::ExprKind;

/// A list and its key, as code.
pub struct Forms<'a> {
    pub key: &'a Key,
    pub list: Code,
    /// Its elements as a set.
    set: Code,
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
        Self { key, list: Code::of(&group.list), set: as_set(&group.list), noun, is_filtered }
    }

    /// Whether the list is only a reference, or `tolist` of one, and so may be repeated.
    pub fn is_short(&self) -> bool {
        self.list.arguments_of("tolist").and_then(<[_]>::first).unwrap_or(&self.list).is_reference()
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
            (Key::String, _) if *list == self.list => (self.set.clone(), code!("[]")),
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
}

/// Without the conversions that only made it a list to index.
fn as_set(list: &BoundExpr<'_>) -> Code {
    let inner = ["tolist", "distinct"].iter().find_map(|name| list.expr.arguments_of(name));
    match inner {
        Some([inner]) => as_set(&list.child(inner).unwrapped()),
        _ if list.expr.arguments_of("toset").is_some() || is_set_of_strings(list) => Code::of(list),
        _ => code!("toset(_list)", list = Code::of(list)),
    }
}

fn is_set_of_strings(node: &BoundExpr<'_>) -> bool {
    let kind = StaticType::of(node, &Fuel::default()).kind;
    matches!(kind, TypeKind::Set(element) if matches!(element.kind, TypeKind::String))
}

/// Whether the module itself writes the list out, whoever calls it.
fn is_literal(list: &BoundExpr<'_>) -> bool {
    let definition = local_behind(list);
    matches!(definition.as_ref().unwrap_or(list).expr.unwrapped().kind, ExprKind::Tuple(_))
}
