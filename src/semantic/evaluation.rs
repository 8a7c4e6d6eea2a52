//! Which parts of an expression Terraform evaluates whatever the values are.

use crate::syntax::{BinaryOperator, Expr, ExprKind, TemplatePart};

/// The expressions directly inside `expr` whose error is always an error of `expr`.
pub fn always_evaluated(expr: &Expr) -> Vec<&Expr> {
    match &expr.kind {
        ExprKind::Wrapped(inner) | ExprKind::Unary(_, inner) | ExprKind::Traversal(inner, _) => {
            vec![inner]
        }
        ExprKind::Binary(BinaryOperator::And | BinaryOperator::Or, operands) => vec![&operands[0]],
        ExprKind::Binary(_, operands) => operands.iter().collect(),
        ExprKind::Conditional(parts) => vec![&parts[0]],
        ExprKind::Call(call) if !matches!(&*call.name, "try" | "can") => {
            call.arguments.iter().collect()
        }
        ExprKind::For(each) => vec![&each.clause.collection],
        ExprKind::Tuple(items) => items.iter().collect(),
        ExprKind::Object(items) => items.iter().flat_map(|it| [&it.key, &it.value]).collect(),
        ExprKind::Template(parts) => Vec::from_iter(parts.iter().filter_map(|part| match part {
            TemplatePart::Interpolation(inner) => Some(inner),
            _ => None,
        })),
        _ => Vec::new(),
    }
}
