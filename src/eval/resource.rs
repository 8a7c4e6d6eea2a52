//! Resources, data sources and module calls as references see them.

use smol_str::SmolStr;

use super::plan::Slot;
use super::value::{Cause, Origin, OtherAttributes, Result, Type, Value};
use super::{Attributes, Instance, Scope, providers};
use crate::workspace::{Declaration, Target};

impl<'p> Scope<'p> {
    /// With `only`, its instances have just those attributes, and nothing else is evaluated.
    pub fn block_value(self, block: &'p Declaration, only: Option<&[SmolStr]>) -> Result<Value> {
        let names = only.map(|names| match names {
            [name] => name.clone(),
            _ => names.join(",").into(),
        });
        self.memoised(Slot::Block(block.index, names), || {
            let expansion = self.expansion(block);
            self.plan.context.spend(expansion.instances.len())?;
            let values =
                if block.kind() == "module" && matches!(self.target(block), Target::Module(_)) {
                    let children = self.children(block);
                    if children.len() != expansion.instances.len() {
                        return Ok(unread(block));
                    }
                    children
                        .into_iter()
                        .map(|child| with_each(only, |only| child.outputs(only)))
                        .collect()
                } else {
                    expansion
                        .instances
                        .iter()
                        .map(|it| with_each(only, |only| self.instance_value(block, it, only)))
                        .collect()
                };
            Ok(expansion.gather(values))
        })
    }

    pub fn output(self, output: &'p Declaration) -> Result<Value> {
        self.memoised(Slot::Block(output.index, None), || {
            let value = output
                .argument("value")
                .map_or_else(Value::null, |value| self.node(value).value_or_opaque());
            Ok(if output.flag("sensitive") == Some(true) { value.sensitive() } else { value })
        })
    }

    fn outputs(self, only: Option<&str>) -> Value {
        let module = self.module();
        let outputs: Vec<&Declaration> = match only {
            Some(name) => module.declaration("output", &[name]).into_iter().collect(),
            None => module.declarations_of("output").collect(),
        };
        let entry = |output: &'p Declaration| {
            (output.name().into(), self.output(output).unwrap_or_else(|_| unread(output)))
        };
        Value::object(outputs.into_iter().map(entry).collect())
    }

    pub(super) fn instance_value(
        self,
        block: &'p Declaration,
        instance: &Instance,
        only: Option<&str>,
    ) -> Value {
        if let Some(deployed) = self.deployed_value(block, instance, only) {
            return deployed;
        }
        let mut attributes = match block.kind() {
            "module" => Attributes::new(),
            _ => self.arguments(block, instance, only),
        };
        providers::adjust_arguments(self, block, instance, &mut attributes);
        if only.is_some_and(|name| attributes.contains_key(name)) {
            return Value::object(attributes);
        }
        let others = self.other_results(block, instance);
        providers::add_results(
            &providers::Subject { scope: self, block, instance, others: &others },
            only,
            &mut attributes,
        );
        match only {
            Some(name) => {
                attributes.entry(name.into()).or_insert_with(|| others.get(name));
                Value::object(attributes)
            }
            None if providers::add_remaining(&others, &mut attributes) => Value::object(attributes),
            None => Value::open_object(attributes, others),
        }
    }
}

fn unread(block: &Declaration) -> Value {
    Value::unknown(Type::Any, &Origin::unplaced(Cause::Unread, block.address()))
}

/// An instance with the attributes `only`, given how to get it with one of them or with all.
fn with_each(only: Option<&[SmolStr]>, instance: impl Fn(Option<&str>) -> Value) -> Value {
    let entry =
        |name: &SmolStr| Some((name.clone(), instance(Some(name)).entries()?.get(name)?.clone()));
    match only {
        None => instance(None),
        Some([name]) => instance(Some(name)),
        Some(names) => Value::object(names.iter().filter_map(entry).collect()),
    }
}
