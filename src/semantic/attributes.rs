//! What is certain about a provider's result before it exists.

use super::flow::{Computed, PathStep};
use crate::eval::facts::{self, Size};
use crate::eval::schema_name;

/// Whether a computed attribute will be neither null nor empty.
pub enum IsSet {
    Certain,
    /// It commonly is. The sentence says that tffix cannot check it.
    Assumed(String),
    Unknown,
}

impl Computed<'_> {
    fn attribute(&self) -> Option<&str> {
        match &self.path[..] {
            [PathStep::Key(attribute)] => Some(attribute),
            _ => None,
        }
    }

    pub fn is_set(&self) -> IsSet {
        match self.name() {
            _ if self.is_always_set() => IsSet::Certain,
            // A data source is often read to learn whether something exists.
            _ if self.block.kind() == "data" => IsSet::Unknown,
            name => IsSet::Assumed(format!(
                "It takes `{name}` to be always set, which tffix cannot check."
            )),
        }
    }

    /// Whether it is a string that is neither null nor empty, or an instance.
    pub fn is_always_set(&self) -> bool {
        let is_listed =
            matches!(&self.path[..], [PathStep::Key(list), _] if self.size_of(list).is_some());
        self.path.is_empty()
            || self.attribute().is_some_and(|it| facts::is_always_set(&schema_name(self.block), it))
            || is_listed
    }

    /// Whether no other result has its value.
    pub fn is_unique(&self) -> bool {
        self.attribute().is_some_and(|it| facts::is_unique(&schema_name(self.block), it))
    }

    pub fn size(&self) -> Option<Size> {
        self.size_of(self.attribute()?)
    }

    fn size_of(&self, attribute: &str) -> Option<Size> {
        facts::size(self.block, attribute)
    }

    /// As its module would write it.
    pub fn name(&self) -> String {
        let step = |key: &PathStep| match key {
            PathStep::Key(name) if name.parse::<usize>().is_ok() => format!("[{name}]"),
            PathStep::Key(name) => format!(".{name}"),
            PathStep::AnyElement => "[*]".to_owned(),
        };
        self.block.address() + &self.path.iter().map(step).collect::<String>()
    }
}
