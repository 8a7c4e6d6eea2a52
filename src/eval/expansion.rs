//! The instances that a `count`, `for_each` or `enabled` makes, or the fault that keeps it from making any.

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::expression::{Bindings, sample};
use super::value::{Assumption, Cause, Entries, Error, Origin, Result, Type, Value};
use super::value::{is_made_up, made_up_key};
use super::{BoundExpr, Scope};
use crate::syntax::ExprKind;
use crate::workspace::{Declaration, InstanceKey};

/// Past this many instances of one block, two stand for them all.
const MOST_INSTANCES: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meta {
    Count,
    ForEach,
    /// In a `lifecycle` block of OpenTofu.
    Enabled,
}

impl Meta {
    pub fn name(self) -> &'static str {
        match self {
            Self::Count => "count",
            Self::ForEach => "for_each",
            Self::Enabled => "enabled",
        }
    }
}

pub struct Expansion {
    pub meta: Option<Meta>,
    pub instances: Vec<Instance>,
    /// Set where `instances` only stand for the real ones.
    pub assumed: Option<Rc<Assumption>>,
    /// The apply-time value that a plan rejects. Synthetic instances let the faults behind it be found.
    pub fault: Option<Value>,
    /// Terraform would reject the argument for another reason.
    pub invalid: bool,
    places: OnceCell<FxHashMap<InstanceKey, usize>>,
}

#[derive(Clone)]
pub struct Instance {
    pub key: InstanceKey,
    /// Binds `count` or `each`.
    pub bindings: Bindings,
}

impl Instance {
    pub fn each_value(&self) -> Option<&Value> {
        self.bindings.get("each")?.entries()?.get("value")
    }

    /// Whether its key was computed from a sensitive value.
    pub fn has_secret_key(&self) -> bool {
        let key = self.bindings.get("each").and_then(|each| each.entries()?.get("key"));
        key.is_some_and(Value::holds_secret)
    }

    pub fn single() -> Self {
        Self { key: InstanceKey::None, bindings: Bindings::default() }
    }

    fn counted(key: usize, index: Value) -> Self {
        let count = Value::object(Entries::from_iter([("index".into(), index)]));
        Self {
            key: InstanceKey::Index(key),
            bindings: Bindings::default().with("count".into(), count),
        }
    }

    fn keyed(name: SmolStr, key: Value, value: Value) -> Self {
        let each =
            Value::object(Entries::from_iter([("key".into(), key), ("value".into(), value)]));
        Self {
            key: InstanceKey::Name(name),
            bindings: Bindings::default().with("each".into(), each),
        }
    }
}

/// Whether `address` names an instance that only stands for others.
pub fn is_synthetic_instance(address: &str) -> bool {
    address.char_indices().any(|(at, _)| is_made_up(&address[at..]))
}

impl Expansion {
    pub fn is_exact(&self) -> bool {
        self.assumed.is_none()
    }

    pub fn place_of(&self, key: &InstanceKey) -> Option<usize> {
        let places = || self.instances.iter().map(|it| it.key.clone()).zip(0..).collect();
        self.places.get_or_init(places).get(key).copied()
    }

    pub fn instance(&self, key: &InstanceKey) -> Option<&Instance> {
        Some(&self.instances[self.place_of(key)?])
    }

    /// What decides whether there are instances at all, where tffix cannot tell.
    pub fn doubt(&self) -> Option<Rc<Assumption>> {
        self.assumed.clone().filter(|assumption| assumption.doubtful)
    }

    /// The block as references see it, given the value of each instance.
    pub(super) fn gather(&self, mut values: Vec<Value>) -> Value {
        let gathered = match self.meta {
            None => return values.pop().unwrap_or_else(Value::null),
            Some(Meta::Enabled) => values.pop().unwrap_or_else(Value::null),
            Some(Meta::Count) => Value::tuple(values),
            Some(Meta::ForEach) => {
                let names = self.instances.iter().map(|instance| match &instance.key {
                    InstanceKey::Name(name) => name.clone(),
                    _ => SmolStr::default(),
                });
                Value::object(names.zip(values).collect())
            }
        };
        match &self.assumed {
            Some(assumption) => gathered.assuming(assumption),
            None => gathered,
        }
    }

    fn exact(meta: Option<Meta>, instances: Vec<Instance>) -> Self {
        Self {
            meta,
            instances,
            assumed: None,
            fault: None,
            invalid: false,
            places: OnceCell::new(),
        }
    }

