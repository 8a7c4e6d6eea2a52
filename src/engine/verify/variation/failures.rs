//! Where a configuration stops with an error.

use std::collections::BTreeSet;

use crate::engine::verify::changed_nodes::ChangedNodes;
use crate::eval::expression::Bindings;
use crate::eval::value::Type;
use crate::eval::{BoundExpr, Instance, Plan, Reference, Referent, Scope};
use crate::semantic::{Role, all_arguments, usages_of_variable};
use crate::syntax::{Expr, ExprKind};
use crate::workspace::{Argument, Declaration, Target};

/// A search for the blocks and locals that fail.
pub struct Failures<'a> {
    /// Picks addresses. A module call that it does not pick is not entered.
    pub is_wanted: &'a dyn Fn(&str) -> bool,
    /// It picks none outside these.
    pub among: Option<&'a ChangedNodes>,
    /// A plan of the same tree. A module instance that has the same inputs there is not entered.
    pub unlike: Option<&'a Plan>,
    /// Whether the arguments of resources count, besides their conditions.
    pub in_arguments: bool,
}

impl Failures<'_> {
    pub fn all(&self, plan: &Plan) -> BTreeSet<String> {
        let mut found = BTreeSet::new();
        self.any(plan, &mut |address| {
            found.insert(address.to_owned());
            false
        });
        found
    }

    /// Whether `counts` holds for one of them. No more is evaluated than it takes to tell.
    pub fn any(&self, plan: &Plan, counts: &mut dyn FnMut(&str) -> bool) -> bool {
        let unlike = self.unlike.filter(|other| other.world.results == plan.world.results);
        let (is_wanted, mut waiting) = (self.is_wanted, vec![(plan.top(), unlike.map(Plan::top))]);
        while let Some((scope, twin)) = waiting.pop() {
            if twin.is_some_and(|twin| has_same_inputs(scope, twin)) {
                continue;
            }
            let mut address = scope.static_prefix();
            let prefix = address.len();
            let all = || scope.module().declarations().iter().collect();
            for block in self.among.map_or_else(all, |among| among.declarations_in(scope)) {
                plan.context.renew_allowance();
                if block.kind() != "locals" {
                    address.truncate(prefix);
                    block.write_address(&mut address);
                    if !is_wanted(&address) {
                        continue;
                    } else if self.fails(scope, block) && counts(&address) {
                        return true;
                    } else if block.kind() == "module" {
                        let children = scope.children(block).into_iter();
                        waiting.extend(
                            children.map(|it| (it, twin.and_then(|twin| twin_of(it, twin)))),
                        );
                    }
                    continue;
                }
                for local in block.arguments() {
                    address.truncate(prefix);
                    address.extend(["local.", local.name()]);
                    let fails =
                        || scope.local(&local.attribute.name).is_ok() && plan.has_failed(local);
                    if is_wanted(&address) && fails() && counts(&address) {
                        return true;
                    }
                }
            }
        }
        false
    }

    fn fails<'p>(&self, scope: Scope<'p>, block: &'p Declaration) -> bool {
        let (is_wanted, expansion) = (self.is_wanted, scope.expansion(block));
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
            "resource" if !self.in_arguments => {}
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
            || all_arguments(block).into_iter().any(|it| scope.plan.has_failed(it))
            || expansion.instances.iter().any(|instance| breaks_condition(&instance.bindings))
    }
}

/// The same instance in another plan, given the twin of its caller.
fn twin_of<'t>(child: Scope<'_>, callers_twin: Scope<'t>) -> Option<Scope<'t>> {
    let caller = child.caller()?;
    let call = &callers_twin.module().declarations()[caller.call.index];
    callers_twin.plan.context.renew_allowance();
    callers_twin.child(call, callers_twin.expansion(call).place_of(&caller.instance.key)?)
}

/// Never for the top module, whose inputs are the ones that are varied.
fn has_same_inputs(scope: Scope<'_>, twin: Scope<'_>) -> bool {
    let Some(caller) = scope.caller() else { return false };
    caller.call.inputs().all(|input| {
        let name = &input.attribute.name;
        if !can_fail(caller.scope, input.value()) && is_only_waited_for(scope, name) {
            return true;
        }
        [scope, twin].iter().for_each(|it| it.plan.context.renew_allowance());
        scope
            .variable(name)
            .is_ok_and(|own| twin.variable(name).is_ok_and(|it| own.is_identical(&it)))
    })
}

/// Whether nothing in the module can tell one value of the variable from another.
fn is_only_waited_for(scope: Scope<'_>, name: &str) -> bool {
    let module = scope.module();
    module.declaration("variable", &[name]).is_some_and(|it| takes_anything(scope, it))
        && usages_of_variable(module, name).iter().all(|it| it.role() == Role::DependsOn)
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
