//! The attributes of an instance that its configuration does not set.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::providers::Schema;
use super::value::{Assumption, Cause, Origin, OtherAttributes, Stands, Type, Value};
use super::{Deferral, Instance, Results, Scope, facts, providers, remote_module};
use crate::syntax::Location;
use crate::workspace::{Address, Declaration, providers_of};

/// The results of one instance, each made when first read so that it has one origin.
#[derive(Debug)]
pub struct OtherResults {
    pub cause: Cause,
    doubt: Option<Rc<Assumption>>,
    pub schema: Rc<Schema>,
    call: Option<remote_module::Call>,
    address: String,
    owner: Rc<Address>,
    location: Location,
    /// The label and the direction of its placeholders.
    simulated: Option<(String, bool)>,
    remembers_placeholders: bool,
    results: Results,
    values: RefCell<FxHashMap<SmolStr, Value>>,
}

impl<'p> Scope<'p> {
    pub(super) fn schema(self, block: &'p Declaration) -> Rc<Schema> {
        let schema = || Rc::new(Schema::of(block, &self.plan.context.host.schemas));
        self.plan.schemas.get_or((self.module().id, block.index), schema).unwrap_or_else(schema)
    }

    /// That of a member of a resource or a data source, if tffix has the provider's schema.
    pub fn schema_type(self, block: &'p Declaration, name: &str) -> Option<Type> {
        self.schema(block).declared_type(name)
    }

    /// What the placeholders of an instance are made from.
    fn label(self, block: &'p Declaration, instance: &Instance) -> String {
        match block.kind() {
            "data" | "ephemeral" if self.plan.world.spans_versions => {
                let providers = providers_of(block).into_iter().map(|it| self.provider_address(it));
                let (providers, arguments) =
                    (String::from_iter(providers), self.fingerprint(block, instance));
                format!("{} {providers} {arguments:?}", providers::schema_name(block))
            }
            _ => self.deployed_instance_address(block, &instance.key),
        }
    }

    /// Those of an instance that have been read so far, in a world that spans versions.
    pub fn placeholders(self, block: &'p Declaration, instance: &Instance) -> Vec<Value> {
        self.other_results(block, instance).values.borrow().values().cloned().collect()
    }

    pub(super) fn other_results(
        self,
        block: &'p Declaration,
        instance: &Instance,
    ) -> Rc<OtherResults> {
        let create = |deferral: Option<Rc<Deferral>>| {
            let address = format!("{}{}", self.address(block), instance.key);
            let is_new = self.plan.world.is_pending(&address) && self.creates(block, instance);
            let cause = match block.kind() {
                "resource" if is_new => Cause::Computed,
                "module" if is_new => Cause::Guessed,
                _ => deferral.as_ref().map_or(Cause::Unread, |deferral| deferral.cause),
            };
            let simulation = self.plan.world.simulation();
            Rc::new(OtherResults {
                cause,
                doubt: deferral.and_then(|deferral| deferral.doubt.clone()),
                schema: self.schema(block),
                call: (block.kind() == "module").then(|| remote_module::Call::of(block)),
                address: block.address(),
                owner: Rc::new(self.instance_address(block, &instance.key)),
                location: block.location(),
                simulated: simulation.map(|reversed| (self.label(block, instance), reversed)),
                remembers_placeholders: self.plan.world.spans_versions,
                results: self.plan.world.results,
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

impl OtherResults {
    fn may_be_empty(&self, name: &str, ty: &Type) -> bool {
        !name.is_empty() && *ty == Type::String && !facts::is_always_set(&self.schema.name, name)
    }

    /// A result of type `ty`, unknown for `cause`.
    pub fn unknown(&self, name: &str, ty: Type, cause: Cause) -> Value {
        if let Some((label, reversed)) = &self.simulated {
            let stands = if ty == Type::String { Stands::ForText } else { Stands::ForAnything };
            let label = match self.results {
                Results::Repeated
                    if !name.is_empty() && !facts::is_unique(&self.schema.name, name) =>
                {
                    ""
                }
                Results::Empty if self.may_be_empty(name, &ty) => return Value::string(""),
                _ => label,
            };
            let placeholder = Value::placeholder(&format!("{label}.{name}"), stands, *reversed);
            if self.remembers_placeholders {
                self.values.borrow_mut().insert(name.into(), placeholder.clone());
            }
            return placeholder;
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
}

impl OtherAttributes for OtherResults {
    fn get(&self, name: &str) -> Value {
        match self.call {
            Some(ref call) => call.output(self, name),
            None => providers::result(self, name),
        }
    }

    fn whole(&self) -> Value {
        let cause = if self.cause == Cause::Guessed { Cause::Unread } else { self.cause };
        self.unknown("", Type::String, cause)
    }
}
