//! What is certain about a provider's result before it exists.

use super::sources::{Key, Outcome};
use crate::eval::{facts, schema_name};

/// How many members a computed list has.
pub enum Size {
    Fixed(usize),
    /// The value of this argument.
    Argument(&'static str),
    LengthOf(&'static str),
}

impl Outcome<'_> {
    fn type_name(&self) -> &str {
        self.block.block().labels.first().map_or("", |label| label.as_str())
    }

    fn attribute(&self) -> Option<&str> {
        match &self.path[..] {
            [Key::Name(attribute)] => Some(attribute),
            _ => None,
        }
    }

    /// Whether it is text that is neither null nor empty, or an instance.
    pub fn is_set(&self) -> bool {
        let is_listed =
            matches!(&self.path[..], [Key::Name(list), _] if self.size_of(list).is_some());
        self.path.is_empty()
            || self.attribute().is_some_and(|it| facts::is_always_set(&schema_name(self.block), it))
            || is_listed
    }

    /// Whether no other result has its value. Two data sources may find the same object.
    pub fn is_unique(&self) -> bool {
        self.block.kind() == "resource"
            && self.attribute().is_some_and(|it| facts::is_unique(self.type_name(), it))
    }

    pub fn size(&self) -> Option<Size> {
        self.size_of(self.attribute()?)
    }

    /// The first row of the table whose argument the block sets.
    fn size_of(&self, attribute: &str) -> Option<Size> {
        let rows = include_str!("../../../codemods/explicit-count/lengths.tsv").lines().skip(1);
        rows.filter(|_| self.block.kind() == "resource").find_map(|row| {
            let mut cells = row.split('\t');
            if (cells.next()?, cells.next()?) != (self.type_name(), attribute) {
                return None;
            }
            let size = cells.next()?;
            match (size.parse(), size.strip_prefix("length of ")) {
                (Ok(fixed), _) => Some(Size::Fixed(fixed)),
                (_, Some(list)) => self.block.argument(list).map(|_| Size::LengthOf(list)),
                _ => self.block.argument(size).map(|_| Size::Argument(size)),
            }
        })
    }

    /// As its module would write it.
    pub fn name(&self) -> String {
        let step = |key: &Key| match key {
            Key::Name(name) if name.parse::<usize>().is_ok() => format!("[{name}]"),
            Key::Name(name) => format!(".{name}"),
            Key::Any => "[*]".to_owned(),
        };
        self.block.address() + &self.path.iter().map(step).collect::<String>()
    }
}
