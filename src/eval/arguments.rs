//! What a block is configured with: its arguments and nested blocks, as values.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use smol_str::SmolStr;

use super::expression::{Bindings, sample};
use super::value::{Assumption, Cause, Entries, Origin, OtherAttributes, Type, Value};
use super::{BoundExpr, Instance, Scope};
use crate::syntax::{Block, SourceFile};
use crate::workspace::{Argument, Declaration};

/// What a block says to Terraform rather than to its provider or module.
const META_ARGUMENTS: [&str; 5] = ["count", "for_each", "depends_on", "provider", "providers"];
const META_BLOCKS: [&str; 3] = ["lifecycle", "provisioner", "connection"];

pub type Attributes = Entries;

impl<'p> Scope<'p> {
    /// What one instance of a block is configured with: all of it, or `only` one attribute.
    pub fn arguments(
        self,
        block: &'p Declaration,
        instance: &Instance,
        only: Option<&str>,
    ) -> Attributes {
        let mut arguments = match only {
            Some(name) => block.argument(name).into_iter().collect(),
            None => block.arguments(),
        };
        arguments.retain(|argument| !META_ARGUMENTS.contains(&argument.name()));
        let mut nested = block.nested_blocks();
        nested.retain(|(_, nested)| {
            !META_BLOCKS.contains(&nested.kind.as_str())
                && only.is_none_or(|name| written_kind(nested) == name)
        });
        self.body(arguments, nested, &instance.bindings)
    }

    /// Its arguments, and those of its provisioners and connection.
    pub fn configuration(self, block: &'p Declaration, instance: &Instance) -> Attributes {
        let mut attributes = self.arguments(block, instance, None);
        attributes.extend(self.provisioning(block, instance));
        attributes
    }

    /// Equal for instances whose known arguments are.
    pub fn fingerprint(self, block: &'p Declaration, instance: &Instance) -> Option<u64> {
        let mut known = self.configuration(block, instance);
        known.retain(|_, value| value.fingerprint().is_some());
        Value::object(known).fingerprint()
    }

    fn provisioning(self, block: &'p Declaration, instance: &Instance) -> Attributes {
        let mut nested = block.nested_blocks();
        nested.retain(|(_, nested)| matches!(nested.kind.as_str(), "provisioner" | "connection"));
        if nested.is_empty() {
            return Attributes::new();
        }
        let own = self.instance_value(block, instance, None);
        self.body(Vec::new(), nested, &instance.bindings.with("self".into(), own))
    }

    fn body(
        self,
        arguments: Vec<Argument<'p>>,
        nested: Vec<(&'p Arc<SourceFile>, &'p Block)>,
        bindings: &Bindings,
    ) -> Attributes {
        let entry = |argument: Argument<'p>| {
            (
                argument.attribute.name.clone(),
                BoundExpr::new(self, argument, bindings.clone()).value_or_opaque(),
            )
        };
        let mut attributes = Attributes::new();
        attributes.extend(arguments.into_iter().map(entry));
        let mut lists: BTreeMap<&str, BlockList> = BTreeMap::new();
        for (file, block) in nested {
            let list = lists.entry(written_kind(block)).or_insert_with_key(|it| BlockList::new(it));
            match block.kind.as_str() {
                "dynamic" => self.add_dynamic(file, block, bindings, list),
                _ => list.items.push(self.nested_body(file, block, bindings)),
            }
        }
        attributes.extend(lists.into_iter().map(|(kind, list)| (kind.into(), list.into_value())));
        attributes
    }

    fn nested_body(
        self,
        file: &'p Arc<SourceFile>,
        block: &'p Block,
        bindings: &Bindings,
    ) -> Attributes {
        let arguments =
            block.body.attributes.iter().map(|attribute| Argument { file, attribute }).collect();
        let nested = block.body.blocks.iter().map(|inner| (file, inner)).collect();
        self.body(arguments, nested, bindings)
    }

    fn add_dynamic(
        self,
        file: &'p Arc<SourceFile>,
        block: &'p Block,
        bindings: &Bindings,
        list: &mut BlockList,
    ) {
        let (Some(attribute), Some(content)) =
            (block.body.attribute("for_each"), block.body.blocks_of("content").next())
        else {
            return;
        };
        let collection =
            BoundExpr::new(self, Argument { file, attribute }, bindings.clone()).value_or_opaque();
        let iterator = SmolStr::new(block.dynamic_iterator().unwrap_or_default());
        if collection.is_apply_time() {
            list.unknown = Some(collection.retyped(Type::list(Type::Any)));
        } else if list.assumed.is_none() {
            list.assumed = collection.sampling().or_else(|| collection.marks.assumed.clone());
        }
        for (key, value) in sample(&collection).elements().unwrap_or_default() {
            if self.plan.context.spend(10).is_err() {
                return;
            }
            let current =
                Value::object(Entries::from_iter([("key".into(), key), ("value".into(), value)]));
            list.items.push(self.nested_body(
                file,
                content,
                &bindings.with(iterator.clone(), current),
            ));
        }
    }
}

/// The kind of block that a nested block makes: `ingress`, for `dynamic "ingress"` too.
fn written_kind(block: &Block) -> &str {
    match (block.kind.as_str(), block.labels.first()) {
        ("dynamic", Some(label)) => label,
        (kind, _) => kind,
    }
}

/// The nested blocks of one kind.
struct BlockList {
    items: Vec<Attributes>,
    unset: Rc<dyn OtherAttributes>,
    unknown: Option<Value>,
    assumed: Option<Rc<Assumption>>,
}

impl BlockList {
    fn new(kind: &str) -> Self {
        let unset = Unset(Origin::unplaced(Cause::Unread, kind));
        Self { items: Vec::new(), unset: Rc::new(unset), unknown: None, assumed: None }
    }

    fn into_value(self) -> Value {
        let open = |item| Value::open_object(item, Rc::clone(&self.unset));
        let items = self.items.into_iter().map(open);
        let list = self.unknown.unwrap_or_else(|| Value::list(items.collect()));
        match &self.assumed {
            Some(assumption) => list.assuming(assumption),
            None => list,
        }
    }
}

/// The arguments that a nested block leaves out, which without a schema are taken not to be computed.
#[derive(Debug)]
struct Unset(Rc<Origin>);

impl OtherAttributes for Unset {
    fn get(&self, _: &str) -> Value {
        Value::unknown(Type::Any, &self.0)
    }

    fn whole(&self) -> Value {
        Value::null()
    }
}
