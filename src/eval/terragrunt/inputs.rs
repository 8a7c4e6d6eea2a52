//! A unit's `inputs`, and how an `include` merges them.

use super::opaque;
use crate::eval::Attributes;
use crate::eval::value::{Kind, Value};
use crate::workspace::UnitInput;

#[derive(Default)]
pub(super) struct Inputs {
    pub known: Attributes,
    /// Any other name may have a value too.
    pub has_others: bool,
}

impl Inputs {
    pub fn of(value: &Value) -> Self {
        let entries = value.entries().filter(|_| value.marks.assumed.is_none());
        Self { known: entries.cloned().unwrap_or_default(), has_others: entries.is_none() }
    }

    pub fn value(&self) -> Value {
        if self.has_others { opaque("inputs") } else { Value::object(self.known.clone()) }
    }

    pub fn merge_over(&mut self, parent: Inputs, is_deep: bool) {
        for (name, own) in self.known.iter_mut().filter(|_| is_deep) {
            let unread = || parent.has_others.then(|| opaque("include"));
            if let Some(inherited) = parent.known.get(name).cloned().or_else(unread) {
                *own = merged(&inherited, own);
            }
        }
        for (name, inherited) in parent.known.into_iter().filter(|_| !self.has_others) {
            self.known.entry(name).or_insert(inherited);
        }
        self.has_others |= parent.has_others;
    }
}

/// Lists are joined and maps merged. Otherwise the child's value stays, even a null.
fn merged(parent: &Value, child: &Value) -> Value {
    match (&parent.kind, &child.kind) {
        (Kind::Sequence(first), Kind::Sequence(second)) => {
            Value::tuple([&first.items[..], &second.items].concat())
        }
        (Kind::Mapping(_), Kind::Mapping(_)) => {
            let mut entries = Inputs::of(child);
            entries.merge_over(Inputs::of(parent), true);
            entries.value()
        }
        (Kind::Unknown(_), Kind::Sequence(_) | Kind::Mapping(_)) => parent.clone(),
        _ => child.clone(),
    }
}

impl From<&Value> for UnitInput {
    fn from(value: &Value) -> Self {
        if let Some(assumption) = &value.marks.assumed {
            return Self::Opaque(assumption.origin.name.clone());
        }
        match &value.kind {
            Kind::Null(_) => Self::Primitive(serde_json::Value::Null),
            Kind::Bool(value) => Self::Primitive((*value).into()),
            Kind::Number(number) => Self::Primitive((*number).into()),
            Kind::String(text) => Self::Primitive(text.as_str().into()),
            Kind::Sequence(sequence) => Self::List(sequence.items.iter().map(Self::from).collect()),
            Kind::Mapping(mapping) => Self::Object(
                mapping.entries.iter().map(|(name, it)| (name.clone(), it.into())).collect(),
            ),
            Kind::Unknown(unknown) => Self::Opaque(unknown.origin.name.clone()),
        }
    }
}

impl From<&UnitInput> for Value {
    fn from(input: &UnitInput) -> Self {
        match input {
            UnitInput::Primitive(json) => Self::from_json(json),
            UnitInput::List(items) => Self::tuple(items.iter().map(Self::from).collect()),
            UnitInput::Object(entries) => {
                Self::object(entries.iter().map(|(name, it)| (name.clone(), it.into())).collect())
            }
            UnitInput::Opaque(name) => opaque(name),
        }
    }
}
