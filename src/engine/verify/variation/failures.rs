//! Where a configuration stops with an error.

use std::collections::BTreeSet;

use crate::eval::expression::Bindings;
use crate::eval::{BoundExpr, Plan, Scope};
use crate::workspace::{Argument, Declaration};

/// The addresses of the blocks and locals that fail, among those that `is_wanted` picks.
pub fn failing(plan: &Plan, is_wanted: &dyn Fn(&str) -> bool) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    plan.top().for_each_scope(&mut |scope| {
        let prefix = scope.static_prefix();
        for block in scope.module().declarations() {
            plan.context.renew_allowance();
            if block.kind() != "locals" {
                let address = format!("{prefix}{}", block.address());
                found.extend(Some(address).filter(|it| is_wanted(it) && fails(scope, block)));
                continue;
            }
            for local in block.arguments() {
                let address = format!("{prefix}local.{}", local.name());
                let fails = || scope.local(&local.attribute.name).is_ok() && plan.has_failed(local);
                found.extend(Some(address).filter(|it| is_wanted(it) && fails()));
            }
        }
    });
    found
}

fn fails<'p>(scope: Scope<'p>, block: &'p Declaration) -> bool {
    let expansion = scope.expansion(block);
    match block.kind() {
        "variable" => drop(scope.variable(&block.name().into())),
        "output" => drop(scope.output(block)),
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
