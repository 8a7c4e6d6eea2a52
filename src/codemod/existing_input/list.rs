//! A list that takes the place of one that the module works out, such as `distinct_domain_names`.

use super::Carrier;
use crate::eval::value::Value;
use crate::eval::{BoundExpr, Scope};
use crate::rewrite::{Code, Trial, make};
use crate::semantic::{Usage, usages_of_variable};
use crate::syntax::ExprKind;
use crate::workspace::Declaration;

/// What the code around each use of `input` gives in a simulated apply, in the caller's own terms.
pub fn values(carrier: &Carrier<'_, '_>, input: &Declaration) -> Vec<Code> {
    let plan = Trial::unedited(carrier.own.fault).simulation();
    let instances = plan.top().instances_at(&carrier.own.called.call_path());
    let Some(&called) = instances.first() else { return Vec::new() };
    let passed = passed_strings(called);
    let element = |value: &Value| {
        let text = value.as_str()?;
        let written = passed.iter().find(|it| it.known_text().as_deref() == Some(text));
        written.map(Code::of).or_else(|| (!value.holds_placeholder()).then(|| make::string(text)))
    };
    let list = |usage: &Usage<'_>| {
        let around = usage.parent().filter(|it| it.as_call().is_some_and(|it| it.name != "length"));
        let node = called.node(usage.argument);
        let value = node.child(around.unwrap_or(node.expr)).value().ok()?;
        Some(make::tuple(value.items()?.iter().map(element).collect::<Option<Vec<_>>>()?))
    };
    let risk = format!(
        "`{}` repeats what the module works out from `{}`, and must be kept in step with that.",
        input.name(),
        carrier.variable.name()
    );
    let mut lists =
        Vec::from_iter(usages_of_variable(called.module(), input.name()).iter().filter_map(list));
    lists.dedup();
    lists.into_iter().map(|list| list.at_risk(risk.clone())).collect()
}

/// The arguments of the call, and the elements of those that are written as lists.
fn passed_strings(called: Scope<'_>) -> Vec<BoundExpr<'_>> {
    let variables = called.module().declarations_of("variable");
    let passed = variables.filter_map(|variable| called.passed(variable.name()));
    let parts = passed.flat_map(|node| match &node.expr.unwrapped().kind {
        ExprKind::Tuple(items) => items.iter().map(|item| node.child(item)).collect(),
        _ => vec![node],
    });
    parts.collect()
}
