//! Where a configuration stops with an error.

use std::collections::BTreeSet;

use crate::engine::verify::changed_nodes::ChangedNodes;
use crate::eval::expression::Bindings;
use crate::eval::value::Type;
use crate::eval::{BoundExpr, Instance, Plan, Reference, Referent, Scope};
use crate::syntax::{Expr, ExprKind};
use crate::workspace::{Argument, Declaration, Target};

/// The addresses of the blocks and locals that fail, among those that `is_wanted` picks in the
/// module calls that it picks. It picks none outside `among`.
pub fn failing(
    plan: &Plan,
    among: &ChangedNodes,
    is_wanted: &dyn Fn(&str) -> bool,
) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    any_failing(plan, Some(among), is_wanted, &mut |address| {
        found.insert(address.to_owned());
        false
    });
    found
}

/// Whether `counts` holds for one of them. No more is evaluated than it takes to tell.
pub fn any_failing(
    plan: &Plan,
    among: Option<&ChangedNodes>,
    is_wanted: &dyn Fn(&str) -> bool,
    counts: &mut dyn FnMut(&str) -> bool,
) -> bool {
    let mut waiting = vec![plan.top()];
    while let Some(scope) = waiting.pop() {
        let mut address = scope.static_prefix();
        let prefix = address.len();
        let all = || scope.module().declarations().iter().collect();
        for block in among.map_or_else(all, |among| among.declarations_in(scope)) {
            plan.context.renew_allowance();
            if block.kind() != "locals" {
                address.truncate(prefix);
                block.write_address(&mut address);
                if is_wanted(&address) {
                    if fails(scope, block, is_wanted) && counts(&address) {
                        return true;
                    }
                    waiting.extend(
                        (block.kind() == "module")
                            .then(|| scope.children(block))
                            .into_iter()
                            .flatten(),
                    );
                }
                continue;
            }
            for local in block.arguments() {
                address.truncate(prefix);
                address.extend(["local.", local.name()]);
                let fails = || scope.local(&local.attribute.name).is_ok() && plan.has_failed(local);
                if is_wanted(&address) && fails() && counts(&address) {
                    return true;
                }
            }
        }
    }
    false
}

fn fails<'p>(scope: Scope<'p>, block: &'p Declaration, is_wanted: &dyn Fn(&str) -> bool) -> bool {
    let expansion = scope.expansion(block);
    match block.kind() {
        "variable" if takes_anything(scope, block) => return false,
        "variable" => drop(scope.variable(&block.name().into())),
        "output" => drop(scope.output(block)),
        "module" if matches!(scope.target(block), Target::Module(_)) => {
            let call = scope.static_address(block);
            let inputs = block.inputs().filter(|it| can_fail(scope, it.value()));
            for input in inputs.filter(|it| is_wanted(&format!("{call}.var.{}", it.name()))) {
                let passed = |it: &Instance| BoundExpr::new(scope, input, it.bindings.clone());
                expansion.instances.iter().for_each(|it| drop(passed(it).value_or_opaque()));
            }
        }
        "resource" | "data" | "module" => {
            expansion.instances.iter().for_each(|it| drop(scope.arguments(block, it, None)));
        }
        _ => return false,
    }
    let breaks_condition = |bindings: &Bindings| {
        let is_false = |condition| {
            let value = BoundExpr::new(scope, condition, bindings.clone()).value();
            value.map_or(true, |value| value.as_bool() == Some(false))
        };
        conditions(block).into_iter().any(is_false)
    };
    expansion.invalid
        || crate::semantic::all_arguments(block).into_iter().any(|it| scope.plan.has_failed(it))
        || expansion.instances.iter().any(|instance| breaks_condition(&instance.bindings))
}

fn takes_anything(scope: Scope<'_>, variable: &Declaration) -> bool {
    scope.variable_type(variable) == Type::Any && variable.nested_blocks().is_empty()
}

/// A list of whole blocks cannot, and it is what takes the most work to evaluate.
fn can_fail(scope: Scope<'_>, expr: &Expr) -> bool {
    match &expr.unwrapped().kind {
        ExprKind::Tuple(items) => items.iter().any(|item| can_fail(scope, item)),
        _ => !Reference::parse(scope.module(), expr)
            .is_some_and(|it| it.rest.is_empty() && matches!(it.referent, Referent::Block(_))),
    }
}

/// Those of its `validation` and `precondition` blocks.
fn conditions(block: &Declaration) -> Vec<Argument<'_>> {
    let mut found = Vec::new();
    for (file, nested) in block.nested_blocks() {
        for check in nested.body.blocks.iter().chain([nested]) {
            if matches!(check.kind.as_str(), "validation" | "precondition") {
                found.extend(
                    check.body.attribute("condition").map(|attribute| Argument { file, attribute }),
                );
            }
        }
    }
    found
}
