//! An instance as its state has it, with what is secret in it marked.

use serde_json::Value as Json;

use super::providers::{Format, TypeAttribute, facts, schema_name};
use super::value::{Cause, Marks, Origin, Type, Value};
use super::{Instance, Scope, Stage};
use crate::workspace::Declaration;

impl<'p> Scope<'p> {
    /// All of its attributes, or `only` one. Nothing if it is not deployed.
    pub(super) fn deployed_value(
        self,
        block: &'p Declaration,
        instance: &Instance,
        only: Option<&str>,
    ) -> Option<Value> {
        let Stage::Deployed(state) = &self.plan.world.stage else { return None };
        let deployed =
            state.instances.get(&self.deployed_instance_address(block, &instance.key))?;
        let attribute = |(name, json): (&String, &Json)| {
            let is_formatted =
                |it: &TypeAttribute| it.name == *name && it.schema == schema_name(block);
            // The state confirms the format, and cannot tell what a new data source will give.
            if self.plan.world.formatted.iter().any(is_formatted)
                && Format::of(block, name)
                    .is_some_and(|it| it.fits_but_for_provider(json, &deployed.attributes))
            {
                return (
                    name.into(),
                    Value::unknown(Type::String, &Origin::unplaced(Cause::Unread, name)),
                );
            }
            let secret =
                state.has_secret_in(json) || self.is_made_from_secret(block, instance, name);
            (name.into(), Value::from_json(json).marked(&Marks { secret, ..Marks::default() }))
        };
        let wanted =
            deployed.attributes.iter().filter(|(name, _)| only.is_none_or(|it| it == *name));
        Some(Value::object(wanted.map(attribute).collect()))
    }

    /// A state does not mark what went through `nonsensitive`, so the configuration must tell.
    fn is_made_from_secret(self, block: &'p Declaration, instance: &Instance, name: &str) -> bool {
        let schema = schema_name(block);
        let only_computes = block.kind() == "data"
            || schema == "terraform_data"
            || facts::is_self_contained(&schema);
        let is_any_argument = only_computes && block.argument(name).is_none();
        let is_assigned = matches!(name, "id" | "arn") && !schema.starts_with("random_");
        let only = (!is_any_argument || is_assigned).then_some(name);
        self.arguments(block, instance, only).values().any(Value::holds_secret)
    }
}
