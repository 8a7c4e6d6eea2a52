//! Resources, data sources and module calls as references see them.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::expression::{Bindings, sample};
use super::plan::Slot;
use super::value::{Assumption, Cause, Origin, OtherAttributes, Result, Stands, Type, Value};
use super::variable::flag;
use super::world::Stage;
use super::{Instance, Node, Scope, providers};
use crate::syntax::{Block, Location, SourceFile};
use crate::workspace::{Argument, Declaration, StateInstance, Target};

/// What a block says to Terraform rather than to its provider or module.
const META_ARGUMENTS: [&str; 5] = ["count", "for_each", "depends_on", "provider", "providers"];
const META_BLOCKS: [&str; 3] = ["lifecycle", "provisioner", "connection"];

pub type Attributes = BTreeMap<SmolStr, Value>;

impl<'p> Scope<'p> {
    /// With `only`, its instances have just that attribute, and nothing else is evaluated.
    pub fn block_value(self, block: &'p Declaration, only: Option<&SmolStr>) -> Result<Value> {
        self.memoised(Slot::Block(block.index, only.cloned()), || {
            let expansion = self.expansion(block);
            self.plan.context.spend(expansion.instances.len())?;
            let only = only.map(SmolStr::as_str);
            let values =
                if block.kind() == "module" && matches!(self.target(block), Target::Module(_)) {
                    let children = self.children(block);
                    if children.len() != expansion.instances.len() {
                        return Ok(Value::unknown(
                            Type::Any,
                            &super::plan::origin(Cause::Unread, block.address(), None),
                        ));
                    }
                    children.into_iter().map(|child| child.outputs(only)).collect()
                } else {
                    expansion
                        .instances
                        .iter()
                        .map(|instance| self.instance_value(block, instance, only))
                        .collect()
                };
            Ok(expansion.gather(values))
        })
    }

    pub fn output(self, output: &'p Declaration) -> Result<Value> {
        self.memoised(Slot::Block(output.index, None), || {
            let value = output
                .argument("value")
                .map_or_else(Value::null, |value| self.node(value).settled());
            Ok(if flag(output, "sensitive") == Some(true) { value.sensitive() } else { value })
        })
    }

