//! Replaces a test of whether an apply-time value is set with a condition that a plan knows.

use crate::codemod::definition::{Codemod, Diagnostic, Inspection};
use crate::eval::{BoundExpr, Fault, HelperKind, Scope};
use crate::rewrite::plan_time::{
    Candidate, Deriver, Disagreement, Property, PropertyTest, TestKind, UnknownTest,
    find_candidates, passed_argument, proposals, replace_argument,
};
use crate::rewrite::{Attempt, Code, Decline, Proposal, Settings, any_proposal, code, make};
use crate::semantic::Fuel;
use crate::syntax::{Expr, ExprKind};
use crate::workspace::Declaration;

pub static CODEMOD: Codemod = Codemod {
    name: "presence-flag",
    summary: "Say with a known condition whether an apply-time value is set",
    manual: include_str!("../../../codemods/presence-flag/README.md"),
    opt_in: false,
    repair: Some(repair),
    fallback: None,
    inspection: Some(Inspection { detect, propose: |_, _| Err(Disagreement::decline()) }),
    rules: None,
};

fn repair(fault: &Fault<'_>, settings: Settings) -> Attempt {
    let fuel = Fuel::default();
    let candidates = find_candidates(fault, &TestKind { counts: false, recognise }, &fuel);
    let at_call = match candidates.first().ok_or(Decline::NotApplicable)? {
        Candidate::Test(found) => not_null_at_call(&found.test, &fuel, settings),
        Candidate::Unstated(_) => None,
    };
    any_proposal(proposals(&candidates, &fuel, settings).into_iter().chain(at_call.map(Ok)))
}

fn recognise<'p>(node: &BoundExpr<'p>, is_counted: bool) -> Option<UnknownTest<'p>> {
    let (test, operands) = PropertyTest::presence_in_chain(node)?;
    // One number says more simply how many elements of a list of strings are set.
    let is_for_explicit_count = is_counted && matches!(test.subject.expr.kind, ExprKind::Name(_));
    let is_left = is_for_explicit_count || filters_written_set(&test.subject);
    let found = UnknownTest::new(&node.child(operands[0]), test);
    (!is_left).then(|| UnknownTest { other_half: operands.get(1).copied(), ..found })
}

/// `for_each = toset([for id in [a, b] : id if id != null])` needs new keys too, and static-keys
/// writes both at once.
fn filters_written_set(subject: &BoundExpr<'_>) -> bool {
    let whole = subject.argument.value();
    let Some([list]) = whole.arguments_of("toset") else { return false };
    let ExprKind::For(each) = &list.unwrapped().kind else { return false };
    let is_element = |expr: &Expr| expr.is_name(&each.clause.value_name);
    subject.argument.name() == "for_each"
        && matches!(each.clause.collection.kind, ExprKind::Tuple(_))
        && is_element(subject.expr)
        && is_element(&each.value)
}

/// Since 1.6 a plan knows that `coalesce` does not give null.
fn not_null_at_call(test: &PropertyTest<'_>, fuel: &Fuel, settings: Settings) -> Option<Proposal> {
    let mut deriver = Deriver::new(&test.subject, fuel, settings);
    deriver.flow.stop_at = test.subject.scope.plan.top();
    let passed = passed_argument(&test.subject, &deriver.flow)
        .filter(|_| test.property == Property::NotNull)?;
    let is_set =
        deriver.at(&passed).derive_without_input(&passed, &Property::NotNullOrEmpty).ok()?;
    let not_null = code!("coalesce(_value)", value = Code::of(&passed));
    replace_argument(&passed, &is_set.choose(&not_null, &make::null())).ok()
}

fn detect<'p>(scope: Scope<'p>, block: &'p Declaration) -> Option<Diagnostic> {
    let kinds = [HelperKind::Flag, HelperKind::FlagPerElement];
    Disagreement::in_block(scope, block, &kinds).map(Diagnostic::from)
}
