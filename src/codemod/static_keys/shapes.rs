//! What a plan knows of the shape of a collection.

use crate::eval::BoundExpr;
use crate::eval::value::{Type, Value};
use crate::semantic::{Flow, Fuel, Producer, Upstream};
use crate::syntax::{Expr, ExprKind, For};

pub fn is_set(node: &BoundExpr<'_>) -> bool {
    matches!(node.ty(), Type::Set(_))
}

/// As [`is_set`], and not only because this caller passes one for an input with no type.
pub fn is_always_a_set(node: &BoundExpr<'_>) -> bool {
    let is_typed = |name| {
        let variable = node.module().declaration("variable", &[name]);
        variable.is_some_and(|it| node.scope.variable_type(it) != Type::Any)
    };
    is_set(node)
        && match Upstream::of(node) {
            Some((Upstream::Variable(name), _)) => is_typed(name),
            Some(_) => true,
            None => node.expr.as_call().is_some_and(|call| call.name.starts_with("set")),
        }
}

/// Whether it is apply-time, or is so once a condition in it falls the other way.
pub fn may_be_apply_time(node: &BoundExpr<'_>, fuel: &Fuel) -> bool {
    let node = node.unwrapped();
    let is_computed = |producers: Vec<Producer<'_>>| matches!(&producers[..], [Producer::Computed(it)] if it.block.kind() == "resource" && it.is_always_set());
    match (&node.expr.kind, node.value()) {
        (_, Ok(value)) if value.holds_apply_time() => true,
        (ExprKind::Conditional(parts), _) => {
            parts[1..].iter().any(|result| may_be_apply_time(&node.child(result), fuel))
        }
        // An instance that is switched off.
        (_, Err(_)) => {
            let flow = Flow { stop_at: node.scope, iteration: None, fuel };
            flow.behind(&node, &[]).is_some_and(is_computed)
        }
        _ => false,
    }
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