    fn outputs(self, only: Option<&str>) -> Value {
        let module = self.module();
        let outputs: Vec<&Declaration> = match only {
            Some(name) => module.declaration("output", &[name]).into_iter().collect(),
            None => module.declarations_of("output").collect(),
        };
        let entry = |output: &'p Declaration| {
            let unread = |_| {
                Value::unknown(
                    Type::Any,
                    &super::plan::origin(Cause::Unread, output.address(), None),
                )
            };
            (output.name().into(), self.output(output).unwrap_or_else(unread))
        };
        Value::object(outputs.into_iter().map(entry).collect())
    }

    fn instance_value(
        self,
        block: &'p Declaration,
        instance: &Instance,
        only: Option<&str>,
    ) -> Value {
        if let Some(deployed) = self.deployed(block, instance) {
            let wanted = deployed
                .attributes
                .iter()
                .filter(|(name, _)| only.is_none_or(|only| only == *name));
            return Value::object(
                wanted.map(|(name, json)| (name.into(), Value::from_json(json))).collect(),
            );
        }
        let mut attributes = match block.kind() {
            "module" => Attributes::new(),
            _ => self.arguments(block, instance, only),
        };
        providers::adjust_arguments(self, block, &mut attributes);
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
            None if providers::add_remaining(block, &others, &mut attributes) => {
                Value::object(attributes)
            }
            None => Value::open_object(attributes, others),
        }
    }

    fn deployed(self, block: &Declaration, instance: &Instance) -> Option<&'p StateInstance> {
        let Stage::Deployed(state) = &self.plan.world.stage else { return None };
        state.instances.get(&self.deployed_instance_address(block, &instance.key))
    }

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

    /// The arguments of an instance's provisioners and connection.
    pub fn provisioning(self, block: &'p Declaration, instance: &Instance) -> Attributes {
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
            (argument.attribute.name.clone(), Node::new(self, argument, bindings.clone()).settled())
        };
        let mut attributes: Attributes = arguments.into_iter().map(entry).collect();
        let mut lists: BTreeMap<&str, BlockList> = BTreeMap::new();
        for (file, block) in nested {
            let list = lists.entry(written_kind(block)).or_default();
            match block.kind.as_str() {
                "dynamic" => self.add_dynamic(file, block, bindings, list),
                _ => list.items.push(self.nested_value(file, block, bindings)),
            }
        }
        attributes.extend(lists.into_iter().map(|(kind, list)| (kind.into(), list.into_value())));
        attributes
    }

    fn nested_value(
        self,
        file: &'p Arc<SourceFile>,
        block: &'p Block,
        bindings: &Bindings,
    ) -> Value {
        let arguments =
            block.body.attributes.iter().map(|attribute| Argument { file, attribute }).collect();
        let nested = block.body.blocks.iter().map(|inner| (file, inner)).collect();
        let unset = Unset(super::plan::origin(Cause::Unread, block.kind.clone(), None));
        Value::open_object(self.body(arguments, nested, bindings), Rc::new(unset))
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
        let collection = Node::new(self, Argument { file, attribute }, bindings.clone()).settled();
        let iterator =
            block.body.attribute("iterator").and_then(|iterator| iterator.value.as_reference());
        let iterator: SmolStr = iterator.map_or(written_kind(block), |(name, _)| name).into();
        match collection.as_unknown().map(|unknown| &unknown.origin) {
            Some(origin) if origin.cause.is_apply_time() => {
                let unknown = Value::unknown(Type::List(Rc::new(Type::Any)), origin);
                list.unknown = Some(Value { marks: collection.marks.clone(), ..unknown });
            }
            Some(origin) => {
                list.assumed =
                    Some(Rc::new(Assumption { origin: Rc::clone(origin), doubtful: true }))
            }
            None => list.assumed = list.assumed.take().or_else(|| collection.marks.assumed.clone()),
        }
        for (key, value) in sample(&collection).elements().unwrap_or_default() {
            if self.plan.context.spend(10).is_err() {
                return;
            }
            let turn =
                Value::object(BTreeMap::from([("key".into(), key), ("value".into(), value)]));
            list.items.push(self.nested_value(
                file,
                content,
                &bindings.with(iterator.clone(), turn),
            ));
        }
    }

    /// The attributes of an instance that its configuration does not set.
    fn other_results(self, block: &'p Declaration, instance: &Instance) -> Rc<OtherResults> {
        let create = |deferral: Option<Rc<super::Deferral>>| {
            let owner = format!("{}{}", self.address(block), instance.key);
            let cause = match block.kind() {
                "resource" if self.plan.world.is_pending(&owner) => Cause::Computed,
                "module" if self.plan.world.is_pending(&owner) => Cause::Guessed,
                _ => deferral.as_ref().map_or(Cause::Unread, |deferral| deferral.cause),
            };
            let rehearsal = self.plan.world.rehearsal();
            Rc::new(OtherResults {
                cause,
                doubt: deferral.and_then(|deferral| deferral.doubt.clone()),
                schema: providers::schema_name(block),
                address: block.address(),
                owner: owner.into(),
                location: block.location(),
                rehearsed: rehearsal.map(|reversed| {
                    (self.deployed_instance_address(block, &instance.key), reversed)
                }),
                values: RefCell::default(),
            })
        };
        let key = (block.index, instance.key.clone());
        self.frame()
            .origins
            .get_or(key, || create(self.deferral(block, instance)))
            .unwrap_or_else(|| create(None))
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
#[derive(Default)]
struct BlockList {
    items: Vec<Value>,
    unknown: Option<Value>,
    assumed: Option<Rc<Assumption>>,
}

impl BlockList {
    fn into_value(self) -> Value {
        let list = self.unknown.unwrap_or_else(|| Value::list(self.items));
        match &self.assumed {
            Some(assumption) => list.assuming(assumption),
            None => list,
        }
    }
}

/// The arguments that a nested block leaves out, which are seldom computed.
#[derive(Debug)]
struct Unset(Rc<Origin>);

impl OtherAttributes for Unset {
    fn get(&self, _name: &str) -> Value {
        Value::unknown(Type::Any, &self.0)
    }

    fn whole(&self) -> Value {
        Value::null()
    }
}

/// The results of one instance, each made when first read so that it has one origin.
#[derive(Debug)]
pub struct OtherResults {
    pub cause: Cause,
    doubt: Option<Rc<Assumption>>,
    /// What [`providers`] knows the block by.
    pub schema: String,
    address: String,
    owner: SmolStr,
    location: Location,
    /// The label and the direction of its placeholders.
    rehearsed: Option<(String, bool)>,
    values: RefCell<FxHashMap<SmolStr, Value>>,
}

impl OtherResults {
    /// A result of type `ty`, unknown for `cause`.
    pub fn unknown(&self, name: &str, ty: Type, cause: Cause) -> Value {
        if let Some((label, reversed)) = &self.rehearsed {
            let stands = if ty == Type::String { Stands::ForText } else { Stands::ForAnything };
            return Value::placeholder(&format!("{label}.{name}"), stands, *reversed);
        }
        let mut values = self.values.borrow_mut();
        let value = values.entry(name.into()).or_insert_with(|| {
            let name = if name.is_empty() {
                self.address.clone()
            } else {
                format!("{}.{name}", self.address)
            };
            let (owner, location) = (Some(self.owner.clone()), Some(self.location.clone()));
            let value =
                Value::unknown(ty, &Rc::new(Origin { cause, name: name.into(), owner, location }));
            match &self.doubt {
                Some(doubt) if cause.is_apply_time() => value.assuming(doubt),
                _ => value,
            }
        });
        value.clone()
    }

    pub fn is_rehearsed(&self) -> bool {
        self.rehearsed.is_some()
    }
}

impl OtherAttributes for OtherResults {
    fn get(&self, name: &str) -> Value {
        providers::result(self, name)
    }

    fn whole(&self) -> Value {
        let cause = if self.cause == Cause::Guessed { Cause::Unread } else { self.cause };
        self.unknown("", Type::String, cause)
    }
}
