//! The values of input variables.

use std::collections::BTreeMap;
use std::sync::Arc;

use smol_str::SmolStr;

use super::expression::{Bindings, Context, Environment, evaluate};
use super::plan::{Slot, undeclared};
use super::value::{Cause, Constraint, Origin, Result, Stands, Type, Value};
use super::{Inputs, Scope, hypothetical_caller};
use crate::syntax::{Body, Expr, Location, Step};
use crate::workspace::Declaration;

impl<'p> Scope<'p> {
    pub fn variable(self, name: &SmolStr) -> Result<Value> {
        let variable =
            self.module().declaration("variable", &[name]).ok_or_else(|| undeclared("variable"))?;
        self.memoised(Slot::Variable(name.clone()), || {
            let value = self.admitted(variable);
            Ok(if variable.flag("sensitive") == Some(true) { value.sensitive() } else { value })
        })
    }

    /// The declared type of one of this module's variables.
    pub fn variable_type(self, variable: &Declaration) -> Type {
        self.constraint(variable).map_or(Type::Any, |constraint| constraint.ty())
    }

    fn constraint(self, variable: &Declaration) -> Option<Constraint> {
        Constraint::from_expr(variable.argument("type")?.value(), &self.plan.context).ok()
    }

    fn admitted(self, variable: &'p Declaration) -> Value {
        let constraint = self.constraint(variable);
        let ty = || constraint.as_ref().map_or(Type::Any, Constraint::ty);
        let at_top = self.caller().is_none();
        if self.has_hypothetical_caller() {
            return hypothetical_caller::input(self, variable, &ty());
        }
        let given = if at_top {
            self.given(variable)
        } else {
            self.passed(variable.name()).map(|node| node.value_or_opaque())
        };
        let given =
            given.filter(|value| !value.is_null() || variable.flag("nullable") != Some(false));
        let default = variable
            .argument("default")
            .filter(|_| !at_top || self.plan.world.inputs == Inputs::Given);
        let Some(value) = given.or_else(|| Some(self.node(default?).value_or_opaque())) else {
            return self.input(&variable.address(), &ty(), Some(variable.location()));
        };
        let Some(constraint) = &constraint else { return value };
        constraint.admit(value, &self.plan.context).unwrap_or_else(|_| {
            variable.argument("type").into_iter().for_each(|it| self.plan.note_failure(it));
            Value::unknown(
                ty(),
                &Origin::at(Cause::Unread, variable.address(), variable.location()),
            )
        })
    }

    /// A root's input from its value files or its Terragrunt unit.
    fn given(self, variable: &Declaration) -> Option<Value> {
        let (root, name) = (&self.plan.deployment.root, variable.name());
        if let Some(value) = self.plan.world.overrides.get(name) {
            return Some(value.clone());
        }
        let opaque = || {
            self.input(
                &variable.address(),
                &self.variable_type(variable),
                Some(variable.location()),
            )
        };
        let literal =
            |expr: &Expr| evaluate(expr, &self, &Bindings::default()).unwrap_or_else(|_| opaque());
        if let Some(assigned) =
            self.plan.deployment.value_files().rev().find_map(|file| file.body.attribute(name))
        {
            return Some(literal(&assigned.value));
        }
        let unit = root.terragrunt.as_ref()?;
        let strategies = unit.body.blocks_of("include");
        let mut strategies = strategies.filter_map(|it| it.body.attribute("merge_strategy"));
        let is_shallow = strategies.all(|strategy| strategy.value.as_str() == Some("shallow"));
        let mut own = None;
        for file in root.terragrunt_files().rev() {
            let Some(inputs) = file.body.attribute("inputs") else { continue };
            let inputs = evaluate(
                &inputs.value,
                &Unit(&file.body, &self.plan.context),
                &Bindings::default(),
            );
            match inputs.as_ref().ok().and_then(Value::entries) {
                Some(entries) if !entries.contains_key(name) => {}
                Some(entries) if is_shallow => return entries.get(name).cloned(),
                // Any other strategy joins the collections of two files, or leaves one file out.
                Some(entries) if Arc::ptr_eq(file, unit) && entries[name].ty().is_primitive() => {
                    return entries.get(name).cloned();
                }
                Some(entries) if Arc::ptr_eq(file, unit) => own = entries.get(name).cloned(),
                _ => return Some(opaque()),
            }
        }
        // An included file that tffix has not found may set it.
        (unit.body.blocks_of("include").count() > root.terragrunt_includes.len())
            .then(opaque)
            .or(own)
    }

    /// An input that the plan will know and tffix does not.
    pub(super) fn input(self, name: &str, ty: &Type, location: Option<Location>) -> Value {
        if let Some(reversed) = self.plan.world.simulation() {
            return simulated(name, ty, reversed);
        }
        let origin = Origin { cause: Cause::Input, name: name.into(), owner: None, location };
        Value::unknown(ty.clone(), &origin.into())
    }
}

/// A value of type `ty` that switches things on and fills collections, with placeholders for text.
pub fn example_value(label: &str, ty: &Type) -> Value {
    simulated(label, ty, false)
}

fn simulated(label: &str, ty: &Type, reversed: bool) -> Value {
    let part = |name: &str, ty: &Type| simulated(&format!("{label}.{name}"), ty, reversed);
    match ty {
        Type::Any => Value::placeholder(label, Stands::ForAnything, reversed),
        Type::String => Value::placeholder(label, Stands::ForText, reversed),
        Type::Bool => Value::bool(true),
        Type::Number => Value::number(2.0),
        Type::List(item) => Value::list(vec![part("0", item), part("1", item)]),
        Type::Set(item) => Value::set_of((**item).clone(), vec![part("0", item), part("1", item)]),
        Type::Map(item) => {
            let key = |name: &str| part(name, &Type::String).as_str().unwrap_or_default().into();
            Value::object(BTreeMap::from([
                (key("k0"), part("0", item)),
                (key("k1"), part("1", item)),
            ]))
        }
        Type::Tuple(items) => Value::tuple(
            items.iter().enumerate().map(|(at, ty)| part(&at.to_string(), ty)).collect(),
        ),
        Type::Object(fields) => {
            Value::object(fields.iter().map(|(name, ty)| (name.clone(), part(name, ty))).collect())
        }
    }
}

/// A `terragrunt.hcl`. Terragrunt works out all of it before the plan, so nothing in it is apply-time.
struct Unit<'a>(&'a Body, &'a Context);

impl Environment for Unit<'_> {
    fn resolve(&self, root: &str, steps: &[Step]) -> Result<(Value, usize)> {
        let name = steps.first().and_then(Step::attribute).filter(|_| root == "local");
        let local = name.and_then(|name| {
            self.0.blocks_of("locals").find_map(|locals| locals.body.attribute(name))
        });
        match local {
            Some(local) => Ok((
                self.context().deeper(|| evaluate(&local.value, self, &Bindings::default()))?,
                1,
            )),
            None => {
                Ok((Value::unknown(Type::Any, &Origin::unplaced(Cause::Unread, root)), steps.len()))
            }
        }
    }

    fn context(&self) -> &Context {
        self.1
    }
}