    /// Instances for `elements`, whose number or keys are decided by `assumption`.
    fn synthetic(meta: Meta, elements: Vec<(Value, Value)>, assumption: Rc<Assumption>) -> Self {
        let instance = |(place, (key, value))| match meta {
            Meta::Count => {
                Instance::counted(place, Value::unknown(Type::Number, &assumption.origin))
            }
            Meta::ForEach => Instance::keyed(made_up_key(place), key, value),
            Meta::Enabled => Instance::single(),
        };
        let instances = elements.into_iter().enumerate().map(instance).collect();
        Self { assumed: Some(assumption), ..Self::exact(Some(meta), instances) }
    }

    fn opaque(meta: Meta, how_many: usize, origin: &Rc<Origin>, doubtful: bool) -> Self {
        let element = (Value::unknown(Type::String, origin), Value::unknown(Type::Any, origin));
        Self::synthetic(meta, vec![element; how_many], Assumption::new(origin, doubtful))
    }
}

impl<'p> Scope<'p> {
    /// The `count` or `for_each` of a block that may have one.
    pub fn repetition(self, block: &'p Declaration) -> Option<(Meta, BoundExpr<'p>)> {
        self.meta_argument(block).filter(|(meta, _)| *meta != Meta::Enabled)
    }

    /// The same, or its `enabled`.
    pub fn meta_argument(self, block: &'p Declaration) -> Option<(Meta, BoundExpr<'p>)> {
        let argument = block.meta_argument()?;
        if !matches!(block.kind(), "resource" | "data" | "module" | "ephemeral" | "import") {
            return None;
        }
        let mut all = [Meta::Count, Meta::ForEach, Meta::Enabled].into_iter();
        Some((all.find(|meta| meta.name() == argument.name())?, self.node(argument)))
    }

    pub fn expansion(self, block: &'p Declaration) -> Rc<Expansion> {
        let Some((meta, node)) = self.meta_argument(block) else {
            return Rc::new(Expansion::exact(None, vec![Instance::single()]));
        };
        let rejected = |error: Error| {
            if let Error::Limit(limit) = error {
                self.plan.note_limit(|| node.location(), limit);
            }
            let invalid = matches!(error, Error::Invalid(_));
            Expansion { invalid, ..Expansion::opaque(meta, 1, &unread(block, &node), true) }
        };
        let expand = || match meta {
            Meta::Count => by_count(block, &node),
            Meta::ForEach => by_for_each(block, &node),
            Meta::Enabled => by_enabled(block, &node),
        };
        let compute = || Rc::new(self.plan.context.deeper(expand).unwrap_or_else(rejected));
        let expansion = self.frame().expansions.get_or(block.index, compute);
        expansion.unwrap_or_else(|| Rc::new(rejected(Error::Limit("it refers to itself"))))
    }
}

fn by_count(block: &Declaration, node: &BoundExpr<'_>) -> Result<Expansion> {
    let value = node.value()?.convert(&Type::Number, &node.scope.plan.context)?;
    if let Some(unknown) = value.as_unknown() {
        let how_many = if is_switch(node) { 1 } else { 2 };
        if unknown.origin.cause.is_apply_time() {
            let expansion = Expansion::opaque(Meta::Count, how_many, &unread(block, node), false);
            return Ok(Expansion { fault: Some(value), ..expansion });
        }
        let doubtful = unknown.origin.cause == Cause::Input || how_many == 1;
        return Ok(Expansion::opaque(Meta::Count, how_many, &unknown.origin, doubtful));
    }
    match value.as_number() {
        Some(count) if count > MOST_INSTANCES as f64 => {
            Ok(Expansion::opaque(Meta::Count, 2, &unread(block, node), false))
        }
        Some(count) if count >= 0.0 && count.fract() == 0.0 => {
            node.scope.plan.context.spend(count as usize)?;
            let instance = |index: usize| Instance::counted(index, Value::number(index as f64));
            Ok(Expansion::exact(Some(Meta::Count), (0..count as usize).map(instance).collect()))
        }
        None if value.holds_placeholder() => {
            Ok(Expansion::opaque(Meta::Count, 1, &unread(block, node), true))
        }
        _ => Err(Error::Invalid("count is not a whole number".into())),
    }
}

