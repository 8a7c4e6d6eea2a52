//! What a provider's plan makes of the arguments and nested blocks that it is given.

use std::cell::LazyCell;
use std::rc::Rc;

use smol_str::{SmolStr, format_smolstr};

use super::schema::{Schema, parse_type};
use super::table::Unset;
use super::{formats, result};
use crate::eval::expression::Context;
use crate::eval::results::OtherResults;
use crate::eval::value::{OtherAttributes, Type, Value};
use crate::eval::{Attributes, Instance, Scope};
use crate::workspace::{Declaration, Presence};

/// Converts arguments to their schema's types, and drops those that the provider fills in.
pub fn adjust_arguments<'p>(
    scope: Scope<'p>,
    block: &'p Declaration,
    instance: &Instance,
    arguments: &mut Attributes,
) {
    if arguments.is_empty() {
        return;
    }
    let (schema, results) =
        (scope.schema(block), LazyCell::new(|| scope.other_results(block, instance)));
    Planner { schema: &schema, context: &scope.plan.context, results: &|| Rc::clone(&results) }
        .adjust("", arguments);
    if block.kind() == "resource" && schema.name != "terraform_data" {
        arguments.iter_mut().for_each(|(_, value)| *value = value.without_facts());
    }
}

struct Planner<'a> {
    schema: &'a Schema,
    context: &'a Context,
    results: &'a dyn Fn() -> Rc<OtherResults>,
}

impl Planner<'_> {
    /// `prefix` is empty, or the path of a nested block and a dot.
    fn adjust(&self, prefix: &str, arguments: &mut Attributes) {
        let path = |name: &SmolStr| {
            if prefix.is_empty() { name.clone() } else { format_smolstr!("{prefix}{name}") }
        };
        arguments.retain(|name, value| !self.is_filled_in(&path(name), value));
        arguments.iter_mut().for_each(|(name, value)| *value = self.planned(&path(name), value));
    }

    fn is_filled_in(&self, path: &str, value: &Value) -> bool {
        let is_empty = value.as_str() == Some("")
            || value.element_count() == Some(0) && value.rest().is_none();
        if !value.is_null() && !is_empty {
            return false;
        }
        match (self.schema.rows.get(path).map(|row| &row.unset), self.schema.member(path)) {
            (Some(Unset::Default(default)), _) => value.is_null() && !default.is_null(),
            // The older SDK cannot tell an empty string or set from none.
            (_, Some(member)) if member.is_computed() => {
                value.is_null()
                    || self.schema.is_legacy() && matches!(member.ty, "string" | "set(string)")
            }
            (_, Some(member)) if member.presence == Presence::Block => {
                *self.schema.unset(path) == Unset::Apply
            }
            // A schema does not show defaults.
            (_, Some(member)) => value.is_null() && parse_type(member.ty).is_primitive(),
            (Some(_), None) => value.is_null(),
            (None, None) => {
                let is_generated = matches!(path, "id" | "name" | "bucket" | "identifier");
                value.is_null() && (is_generated || formats::is_part(&self.schema.name, path))
            }
        }
    }

    fn planned(&self, path: &str, value: &Value) -> Value {
        let Some(member) = self.schema.member(path) else { return value.clone() };
        let ty = parse_type(member.ty);
        let is_nested = member.presence == Presence::Block
            || ty.holds_any() && self.schema.block(path).is_some();
        let value = if is_nested { self.nested(path, value, &ty) } else { value.clone() };
        let value = value.convert(&ty, self.context).unwrap_or(value);
        // The older SDK plans no part of a collection of strings unless it knows them all.
        let is_flat = ty.element().is_some_and(Type::is_primitive);
        match value.apply_time_part().filter(|_| is_flat && self.schema.is_legacy()) {
            Some(part) => part.retyped(ty),
            None => value,
        }
    }

    fn nested(&self, path: &str, value: &Value, ty: &Type) -> Value {
        let each = |item| self.object(path, item);
        let nested = match (value.items(), value.entries(), ty) {
            (Some([only]), _, Type::Any) => each(only),
            (Some(items), ..) => Value::list(items.iter().map(each).collect()),
            (_, Some(entries), Type::Map(_)) => {
                Value::object(entries.iter().map(|(key, it)| (key.clone(), each(it))).collect())
            }
            // JSON does not tell one block from a list of one.
            (_, Some(_), Type::List(_) | Type::Set(_)) => Value::list(vec![each(value)]),
            _ => each(value),
        };
        nested.marked(&value.marks)
    }

    fn object(&self, path: &str, value: &Value) -> Value {
        let Some(mut arguments) = value.entries().cloned() else { return value.clone() };
        let (prefix, results) = (format!("{path}."), (self.results)());
        self.adjust(&prefix, &mut arguments);
        let computed = self.schema.block(path).into_iter().flat_map(|block| block.computed());
        let listed = self.schema.rows.all().filter_map(|row| row.name.strip_prefix(&prefix));
        let unset = computed
            .chain(listed)
            .filter(|name| !arguments.contains_key(*name) && !name.contains('.'));
        let first_computed =
            unset.filter(|it| *self.schema.unset(&format!("{prefix}{it}")) == Unset::Apply).min();
        Value::open_object(arguments, Rc::new(NestedResults { results, prefix, first_computed }))
            .marked(&value.marks)
    }
}

/// The attributes that a nested block leaves out.
#[derive(Debug)]
struct NestedResults {
    results: Rc<OtherResults>,
    prefix: String,
    first_computed: Option<&'static str>,
}

impl OtherAttributes for NestedResults {
    fn get(&self, name: &str) -> Value {
        result(&self.results, &format!("{}{name}", self.prefix))
    }

    fn whole(&self) -> Value {
        self.first_computed.map_or_else(Value::null, |name| self.get(name))
    }
}
