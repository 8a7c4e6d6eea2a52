//! What a plan knows of the shape of a collection.

use crate::eval::BoundExpr;
use crate::eval::value::{Type, Value};
use crate::syntax::{Expr, For};

pub fn is_set(node: &BoundExpr<'_>) -> bool {
    matches!(node.ty(), Type::Set(_))
}

/// Whether a plan knows how many elements a list has, and in what order.
pub fn is_shaped_list(node: &BoundExpr<'_>) -> bool {
    node.value().is_ok_and(|value| value.items().is_some() && !value.is_set())
}

pub fn has_known_keys(node: &BoundExpr<'_>) -> bool {
    node.value().is_ok_and(|value| value.entries().is_some())
}

/// Its elements are in another order once they are known.
pub fn is_partial_set(node: &BoundExpr<'_>) -> bool {
    node.value().is_ok_and(|value| value.is_set() && value.holds_apply_time())
}

/// Whether none of its elements is a collection.
pub fn is_flat(node: &BoundExpr<'_>) -> bool {
    node.value().is_ok_and(|value| value.parts().all(|element| element.element_count().is_none()))
}

/// Whether it is strings, or lists of them at any depth.
pub fn holds_only_strings(node: &BoundExpr<'_>) -> bool {
    fn holds(value: &Value) -> bool {
        !value.ty().is_mapping() && value.parts().all(holds)
    }
    node.value().is_ok_and(|value| holds(&value))
}

/// Whether the `if` of the `for` at `node` is unknown in any iteration.
pub fn has_unknown_filter<'p>(node: &BoundExpr<'p>, each: &'p For) -> bool {
    let is_unknown = |test: &'p Expr| node.descend(test).iter().any(BoundExpr::holds_apply_time);
    each.condition.iter().any(is_unknown)
}
