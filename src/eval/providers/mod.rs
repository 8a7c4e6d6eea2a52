//! What providers know while planning.
//!
//! Their schemas tell most of it, and two tables the rest. For a type with no schema, a configured
//! attribute is known and any other is apply-time.

pub mod facts;
mod formats;
mod kubectl;
mod models;
mod planned;
mod schema;
mod table;

pub use formats::{Format, Part, ProviderValue, TypeAttribute};
pub use kubectl::{manifest_keys, matching_files};
pub(super) use planned::adjust_arguments;
pub use schema::{Schema, schema_name};
use table::Unset;

use super::results::OtherResults;
use super::value::{Cause, OtherAttributes, Value};
use super::{Attributes, Inputs, Instance, Scope};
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
    for (name, model) in models::of(&subject.others.schema.name) {
        add(name, &|| model(subject));
    }
    for (name, value) in formats::simulated(subject) {
        add(&name, &|| Some(value.clone()));
    }
    if let Some(name) = only.filter(|_| subject.scope.plan.world.simulation().is_some()) {
        add(name, &|| models::simulated_list(subject, name));
    }
    for row in subject.others.schema.rows.all() {
        if let Unset::Follows(arguments) = &row.unset {
            add(row.name, &|| planned_from(arguments, row.name, subject));
        }
    }
}

fn planned_from(arguments: &[&str], name: &str, subject: &Subject<'_, '_>) -> Option<Value> {
    let is_known = !arguments.iter().any(|name| subject.attribute(name).holds_apply_time());
    (is_known && !(name == "tags_all" && has_no_tags(subject)))
        .then(|| subject.others.unknown(name, subject.others.schema.type_of(name), Cause::Unread))
}

/// The older SDK takes an empty `tags_all` for one that is yet to be computed.
fn has_no_tags(subject: &Subject<'_, '_>) -> bool {
    let Subject { scope, others, .. } = subject;
    let sets_tags = |provider: &Declaration| {
        provider.name() == "aws"
            && provider.file.slice(provider.block().span).contains("default_tags")
    };
    let mut modules = std::iter::successors(Some(*scope), |it| Some(it.caller()?.scope));
    // A future caller, or Terragrunt, writes a `provider` block that is not in sight.
    let sees_providers = scope.plan.deployment.root.terragrunt.is_none()
        && scope.plan.world.inputs != Inputs::Hypothetical;
    others.schema.is_legacy()
        && sees_providers
        && subject.argument("tags").is_none_or(|tags| tags.element_count() == Some(0))
        && !modules.any(|it| it.module().declarations_of("provider").any(sets_tags))
}

/// Where the table lists every attribute of a type, adds those missing and says so.
pub(super) fn add_remaining(others: &OtherResults, attributes: &mut Attributes) -> bool {
    let Some(names) = others.schema.rows.all_attributes() else { return false };
    for name in names {
        attributes.entry(name.into()).or_insert_with(|| others.get(name));
    }
    true
}

/// An attribute that is neither configured nor modelled, or one in a nested block: `metadata.uid`.
pub(super) fn result(others: &OtherResults, path: &str) -> Value {
    let cause = match others.schema.unset(path) {
        Unset::Default(value) => return Value::from_json(value),
        Unset::Planned => Cause::Unread,
        Unset::Apply | Unset::Follows(_) => others.cause,
    };
    others.unknown(path, others.schema.type_of(path), cause)
}
