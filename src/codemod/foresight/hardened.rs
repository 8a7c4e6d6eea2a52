//! Recognises an answer that a caller may already state, whoever wrote it.

use super::companion::Companion;
use super::fallback::question_in;
use super::question::{Query, Question};
use crate::eval::{BoundExpr, Referent, Scope};
use crate::semantic::Fuel;
use crate::syntax::{Expr, ExprKind};

/// `coalesce(var.stated, actual)`, `var.stated != null ? var.stated : actual`, or for each element
/// `merge(actual, var.stated)`.
pub struct Hardened<'p> {
    pub stated: BoundExpr<'p>,
    pub actual: BoundExpr<'p>,
    /// `!var.stated` stands for `actual`.
    negated: bool,
}

impl<'p> Hardened<'p> {
    pub fn of(node: &BoundExpr<'p>) -> Option<Self> {
        let found = |stated: &'p Expr, actual: &'p Expr, negated| {
            let (stated, actual) = (node.child(stated).unwrapped(), node.child(actual).unwrapped());
            let own_local = actual.definition().filter(|_| {
                actual.reference().is_some_and(|read| matches!(read.referent, Referent::Local(_)))
            });
            stated.reference().filter(|reference| reference.rest.is_empty())?;
            Some(Self {
                stated,
                actual: own_local.map_or(actual, |definition| definition.unwrapped()),
                negated,
            })
        };
        if let Some([actual, stated]) = node.expr.arguments_of("merge") {
            return found(stated, actual, false)
                .filter(|found| matches!(found.actual.expr.kind, ExprKind::For(_)));
        }
        match (node.expr.arguments_of("coalesce"), &node.expr.unwrapped().kind) {
            (Some([first, ..]), _) if first.as_call().is_some() => Self::of(&node.child(first)),
            (Some([stated, actual, ..]), _) => found(stated, actual, false),
            (_, ExprKind::Conditional(parts)) => {
                let test = Query::presence(&node.child(&parts[0]))
                    .filter(|test| test.question == Question::NotNull)?;
                let (given, actual) =
                    if test.negated { (&parts[2], &parts[1]) } else { (&parts[1], &parts[2]) };
                let given = node.child(given).unwrapped().text();
                (given.trim_start_matches('!') == test.subject.text())
                    .then(|| found(test.subject.expr, actual, given.starts_with('!')))?
            }
            _ => None,
        }
    }

    pub fn variable(&self) -> Option<&'p str> {
        match self.stated.reference()?.referent {
            Referent::Variable(name) => Some(name),
            _ => None,
        }
    }

    /// What its variable states.
    pub fn companion<'a>(&self, fuel: &'a Fuel) -> Option<Companion<'a, 'p>> {
        let query = match &self.actual.expr.kind {
            ExprKind::For(each) => {
                Query::presence(&self.actual.child(&each.value)).filter(|query| !query.negated)?
            }
            _ if self.negated => Query::presence(&self.actual).filter(|query| query.negated)?,
            _ => match question_in(&self.actual) {
                Some(query) => query,
                None if is_number_or_condition(&self.actual) => {
                    Query::new(&self.actual, self.actual.expr, Question::Itself, false)
                }
                None => return None,
            },
        };
        Companion::of(&query, fuel)
    }

    /// The names of the local and the variable that fall back on the code `actual`.
    pub fn existing(scope: Scope<'p>, actual: &str) -> Option<(&'p str, &'p str)> {
        Self::falling_back_on(scope, actual)
            .find_map(|(local, hardened)| Some((local, hardened.variable()?)))
    }

    /// The name of the local that states the answer to `actual` with no variable.
    pub fn existing_expectation(scope: Scope<'p>, actual: &str) -> Option<&'p str> {
        Self::falling_back_on(scope, actual)
            .find(|(_, hardened)| hardened.variable().is_none())
            .map(|(local, _)| local)
    }

    fn falling_back_on(scope: Scope<'p>, actual: &str) -> impl Iterator<Item = (&'p str, Self)> {
        let locals = scope.module().declarations_of("locals").flat_map(|block| block.arguments());
        let hardened =
            locals.filter_map(move |local| Some((local.name(), Self::of(&scope.node(local))?)));
        hardened.filter(move |(_, hardened)| {
            !hardened.negated
                && hardened.actual.text().split_whitespace().eq(actual.split_whitespace())
        })
    }
}

fn is_number_or_condition(node: &BoundExpr<'_>) -> bool {
    matches!(node.expr.kind, ExprKind::Binary(..) | ExprKind::Unary(..))
}
