//! Puts answers in the place of their questions, and removes what a constant answer makes pointless.

use super::term::{Term, Tightness};
use crate::codemod::code::spliced;
use crate::edit::ChangeSet;
use crate::eval::BoundExpr;
use crate::syntax::{BinaryOperator, Expr, ExprKind, Span, UnaryOperator};

/// The answers within one argument.
pub struct Rewrite<'a, 'p> {
    argument: BoundExpr<'p>,
    answers: Vec<(&'p Expr, &'a Term)>,
}

pub fn replace_all<'p>(answers: &[(BoundExpr<'p>, Term)], changes: &mut ChangeSet) {
    for (node, _) in answers {
        let beside = answers
            .iter()
            .filter(|(other, _)| std::ptr::eq(other.argument.attribute, node.argument.attribute));
        let rewrite = Rewrite {
            argument: node.child(node.argument.value()),
            answers: beside.map(|(node, term)| (node.expr, term)).collect(),
        };
        for (span, code) in rewrite.edits(rewrite.argument.expr) {
            changes.replace(node.file(), span, code);
        }
    }
}

impl<'p> Rewrite<'_, 'p> {
    fn text(&self, expr: &Expr) -> &'p str {
        self.argument.file().slice(expr.span)
    }

    fn holds_answer(&self, expr: &Expr) -> bool {
        self.answers.iter().any(|(question, _)| expr.span.contains(question.span))
    }

    fn edits(&self, outer: &'p Expr) -> Vec<(Span, String)> {
        let mut edits: Vec<(Span, String)> = Vec::new();
        outer.walk(&mut |expr, _| {
            if !self.holds_answer(expr) || edits.iter().any(|(span, _)| span.contains(expr.span)) {
                return false;
            }
            match (self.replaced(expr), &expr.kind) {
                (Some(term), _) => edits.push((expr.span, term.at_least(self.needed(outer, expr)))),
                (None, ExprKind::Conditional(parts)) if let Some(flipped) = self.flipped(parts) => {
                    edits.extend(flipped)
                }
                (None, ExprKind::For(each))
                    if let Some(filter) = &each.condition
                        && self.replaced(filter).and_then(|term| term.as_bool()) == Some(true) =>
                {
                    let dots = if each.groups { "..." } else { "" };
                    edits.push((Span::new(each.value.span.end, filter.span.end), dots.to_owned()));
                }
                _ => {}
            }
            true
        });
        edits
    }

    /// How tightly code must hold together to stand in the place of `expr`.
    fn needed(&self, outer: &Expr, expr: &Expr) -> Tightness {
        let before =
            self.argument.file().slice(Span::new(outer.span.start, expr.span.start)).trim_end();
        let after =
            self.argument.file().slice(Span::new(expr.span.end, outer.span.end)).trim_start();
        let is_enclosed = (before.ends_with('(') && after.starts_with(')'))
            || (before.ends_with("${") && after.starts_with('}'));
        outer
            .parent_of(expr)
            .filter(|_| !is_enclosed)
            .map_or(Tightness::Conditional, |parent| Tightness::inside(&parent.kind))
    }

    /// `local.has_id ? 1 : 0` rather than `!local.has_id ? 0 : 1`.
    fn flipped(&self, [condition, then, otherwise]: &'p [Expr; 3]) -> Option<Vec<(Span, String)>> {
        let is_plain = |result: &Expr| {
            !self.holds_answer(result)
                && !self.text(result).contains('\n')
                && !matches!(result.kind, ExprKind::Conditional(_))
        };
        let positive = self
            .replaced(condition)
            .filter(|term| {
                term.code.starts_with("!local.") && is_plain(then) && is_plain(otherwise)
            })?
            .not();
        let swapped = [(then, otherwise), (otherwise, then)]
            .map(|(place, other)| (place.span, self.text(other).to_owned()));
        Some(
            [(condition.span, positive.at_least(Tightness::Or))]
                .into_iter()
                .chain(swapped)
                .collect(),
        )
    }

    /// What takes the place of all of `expr`.
    fn replaced(&self, expr: &'p Expr) -> Option<Term> {
        if let Some((_, term)) =
            self.answers.iter().find(|(question, _)| std::ptr::eq(*question, expr))
        {
            return Some(Term::new(&term.code));
        }
        let constant = |part| self.replaced(part)?.as_bool();
        match &expr.kind {
            _ if !self.holds_answer(expr) => None,
            ExprKind::Wrapped(inner)
                if self.text(expr).starts_with('(') && !self.text(expr).contains('\n') =>
            {
                self.replaced(inner)
            }
            ExprKind::Wrapped(inner) => self
                .replaced(inner)
                .filter(|term| term.as_bool().is_some() || term.as_count().is_some()),
            ExprKind::Unary(UnaryOperator::Not, inner) => Some(self.replaced(inner)?.not()),
            ExprKind::Conditional(parts) => {
                Some(self.rewritten(&parts[if constant(&parts[0])? { 1 } else { 2 }]))
            }
            ExprKind::Binary(operator @ (BinaryOperator::And | BinaryOperator::Or), operands) => {
                let [left, right] = &**operands;
                let (known, other) = constant(left)
                    .map(|known| (known, right))
                    .or_else(|| Some((constant(right)?, left)))?;
                Some(if known == (*operator == BinaryOperator::Or) {
                    Term::new(known)
                } else {
                    self.rewritten(other)
                })
            }
            _ => None,
        }
    }

    fn rewritten(&self, expr: &'p Expr) -> Term {
        let expr = if self.text(expr).starts_with('(') { expr.unwrapped() } else { expr };
        self.replaced(expr)
            .unwrap_or_else(|| Term::new(spliced(&self.argument.child(expr), self.edits(expr))))
    }
}
