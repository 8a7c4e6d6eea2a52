//! All that a module asks about one value, so that one count or flag serves every block.

use super::existing::ExistingOverride;
use crate::eval::{BoundExpr, Reference, Referent, Scope};
use crate::rewrite::code::Code;
use crate::rewrite::plan_time::deriver::{input_path, references_behind, uses_bound_name};
use crate::rewrite::plan_time::property::{Property, PropertyTest};
use crate::syntax::{Expr, ExprKind};
use crate::workspace::{Argument, Declaration, Module};

#[derive(Default)]
pub struct ModuleTests<'p> {
    /// The tests that read the value itself, each with the place that it starts at.
    pub plain: Vec<(BoundExpr<'p>, PropertyTest<'p>)>,
    pub overrides: Vec<ExistingOverride<'p>>,
}

impl<'p> ModuleTests<'p> {
    /// The tests of the length of `subject` if `property` is that, and else of whether it is set.
    pub fn of(subject: &BoundExpr<'p>, property: &Property) -> Self {
        let (counts, mut tests) = (*property == Property::Length, Self::default());
        let (path, written) = (input_path(subject).filter(|_| !counts), Code::of(subject));
        let first_name = |it: &BoundExpr<'p>| first_referent(it).and_then(name_of);
        let own_name = first_name(subject);
        let is_alike = |test: &PropertyTest<'p>| {
            (test.property == Property::Length) == counts
                && (test.property == Property::Itself) == (*property == Property::Itself)
                && first_name(&test.subject) == own_name
                && !uses_bound_name(&test.subject)
                && (path.is_some() && input_path(&test.subject) == path
                    || Code::of(&test.subject) == written)
        };
        for_each_deciding_expr(subject.scope, &mut |node| {
            if let Some(existing) = ExistingOverride::of(node) {
                tests.overrides.extend(is_alike(&existing.test).then_some(existing));
                return false;
            }
            let found = match PropertyTest::presence_in_chain(node) {
                _ if counts => PropertyTest::length(node).or_else(|| PropertyTest::indexes(node)),
                // The second half of a test is no test of its own.
                Some((_, operands)) if !std::ptr::eq(operands[0], node.expr) => return false,
                found => found.map(|(test, _)| test),
            };
            let Some(test) = found.filter(is_alike) else { return true };
            tests.plain.push((node.clone(), test));
            matches!(node.expr.kind, ExprKind::For(_))
        });
        tests
    }

    /// One test for each way in which they differ in more than negation.
    pub fn spellings(&self) -> Vec<PropertyTest<'p>> {
        let all = self.overrides.iter().map(|it| &it.test).chain(self.plain.iter().map(|it| &it.1));
        let mut distinct: Vec<PropertyTest<'p>> = Vec::new();
        for test in all {
            if !distinct.iter().any(|it| it.property == test.property && it.is_about(&test.subject)) {
                distinct.push(test.clone());
            }
        }
        distinct
    }
}

/// Every count and flag that is stated in the module of `scope`.
pub fn overrides(scope: Scope<'_>) -> Vec<ExistingOverride<'_>> {
    let mut found = Vec::new();
    for_each_deciding_expr(scope, &mut |node| {
        let before = found.len();
        found.extend(ExistingOverride::of(node));
        found.len() == before
    });
    found
}

/// Whether the module also takes the length of `subject` as a number, which then serves for both.
pub fn is_counted(subject: &BoundExpr<'_>) -> bool {
    let tests = ModuleTests::of(subject, &Property::Length);
    let is_number = |(length, _): &(BoundExpr<'_>, PropertyTest<'_>)| {
        let parent = length.argument.value().parent_of(length.expr);
        parent.is_none_or(|parent| PropertyTest::presence(&length.child(parent)).is_none())
    };
    !tests.overrides.is_empty() || tests.plain.iter().any(is_number)
}

/// The resources whose `count` or `for_each` reads what `subject` reads first, in source order.
pub fn resources_decided_by<'p>(subject: &BoundExpr<'p>) -> Vec<&'p Declaration> {
    let (scope, wanted) = (subject.scope, first_referent(subject).and_then(name_of));
    let reads_it = |resource: &&'p Declaration| {
        let references = scope.repetition(resource).map(|(_, node)| references_behind(&node));
        let mut names = references.into_iter().flatten().map(|it| name_of(it.referent));
        wanted.is_some() && names.any(|name| name == wanted)
    };
    scope.module().declarations_of("resource").filter(reads_it).collect()
}

fn first_referent<'p>(node: &BoundExpr<'p>) -> Option<Referent<'p>> {
    Some(Reference::all_in(node.module(), node.expr).first()?.referent)
}

fn name_of(referent: Referent<'_>) -> Option<(&str, &str)> {
    match referent {
        Referent::Variable(name) => Some(("var", name)),
        Referent::Local(name) => Some(("local", name)),
        Referent::Block(block) => Some((block.block().labels.first()?, block.name())),
        Referent::Builtin(..) | Referent::Undeclared => None,
    }
}

/// Goes inside each expression for which `visit` returns true.
fn for_each_deciding_expr<'p>(scope: Scope<'p>, visit: &mut impl FnMut(&BoundExpr<'p>) -> bool) {
    for argument in deciding_arguments(scope.module()) {
        let whole = scope.node(argument);
        argument.value().walk(&mut |expr: &'p Expr, _| {
            use ExprKind::{Binary, Call, Conditional, For, Unary};
            !matches!(expr.kind, Binary(..) | Call(_) | Conditional(_) | For(_) | Unary(..))
                || visit(&whole.child(expr))
        });
    }
}

/// Each local, `count` and `for_each`, and each argument of a call.
pub fn deciding_arguments(module: &Module) -> impl Iterator<Item = Argument<'_>> {
    module.declarations().iter().flat_map(|block| match block.kind() {
        "locals" | "module" => block.arguments(),
        _ => ["count", "for_each"].iter().filter_map(|name| block.argument(name)).collect(),
    })
}
