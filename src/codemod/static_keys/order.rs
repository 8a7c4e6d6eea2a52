//! Whether the order of a list matters. A map has its own, so a `for` cannot always go over one.

use crate::eval::BoundExpr;
use crate::semantic::{Fuel, Functions, usages_of_local};
use crate::syntax::{Expr, ExprKind, ForClause};

/// Whether the module gives the same for any order of the iterations of `clause`.
pub fn is_order_unused<'p>(user: &BoundExpr<'p>, clause: &'p ForClause, fuel: &Fuel) -> bool {
    let each = user.argument.value().parent_of(clause.collection.unwrapped());
    each.is_some_and(|each| loop_ends_unordered(&user.child(each), fuel))
}

fn loop_ends_unordered(node: &BoundExpr<'_>, fuel: &Fuel) -> bool {
    match &node.expr.kind {
        ExprKind::For(each) if each.key.is_some() => !each.groups,
        _ => ends_unordered(node, fuel),
    }
}

fn ends_unordered(list: &BoundExpr<'_>, fuel: &Fuel) -> bool {
    let is_list = |expr: &Expr| std::ptr::eq(expr.unwrapped(), list.expr);
    let check = || {
        let Some(parent) = list.argument.value().parent_of(list.expr) else {
            let usages = usages_of_local(list.module(), list.argument.name());
            return list.declaration().is_some_and(|block| block.kind() == "locals")
                && usages.iter().all(|usage| {
                    usage.reference.rest.is_empty()
                        && ends_unordered(
                            &list.scope.node(usage.argument).child(usage.expr()),
                            fuel,
                        )
                });
        };
        let outer = list.child(parent);
        match &parent.kind {
            ExprKind::Call(call) if Functions::JoinLists.include(&call.name) => {
                ends_unordered(&outer, fuel)
            }
            ExprKind::Call(call) => {
                Functions::IgnoreOrder.include(&call.name) || call.name == "merge"
            }
            ExprKind::For(each) if is_list(&each.clause.collection) => {
                each.clause.key_name.is_none() && loop_ends_unordered(&outer, fuel)
            }
            ExprKind::For(each) if each.key.is_none() => is_flattened(&outer, fuel),
            ExprKind::Tuple(_) => is_flattened(&outer, fuel),
            ExprKind::Conditional(_) => ends_unordered(&outer, fuel),
            _ => false,
        }
    };
    fuel.step(check) == Some(true)
}

/// For a list of lists, whose inner order shows unless they are joined.
fn is_flattened(lists: &BoundExpr<'_>, fuel: &Fuel) -> bool {
    let Some(parent) = lists.argument.value().parent_of(lists.expr) else { return false };
    match &parent.kind {
        ExprKind::Call(call) => {
            call.name == "flatten" && ends_unordered(&lists.child(parent), fuel)
        }
        ExprKind::For(each) if std::ptr::eq(each.value.unwrapped(), lists.expr) => {
            each.key.is_none() && is_flattened(&lists.child(parent), fuel)
        }
        ExprKind::Tuple(_) => is_flattened(&lists.child(parent), fuel),
        _ => false,
    }
}
