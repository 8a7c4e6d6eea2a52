//! What tffix knows of providers without having their schemas.
//!
//! A configured attribute is known and any other is apply-time, but for the rows of `attributes.tsv`
//! and the results that are computed here.

mod kubectl;
mod models;
mod table;

use std::rc::Rc;

pub use kubectl::{manifest_keys, matching_files};
use table::Timing;

use super::resource::{Attributes, OtherResults};
use super::value::{Assumption, Cause, OtherAttributes, Type, Value};
use super::{Instance, Scope};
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
}

/// `aws_vpc`, `data.aws_ami`, or for a module call `module` and its source.
pub fn schema_name(block: &Declaration) -> String {
    let ty = block.block().labels.first().map_or("", |label| label.as_str());
    match block.kind() {
        "resource" => ty.to_owned(),
        "module" => format!(
            "module {}",
            block.argument("source").and_then(|source| source.value().as_str()).unwrap_or("")
        ),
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
    }
}

fn is_generated_when_null(schema: &str, name: &str) -> bool {
    match table::row(schema, name) {
        Some(row) => row.timing != Timing::Null,
        None => matches!(name, "id" | "name" | "bucket" | "identifier"),
    }
}

/// Adds the results that follow from the arguments: all of them, or `only` one.
pub(super) fn add_results(
    subject: &Subject<'_, '_>,
    only: Option<&str>,
    attributes: &mut Attributes,
) {
    for (name, model) in models::of(&subject.others.schema) {
        if only.is_none_or(|only| only == *name)
            && !attributes.contains_key(*name)
            && let Some(value) = model(subject)
        {
            attributes.insert((*name).into(), value);
        }
    }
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
    if others.schema.starts_with("module ") {
        return unseen_output(others, name);
    }
    match table::row(&others.schema, name) {
        Some(row) if row.timing == Timing::Null => Value::null(),
        Some(row) if row.timing == Timing::Planned => others.unknown(name, row.ty(), Cause::Unread),
        Some(row) => others.unknown(name, row.ty(), others.cause),
        None => others.unknown(name, type_by_name(name), others.cause),
    }
}

/// Only an output named like an identifier is taken to be computed.
fn unseen_output(others: &OtherResults, name: &str) -> Value {
    let named = |endings: [&str; 2]| endings.iter().any(|ending| name.ends_with(ending));
    if named(["_id", "_arn"]) {
        return others.unknown(name, Type::String, others.cause);
    }
    let unread = others.unknown(name, Type::Any, Cause::Unread);
    match unread.as_unknown() {
        Some(unknown) if others.cause == Cause::Guessed && named(["_ids", "_arns"]) => {
            let member = |index: usize| {
                others.unknown(&format!("{name}[{index}]"), Type::String, Cause::Guessed)
            };
            let assumption = Assumption { origin: Rc::clone(&unknown.origin), doubtful: true };
            Value::list(vec![member(0), member(1)]).assuming(&Rc::new(assumption))
        }
        _ => unread,
    }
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