fn by_enabled(block: &Declaration, node: &BoundExpr<'_>) -> Result<Expansion> {
    let value = node.value()?.convert(&Type::Bool, &node.scope.plan.context)?;
    let perhaps =
        |origin: &Rc<Origin>, doubtful| Expansion::opaque(Meta::Enabled, 1, origin, doubtful);
    match (value.as_bool(), value.opaque_origin()) {
        _ if value.marks.sensitive => Err(Error::Invalid("enabled is sensitive".into())),
        (Some(is_on), _) => {
            Ok(Expansion::exact(Some(Meta::Enabled), Vec::from_iter(is_on.then(Instance::single))))
        }
        (None, Some(origin)) => Ok(perhaps(origin, true)),
        _ if value.is_apply_time() => {
            Ok(Expansion { fault: Some(value), ..perhaps(&unread(block, node), false) })
        }
        _ if value.holds_placeholder() => Ok(perhaps(&unread(block, node), true)),
        _ => Err(Error::Invalid("enabled is neither true nor false".into())),
    }
}

/// Whether a count only ever switches one instance on or off.
fn is_switch(node: &BoundExpr<'_>) -> bool {
    let node = node.resolved();
    match &node.expr.kind {
        ExprKind::Conditional(parts) => {
            parts[1..].iter().all(|result| match result.unwrapped().kind {
                ExprKind::Number(count) => count <= 1.0,
                ExprKind::Conditional(_) => is_switch(&node.child(result)),
                _ => false,
            })
        }
        _ => false,
    }
}

fn by_for_each(block: &Declaration, node: &BoundExpr<'_>) -> Result<Expansion> {
    let value = node.value()?.closed();
    let is_import = block.kind() == "import";
    let fits = match value.as_unknown().map(|unknown| &unknown.ty) {
        Some(_) if value.is_apply_time() && !node.scope.plan.context.checks_unknown_types() => true,
        Some(Type::List(_) | Type::Tuple(_)) => is_import,
        Some(ty) => !ty.is_primitive(),
        None => value.entries().is_some() || value.is_set() || is_import,
    };
    if !fits && value.as_str().is_some() && value.holds_placeholder() {
        return Ok(Expansion::opaque(Meta::ForEach, 1, &unread(block, node), true));
    }
    if !fits || value.is_null() || value.marks.sensitive {
        return Err(Error::Invalid("for_each is not a map or a set".into()));
    }
    let takes_parts = !is_import || node.scope.plan.context.imports_partly_known_values();
    let is_keyed =
        value.entries().is_some() || is_import && value.items().is_some() && !value.is_set();
    let decides_keys = !(takes_parts && is_keyed);
    if let Some(fault) = value.apply_time_part().filter(|_| decides_keys) {
        let origin = unread(block, node);
        let expansion = match value.elements() {
            Some(elements) => {
                Expansion::synthetic(Meta::ForEach, elements, Assumption::new(&origin, false))
            }
            None => Expansion::opaque(Meta::ForEach, 2, &origin, false),
        };
        return Ok(Expansion { fault: Some(fault), ..expansion });
    }
    let elements = sample(&value).elements().unwrap_or_default();
    node.scope.plan.context.spend(elements.len())?;
    if let Some(sampling) = value.sampling() {
        return Ok(Expansion::opaque(Meta::ForEach, 2, &sampling.origin, sampling.doubtful));
    }
    let opaque_key = elements.iter().find_map(|(key, _)| key.as_unknown());
    let by_key = opaque_key.map(|key| Assumption::new(&key.origin, false));
    if let Some(assumption) = value.marks.assumed.clone().or(by_key) {
        return Ok(Expansion::synthetic(Meta::ForEach, elements, assumption));
    }
    let instance = |(key, value): (Value, Value)| match key.as_str().map(SmolStr::from) {
        Some(name) => Ok(Instance::keyed(name, key, value)),
        None if is_import => Ok(Instance::keyed(key.to_string().into(), key, value)),
        None => Err(Error::Invalid("for_each is not a set of strings".into())),
    };
    Ok(Expansion::exact(
        Some(Meta::ForEach),
        elements.into_iter().map(instance).collect::<Result<_>>()?,
    ))
}

fn unread(block: &Declaration, node: &BoundExpr<'_>) -> Rc<Origin> {
    Origin::at(Cause::Unread, block.address(), node.location())
}
