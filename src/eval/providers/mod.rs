//! What tffix knows of providers without having their schemas.
//!
//! A configured attribute is known and any other is apply-time, but for the rows of `attributes.tsv`
//! and the results that are computed here.

pub mod facts;
mod formats;
mod kubectl;
mod models;
mod table;

pub use formats::{Format, Part, ProviderValue, TypeAttribute};
pub use kubectl::{manifest_keys, matching_files};
use table::{Row, Unset};

use super::results::OtherResults;
use super::value::{Cause, OtherAttributes, Type, Value};
use super::{Attributes, Instance, Scope};
use crate::workspace::Declaration;

/// The instance whose results are wanted.
pub struct Subject<'a, 'p> {
    pub scope: Scope<'p>,
    pub block: &'p Declaration,
    pub instance: &'a Instance,
    pub others: &'a OtherResults,
}

impl Subject<'_, '_> {
    pub fn argument(&self, name: &str) -> Option<Value> {
        self.scope
            .arguments(self.block, self.instance, Some(name))
            .remove(name)
            .filter(|value| !value.is_null())
    }

    /// The argument `name`, or what the plan has in its place.
    fn attribute(&self, name: &str) -> Value {
        self.argument(name).unwrap_or_else(|| result(self.others, name))
    }
}

/// `aws_vpc`, `data.aws_ami`, or `module`.
pub fn schema_name(block: &Declaration) -> String {
    let ty = block.type_name().unwrap_or_default();
    match block.kind() {
        "resource" => ty.to_owned(),
        "module" => "module".to_owned(),
        kind => format!("{kind}.{ty}"),
    }
}

/// Converts arguments to their schema's types, and drops the nulls that a provider fills in.
pub(super) fn adjust_arguments(scope: Scope<'_>, block: &Declaration, arguments: &mut Attributes) {
    let schema = schema_name(block);
    arguments.retain(|name, value| !value.is_null() || !is_generated_when_null(&schema, name));
    for (name, value) in arguments {
        if let Some(row) = table::row(&schema, name)
            && let Ok(converted) = value.convert(&row.ty(), &scope.plan.context)
        {
            *value = converted;
        }
        if block.kind() == "resource" && schema != "terraform_data" {
            *value = value.without_facts();
        }
    }
}

fn is_generated_when_null(schema: &str, name: &str) -> bool {
    match table::row(schema, name) {
        Some(row) => row.unset != Unset::Default(serde_json::Value::Null),
        None => {
            matches!(name, "id" | "name" | "bucket" | "identifier")
                || formats::is_part(schema, name)
        }
    }
}

/// Adds the results that follow from the arguments: all of them, or `only` one.
pub(super) fn add_results(
    subject: &Subject<'_, '_>,
    only: Option<&str>,
    attributes: &mut Attributes,
) {
    let mut add = |name: &str, compute: &dyn Fn() -> Option<Value>| {
        if only.is_none_or(|only| only == name) && !attributes.contains_key(name) {
            attributes.extend(compute().map(|value| (name.into(), value)));
        }
    };
    for (name, model) in models::of(&subject.others.schema) {
        add(name, &|| model(subject));
    }
    for (name, value) in formats::simulated(subject) {
        add(&name, &|| Some(value.clone()));
    }
    if let Some(name) = only.filter(|_| subject.scope.plan.world.simulation().is_some()) {
        add(name, &|| models::simulated_list(subject, name));
    }
    for row in table::rows(&subject.others.schema) {
        if let Unset::Follows(arguments) = &row.unset {
            add(row.name, &|| planned_from(arguments, row, subject));
        }
    }
}

fn planned_from(arguments: &[&str], row: &Row, subject: &Subject<'_, '_>) -> Option<Value> {
    let is_known = !arguments.iter().any(|name| subject.attribute(name).holds_apply_time());
    is_known.then(|| subject.others.unknown(row.name, row.ty(), Cause::Unread))
}

/// Where the table lists every attribute of a type, adds those missing and says so.
pub(super) fn add_remaining(
    block: &Declaration,
    others: &OtherResults,
    attributes: &mut Attributes,
) -> bool {
    let Some(names) = table::all_attributes(&schema_name(block)) else { return false };
    for name in names {
        attributes.entry(name.into()).or_insert_with(|| others.get(name));
    }
    true
}

/// An attribute that is neither configured nor modelled.
pub(super) fn result(others: &OtherResults, name: &str) -> Value {
    listed_result(others, name)
        .unwrap_or_else(|| others.unknown(name, type_by_name(name), others.cause))
}

/// What the table says of an attribute, or of one in a nested block: `metadata.uid`.
pub(super) fn listed_result(others: &OtherResults, path: &str) -> Option<Value> {
    let row = table::row(&others.schema, path)?;
    Some(match &row.unset {
        Unset::Default(value) => Value::from_json(value),
        Unset::Planned => others.unknown(path, row.ty(), Cause::Unread),
        Unset::Apply | Unset::Follows(_) => others.unknown(path, row.ty(), others.cause),
    })
}

/// The type matters: `flatten` of an unknown string has a known length, and of anything else not.
fn type_by_name(name: &str) -> Type {
    const STRINGS: &[&str] = &[
        "id", "arn", "name", "email", "link", "url", "uri", "endpoint", "address", "ip", "block",
        "hex", "dec", "fqdn", "json", "pem", "member", "number", "key", "content", "rendered",
        "region", "zone", "bucket", "hostname", "dns",
    ];
    let last_word = name.rsplit('_').next().unwrap_or(name);
    if STRINGS.contains(&last_word) { Type::String } else { Type::Any }
}
