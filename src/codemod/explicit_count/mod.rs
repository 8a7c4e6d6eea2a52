//! Counts instances by a number that a plan knows, and not by the length of an apply-time list.

mod at_call;

use crate::codemod::definition::{Codemod, Diagnostic, Inspection};
use crate::eval::value::Type;
use crate::eval::{BoundExpr, Fault, HelperKind, Scope};
use crate::rewrite::plan_time::{
    Candidate, Disagreement, PropertyTest, TestKind, UnknownTest, find_candidates, proposals,
};
use crate::rewrite::{Attempt, Code, Decline, Settings, any_proposal, make};
use crate::semantic::Fuel;
use crate::syntax::ExprKind;
use crate::workspace::Declaration;

pub static CODEMOD: Codemod = Codemod {
    name: "explicit-count",
    summary: "Count instances by a known number, not by the length of an apply-time list",
    manual: include_str!("../../../codemods/explicit-count/README.md"),
    opt_in: false,
    repair: Some(repair),
    fallback: None,
    inspection: Some(Inspection { detect, propose: |_, _| Err(Disagreement::decline()) }),
    rules: None,
};

const KEYED_BY_INDEX: &str =
    "Its keys are indexes already, so a count is worth adding only once a caller fails.";

fn repair(fault: &Fault<'_>, settings: Settings) -> Attempt {
    let fuel = Fuel::default();
    let candidates = find_candidates(fault, &TestKind { counts: true, recognise }, &fuel);
    let at_call = match candidates.first().ok_or(Decline::NotApplicable)? {
        Candidate::Test(UnknownTest { node, .. })
            if node.scope.has_hypothetical_caller()
                && matches!(node.expr.kind, ExprKind::For(_)) =>
        {
            return Err(Decline::Because(KEYED_BY_INDEX.to_owned()));
        }
        Candidate::Test(found) => at_call::with_known_length(&found.test.subject, &fuel, settings),
        Candidate::Unstated(_) => None,
    };
    let mut results = proposals(&candidates, &fuel, settings);
    if let Some(fix) = at_call {
        results.insert(if fix.is_best { 0 } else { results.len() }, Ok(fix.proposal));
    }
    any_proposal(results)
}

fn recognise<'p>(node: &BoundExpr<'p>, _: bool) -> Option<UnknownTest<'p>> {
    let is_list = |test: &PropertyTest<'_>| {
        test.subject.is_apply_time()
            && !matches!(test.subject.ty(), Type::Set(_) | Type::Map(_) | Type::Object(_))
    };
    if let Some(test) = PropertyTest::indexes(node).filter(is_list) {
        return Some(UnknownTest { replacement: over_indexes, ..UnknownTest::new(node, test) });
    }
    let test = PropertyTest::length(node).filter(|test| test.subject.ty() != Type::String)?;
    Some(UnknownTest::new(node, test))
}

/// Has a `for` run over the indexes of its list.
fn over_indexes(found: &UnknownTest<'_>, length: Code) -> Code {
    let ExprKind::For(each) = &found.node.expr.kind else { return length };
    let index = each.clause.key_name.as_deref().unwrap_or_default();
    let element = Code::of(&found.test.subject).index(&make::name(index));
    let mut holes = vec![
        (each.clause.names_span, make::for_names(None, index)),
        (each.clause.collection.span, make::call("range", [length])),
    ];
    let reads = each.value.spans_of_name(&each.clause.value_name);
    holes.extend(reads.into_iter().map(|span| (span, element.clone())));
    Code::edited(&found.node, &holes)
}

fn detect<'p>(scope: Scope<'p>, block: &'p Declaration) -> Option<Diagnostic> {
    Disagreement::in_block(scope, block, &[HelperKind::Count]).map(Diagnostic::from)
}
