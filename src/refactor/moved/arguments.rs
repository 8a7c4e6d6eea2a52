//! What an instance is configured with, as single values that can be counted and compared.

use std::collections::{BTreeMap, BTreeSet};

use crate::eval::value::{Kind, Value};
use crate::workspace::Address;

/// A string, a number or a bool in an argument.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Leaf {
    /// For a call: the type of the resource in it that has the argument.
    pub within: String,
    pub argument: String,
    /// From the argument down.
    pub path: String,
    pub text: String,
}

#[derive(Default)]
pub struct Arguments {
    /// A null is as good as nothing.
    pub known: BTreeSet<Leaf>,
    /// Each with no text.
    pub unknown: Vec<(Leaf, Value)>,
    /// A state has the elements of a set in its own order.
    ignores_order: bool,
}

impl Leaf {
    pub fn new(argument: &str, text: impl Into<String>) -> Self {
        Self {
            within: String::new(),
            argument: argument.to_owned(),
            path: String::new(),
            text: text.into(),
        }
    }

    pub fn is_beside(&self, other: &Leaf) -> bool {
        (&self.within, &self.argument, &self.path) == (&other.within, &other.argument, &other.path)
    }
}

impl Arguments {
    pub fn in_any_order() -> Self {
        Self { ignores_order: true, ..Self::default() }
    }

    pub fn add(&mut self, argument: &str, value: &Value) {
        self.add_at(argument, String::new(), value);
    }

    fn add_at(&mut self, argument: &str, path: String, value: &Value) {
        let text = match &value.kind {
            Kind::Null(_) => return,
            Kind::Bool(value) => value.to_string(),
            Kind::Number(number) => number.to_string(),
            // A provider lays a document out in its own way.
            Kind::String(text)
                if text.starts_with('{')
                    && let Ok(document) = serde_json::from_str(text) =>
            {
                return self.add_at(argument, path, &document);
            }
            Kind::String(text) => text.to_string(),
            Kind::Unknown(_) => {
                return self
                    .unknown
                    .push((Leaf { path, ..Leaf::new(argument, "") }, value.clone()));
            }
            Kind::Sequence(sequence) => {
                for (index, item) in sequence.items.iter().enumerate() {
                    let path =
                        if self.ignores_order { path.clone() } else { format!("{path}[{index}]") };
                    self.add_at(argument, path, item);
                }
                return;
            }
            Kind::Mapping(mapping) => {
                return mapping
                    .entries
                    .iter()
                    .for_each(|(name, it)| self.add_at(argument, format!("{path}.{name}"), it));
            }
        };
        self.known.insert(Leaf { path, ..Leaf::new(argument, text) });
    }

    /// The known ones that have the place of `leaf`.
    pub fn beside<'a>(&'a self, leaf: &'a Leaf) -> impl Iterator<Item = &'a Leaf> {
        self.known
            .range(Leaf { text: String::new(), ..leaf.clone() }..)
            .take_while(|it| it.is_beside(leaf))
    }
}

/// The arguments of all that is inside `call`, as its own. Their blocks may have been renamed too, so
/// only the types of those count.
pub fn of_contents<T>(
    call: &Address,
    all: &BTreeMap<&Address, T>,
    leaves: impl Fn(&T) -> BTreeSet<Leaf>,
) -> BTreeSet<Leaf> {
    let inside = all.range::<&Address, _>(call..).take_while(|(it, _)| it.0.starts_with(&call.0));
    let each = inside.filter(|(it, _)| it.is_managed()).flat_map(|(address, inner)| {
        let within = address.last().type_name().unwrap_or_default();
        let leaves = leaves(inner).into_iter().chain([Leaf::new("", "")]);
        leaves.map(move |leaf| Leaf { within: within.to_owned(), ..leaf })
    });
    each.collect()
}
