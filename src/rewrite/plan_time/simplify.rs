//! Puts derived code in the place of its tests, and removes what a constant makes pointless.

use crate::eval::BoundExpr;
use crate::rewrite::builder::FixBuilder;
use crate::rewrite::code::{Code, Kind, make};
use crate::syntax::{BinaryOperator, Expr, ExprKind, Span, UnaryOperator};

/// The replacements within one argument.
struct Simplifier<'a, 'p> {
    argument: BoundExpr<'p>,
    replacements: Vec<(&'p Expr, &'a Code)>,
}

pub fn replace_all<'p>(replacements: &[(BoundExpr<'p>, Code)], fix: &mut FixBuilder) {
    for (node, code) in replacements {
        let is_beside = |(other, _): &&(BoundExpr<'p>, Code)| {
            std::ptr::eq(other.argument.attribute, node.argument.attribute)
        };
        let beside = replacements.iter().filter(is_beside);
        let simplifier = Simplifier {
            argument: node.child(node.argument.value()),
            replacements: beside.map(|(node, code)| (node.expr, code)).collect(),
        };
        fix.rely_on(code);
        for (span, code) in simplifier.holes(simplifier.argument.expr) {
            fix.replace_span(node.argument, span, &code);
        }
    }
}

impl<'p> Simplifier<'_, 'p> {
    fn changes(&self, expr: &Expr) -> bool {
        self.replacements.iter().any(|(test, _)| expr.span.contains(test.span))
    }

    /// The smallest parts of `outer` that change, and what they become.
    fn holes(&self, outer: &'p Expr) -> Vec<(Span, Code)> {
        let mut holes: Vec<(Span, Code)> = Vec::new();
        outer.walk(&mut |expr, _| {
            if !self.changes(expr) || holes.iter().any(|(span, _)| span.contains(expr.span)) {
                return false;
            }
            match (self.replaced(expr), &expr.kind) {
                (Some(code), _) => holes.push((expr.span, code)),
                (None, ExprKind::Conditional(parts)) => {
                    holes.extend(self.flipped(parts).into_iter().flatten())
                }
                _ => {}
            }
            true
        });
        holes
    }

    /// `local.has_id ? 1 : 0` rather than `!local.has_id ? 0 : 1`.
    fn flipped(&self, [condition, then, otherwise]: &'p [Expr; 3]) -> Option<[(Span, Code); 3]> {
        let is_plain = |result: &'p Expr| {
            !self.changes(result)
                && self.is_one_line(result)
                && !matches!(result.kind, ExprKind::Conditional(_))
        };
        let negation = self.replaced(condition).filter(|code| {
            *code.kind() == Kind::Unary(UnaryOperator::Not) && is_plain(then) && is_plain(otherwise)
        })?;
        let written = |result| Code::of(&self.argument.child(result));
        let swapped = [(then.span, written(otherwise)), (otherwise.span, written(then))];
        let [then, otherwise] = swapped;
        Some([(condition.span, negation.not()), then, otherwise])
    }

    /// What takes the place of all of `expr`.
    fn replaced(&self, expr: &'p Expr) -> Option<Code> {
        if let Some((_, code)) = self.replacements.iter().find(|(it, _)| std::ptr::eq(*it, expr)) {
            return Some(Code::clone(code));
        }
        let constant = |part| self.replaced(part)?.as_bool();
        match &expr.kind {
            _ if !self.changes(expr) => None,
            ExprKind::Wrapped(inner) => self.replaced(inner).filter(|code| {
                code.parts().is_empty() || self.is_in_parentheses(expr) && self.is_one_line(expr)
            }),
            ExprKind::Unary(UnaryOperator::Not, inner) => Some(self.replaced(inner)?.not()),
            ExprKind::Conditional(parts) => {
                Some(self.rewritten(&parts[if constant(&parts[0])? { 1 } else { 2 }]))
            }
            ExprKind::Binary(operator @ (BinaryOperator::And | BinaryOperator::Or), operands) => {
                let [left, right] = &**operands;
                let (known, other) = constant(left)
                    .map(|known| (known, right))
                    .or_else(|| Some((constant(right)?, left)))?;
                let decides = known == (*operator == BinaryOperator::Or);
                Some(if decides { make::bool(known) } else { self.rewritten(other) })
            }
            ExprKind::For(each) if constant(each.condition.as_ref()?)? => {
                let parts = [&each.clause.collection, &each.value].into_iter().chain(&each.key);
                let holes = Vec::from_iter(parts.flat_map(|part| self.holes(part)));
                Some(Code::edited(&self.argument.child(expr), &holes).without_condition())
            }
            _ => None,
        }
    }

    fn rewritten(&self, expr: &'p Expr) -> Code {
        let expr = if self.is_in_parentheses(expr) { expr.unwrapped() } else { expr };
        Code::edited(&self.argument.child(expr), &self.holes(expr))
    }

    /// As opposed to the old-style `"${x}"`, which is left as its author likes it.
    fn is_in_parentheses(&self, expr: &'p Expr) -> bool {
        self.argument.child(expr).text().starts_with('(')
    }

    fn is_one_line(&self, expr: &'p Expr) -> bool {
        !self.argument.child(expr).text().contains('\n')
    }
}
