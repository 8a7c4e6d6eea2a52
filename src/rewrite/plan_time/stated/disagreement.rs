//! Finds a stated count or flag that is not what its value gives.
//!
//! A guard tells only during an apply, and only where there is one and it has an instance to run in.

use super::existing::ExistingOverride;
use super::module_tests::overrides;
use super::value::StatedValue;
use crate::eval::value::Value;
use crate::eval::{BoundExpr, HelperKind, Plan, Scope, Stage, World, one_line};
use crate::rewrite::plan_time::deriver::{Deriver, planned};
use crate::rewrite::plan_time::property::Property;
use crate::rewrite::plan_time::simulation::SimulationCheck;
use crate::rewrite::{Decline, Settings};
use crate::semantic::Fuel;
use crate::syntax::{ExprKind, Location};
use crate::workspace::{Declaration, Target};

pub struct Disagreement {
    /// Where the wrong value is written.
    pub location: Location,
    pub message: String,
    /// What tffix takes for granted, if it cannot be sure.
    pub doubt: Option<String>,
}

/// A plan of the same deployment, as if it were applied.
struct Simulation(Plan);

impl Disagreement {
    /// In what `block` states: a call by its arguments, a `locals` block by its values.
    pub fn in_block<'p>(
        scope: Scope<'p>,
        block: &'p Declaration,
        kinds: &[HelperKind],
    ) -> Option<Self> {
        let called = match block.kind() {
            "locals" => None,
            "module" => match scope.target(block) {
                Target::Module(called) => Some(scope.plan.tree.module(called)),
                _ => return None,
            },
            _ => return None,
        };
        let mut helpers = block.arguments();
        helpers.retain(|it| {
            let may_state = match called {
                Some(called) => called
                    .declaration("variable", &[it.name()])
                    .is_some_and(|it| kinds.iter().any(|kind| kind.is_declared_as(it))),
                None => matches!(
                    it.value().unwrapped().kind,
                    ExprKind::Call(_) | ExprKind::Conditional(_)
                ),
            };
            may_state && kinds.iter().any(|kind| kind.stem_of(it.name()).is_some())
        });
        if helpers.is_empty() {
            return None;
        }
        let scopes = scope.plan.top().instances_at(&scope.call_path()).into_iter();
        if called.is_none() {
            let mut locals = scopes.flat_map(|scope| helpers.iter().map(move |&it| scope.node(it)));
            return locals.find_map(|local| {
                let existing = ExistingOverride::of(&local.unwrapped())?;
                Self::of(
                    &existing,
                    existing.local().filter(|_| existing.variable().is_none())?,
                    kinds,
                )
            });
        }
        scopes.flat_map(|it| it.children(block)).flat_map(overrides).find_map(|existing| {
            let name =
                existing.variable().filter(|name| helpers.iter().any(|it| it.name() == *name))?;
            Self::of(&existing, name, kinds)
        })
    }

    /// Either of the two may be the one that its author means.
    pub fn decline() -> Decline {
        Decline::Because("Correct the stated value, or the value that it is about.".to_owned())
    }

    fn of(existing: &ExistingOverride<'_>, name: &str, kinds: &[HelperKind]) -> Option<Self> {
        let fuel = Fuel::default();
        let deriver = Deriver::new(&existing.test.subject, &fuel, Settings::default());
        let value =
            StatedValue::of(&existing.test, &deriver).filter(|it| kinds.contains(&it.kind()))?;
        // `coalesce(var.node_count, length(var.subnets))` lets a caller choose another number.
        let stem = value.kind().stem_of(name)?;
        if !stem.contains(&value.stem()) && !name.starts_with("create_") {
            return None;
        }
        let stated =
            existing.stated.value().ok().filter(|it| !it.is_null() && it.is_wholly_known())?;
        let (actual, doubt) = value.actual(existing)?;
        let flip = |it: &Value| {
            it.as_bool().map_or(it.clone(), |it| Value::bool(it != existing.test.negated))
        };
        let (key, stated, actual) = match (stated.entries(), actual.entries()) {
            (Some(flags), Some(actual)) => flags.iter().find_map(|(key, flag)| {
                let actual = actual.get(key).filter(|it| differ(flag, it))?;
                Some((format!("[{key:?}]"), flag.clone(), actual.clone()))
            })?,
            _ => (String::new(), stated, flip(&actual)),
        };
        let subject = one_line(value.subject.text());
        let truth = match (&value.property, actual.as_bool()) {
            (Property::Length, _) => format!("the length of `{subject}` is {actual}"),
            (_, Some(holds)) if holds != existing.test.negated => format!("`{subject}` is set"),
            _ => format!("`{subject}` is not set"),
        };
        differ(&stated, &actual).then(|| Self {
            location: existing.stated.resolved().location(),
            message: format!("`{name}{key}` is {stated}, but {truth}"),
            doubt,
        })
    }
}

fn differ(stated: &Value, actual: &Value) -> bool {
    stated.as_bool().zip(actual.as_bool()).is_some_and(|(stated, actual)| stated != actual)
        || stated
            .as_number()
            .zip(actual.as_number())
            .is_some_and(|(stated, actual)| stated != actual)
}

impl<'p> StatedValue<'_, 'p> {
    /// The property as it will be after an apply, with what that assumes.
    fn actual(&self, existing: &ExistingOverride<'p>) -> Option<(Value, Option<String>)> {
        let read = |scope: Scope<'_>| {
            let at = |node: &BoundExpr<'p>| scope.node(node.argument).child(node.expr);
            let value = match self.is_per_element() {
                true => at(&existing.actual).value().ok(),
                false => planned(&at(&self.subject), &self.property),
            };
            value.filter(Value::is_wholly_known)
        };
        let scope = self.subject.scope;
        read(scope).map(|value| (value, None)).or_else(|| self.derived_value()).or_else(|| {
            let top = scope.plan.top();
            let check =
                SimulationCheck::of(&self.whole(), &self.property, top, self.deriver.flow.fuel);
            let world = World::at(Stage::SimulatedApply { reversed: false });
            let simulate =
                || Simulation(Plan::new(&scope.plan.tree, &scope.plan.deployment, world.clone()));
            let simulation = check.is_sound().then(|| top.studied(simulate))?;
            Some((read(same_instance(scope, &simulation.0)?)?, None))
        })
    }

    /// What tffix would state, in the module or at the nearest call that can tell.
    fn derived_value(&self) -> Option<(Value, Option<String>)> {
        let callers = std::iter::successors(self.subject.scope.caller(), |it| it.scope.caller());
        let calls = callers.filter_map(|it| {
            Some(BoundExpr::new(it.scope, it.call.argument("source")?, it.instance.bindings))
        });
        let own = self.subject.child(self.subject.argument.value());
        [own].into_iter().chain(calls).find_map(|place| {
            let code = self.derived_at(&place).ok().filter(|it| it.needs().changes.is_empty())?;
            let is_derived = code.needs().inputs.is_empty();
            let value = code.value_at(&place).filter(|it| is_derived && it.is_wholly_known())?;
            Some((value, code.needs().risks.pop().map(|risk| risk.reason)))
        })
    }
}

fn same_instance<'s>(scope: Scope<'_>, plan: &'s Plan) -> Option<Scope<'s>> {
    let Some(caller) = scope.caller() else { return Some(plan.top()) };
    let outer = same_instance(caller.scope, plan)?;
    let mut children =
        outer.children(&outer.module().declarations()[caller.call.index]).into_iter();
    children.find(|child| child.caller().is_some_and(|it| it.instance.key == caller.instance.key))
}
