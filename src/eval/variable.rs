//! The values of input variables.

use std::rc::Rc;

use smol_str::SmolStr;

use super::expression::{Bindings, evaluate};
use super::plan::{Slot, undeclared};
use super::value::{Cause, Constraint, Entries, Origin, Result, Stands, Type, Value};
use super::{Inputs, Scope, hypothetical_caller, reuse};
use crate::syntax::{Expr, Location};
use crate::workspace::Declaration;

impl<'p> Scope<'p> {
    pub fn variable(self, name: &SmolStr) -> Result<Value> {
        self.memoised(Slot::Variable(name.clone()), || {
            let variable = self.module().declaration("variable", &[name]).ok_or_else(undeclared)?;
            let value = self.admitted(variable);
            Ok(if variable.flag("sensitive") == Some(true) { value.sensitive() } else { value })
        })
    }

    /// The declared type of one of this module's variables.
    pub fn variable_type(self, variable: &Declaration) -> Type {
        self.constraint(variable).map_or(Type::Any, |(constraint, _)| constraint.ty())
    }

    /// With its code.
    fn constraint(self, variable: &Declaration) -> Option<(Rc<Constraint>, &str)> {
        thread_local!(static CONSTRAINTS: reuse::ByText<Rc<Constraint>> = Default::default());
        let (ty, context) = (variable.argument("type")?, &self.plan.context);
        let code = ty.file.slice(ty.attribute.span);
        let parse = || Constraint::from_expr(ty.value(), context).map(Rc::new);
        Some((reuse::by_text(&CONSTRAINTS, code, context, parse).ok()?, code))
    }

    fn admitted(self, variable: &'p Declaration) -> Value {
        let constraint = self.constraint(variable);
        let ty = || constraint.as_ref().map_or(Type::Any, |(constraint, _)| constraint.ty());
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
        let Some((constraint, code)) = &constraint else { return value };
        let admit = || constraint.admit(value.clone(), &self.plan.context);
        reuse::by_value(code, &value, &self.plan.context, admit).unwrap_or_else(|_| {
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
        if root.has_unread_values {
            return Some(opaque());
        }
        let literal =
            |expr: &Expr| evaluate(expr, &self, &Bindings::default()).unwrap_or_else(|_| opaque());
        if let Some(assigned) =
            self.plan.deployment.value_files().rev().find_map(|file| file.body.attribute(name))
        {
            return Some(literal(&assigned.value));
        }
        let unit = root.terragrunt.as_ref()?;
        unit.inputs.get(name).map(Value::from).or_else(|| unit.has_other_inputs.then(opaque))
    }

    /// An input that the plan will know and tffix does not.
    pub(super) fn input(self, name: &str, ty: &Type, location: Option<Location>) -> Value {
        if let Some(reversed) = self.plan.world.simulation() {
            let label = self.plan.world.deployed_at.get(name).map_or(name, String::as_str);
            return simulated(label, ty, reversed);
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
            Value::object(Entries::from_iter([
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
