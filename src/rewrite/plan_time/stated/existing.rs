//! Recognises a count or a flag that is stated already, whoever wrote it.

use super::null_safe::test_in;
use crate::eval::{BoundExpr, Referent};
use crate::rewrite::plan_time::property::{Property, PropertyTest};
use crate::syntax::{Expr, ExprKind, UnaryOperator};

/// `coalesce(stated, actual)`, `var.stated != null ? var.stated : actual`, or for each element
/// `merge(actual, stated)`.
#[derive(Clone)]
pub struct ExistingOverride<'p> {
    pub node: BoundExpr<'p>,
    pub stated: BoundExpr<'p>,
    pub actual: BoundExpr<'p>,
    /// What `stated` tells: where the test is negated, that the value lacks the property.
    pub test: PropertyTest<'p>,
}

impl<'p> ExistingOverride<'p> {
    pub fn of(node: &BoundExpr<'p>) -> Option<Self> {
        match (node.expr.as_plain_call(), &node.expr.unwrapped().kind) {
            (Some(("merge", [actual, stated])), _) => {
                let actual = through_local(&node.child(actual));
                let ExprKind::For(each) = &actual.expr.kind else { return None };
                let test = PropertyTest::presence(&actual.child(&each.value))?;
                let stated = node.child(stated).unwrapped();
                (!test.negated).then(|| Self { node: node.clone(), stated, actual, test })
            }
            // Earlier releases put a guard after the value, as the last argument.
            (Some(("coalesce", [first, ..])), _) if first.arguments_of("merge").is_some() => {
                Some(Self { node: node.clone(), ..Self::of(&node.child(first))? })
            }
            (Some(("coalesce", [stated, actual, ..])), _) => Self::new(node, stated, actual, false),
            (_, ExprKind::Conditional(parts)) => {
                let test = PropertyTest::presence(&node.child(&parts[0]))
                    .filter(|test| test.property == Property::NotNull)?;
                let (given, actual) =
                    if test.negated { (&parts[2], &parts[1]) } else { (&parts[1], &parts[2]) };
                let (given, is_negation) = match &given.unwrapped().kind {
                    ExprKind::Unary(UnaryOperator::Not, inner) => (&**inner, true),
                    _ => (given, false),
                };
                test.subject.reference().filter(|_| test.is_about(&node.child(given)))?;
                Self::new(node, given, actual, is_negation)
            }
            _ => None,
        }
    }

    fn new(node: &BoundExpr<'p>, stated: &'p Expr, actual: &'p Expr, flips: bool) -> Option<Self> {
        let (stated, actual) = (node.child(stated).unwrapped(), through_local(&node.child(actual)));
        let is_named = stated.reference().is_some_and(|reference| reference.rest.is_empty());
        let mut test = test_in(&actual).or_else(|| {
            (is_named && matches!(actual.expr.kind, ExprKind::Binary(..) | ExprKind::Unary(..)))
                .then(|| PropertyTest::new(&actual, actual.expr, Property::Itself, false))
        })?;
        test.negated ^= flips;
        (is_named || !stated.holds_apply_time())
            .then(|| Self { node: node.clone(), stated, actual, test })
    }

    /// The variable that states it, if one does.
    pub fn variable(&self) -> Option<&'p str> {
        match self.stated.reference().filter(|reference| reference.rest.is_empty())?.referent {
            Referent::Variable(name) => Some(name),
            _ => None,
        }
    }

    /// The local that it is the whole value of.
    pub fn local(&self) -> Option<&'p str> {
        let is_whole = std::ptr::eq(self.node.expr, self.node.argument.value().unwrapped());
        let block = self.node.declaration().filter(|_| is_whole)?;
        (block.kind() == "locals").then(|| self.node.argument.name())
    }
}

fn through_local<'p>(node: &BoundExpr<'p>) -> BoundExpr<'p> {
    let is_local = node.reference().is_some_and(|it| matches!(it.referent, Referent::Local(_)));
    node.definition().filter(|_| is_local).unwrap_or_else(|| node.clone()).unwrapped()
}
