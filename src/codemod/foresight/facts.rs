//! What is certain about a provider's result before it exists.

use super::sources::{Key, Outcome};

/// Set on whatever has them, and different for each object.
const IDENTIFIERS: &[&str] =
    &["id", "arn", "self_link", "unique_id", "key_id", "zone_id", "name", "email"];
/// Set on whatever has them.
const ALWAYS_SET: &[&str] = &[
    "arn_suffix",
    "bucket",
    "bucket_domain_name",
    "bucket_regional_domain_name",
    "dns_name",
    "execution_arn",
    "hosted_zone_id",
    "invoke_arn",
    "json",
    "member",
    "number",
    "qualified_arn",
    "repository_url",
    "url",
];
/// Providers that compute every result themselves, and leave none empty.
const SELF_CONTAINED: &[&str] = &["random", "tls", "time", "local", "null"];
/// Their results are drawn from few values.
const MAY_REPEAT: &[&str] = &[
    "random_integer",
    "random_shuffle",
    "time_static",
    "time_offset",
    "time_rotating",
    "time_sleep",
];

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

    fn is_self_contained(&self) -> bool {
        let provider = self.type_name().split('_').next().unwrap_or_default();
        self.block.kind() == "resource"
            && SELF_CONTAINED.contains(&provider)
            && self.size().is_none()
    }

    /// Whether it is text that is neither null nor empty, or an instance.
    pub fn is_set(&self) -> bool {
        let is_named = |name| IDENTIFIERS.contains(&name) || ALWAYS_SET.contains(&name);
        let is_listed =
            matches!(&self.path[..], [Key::Name(list), _] if self.size_of(list).is_some());
        self.path.is_empty()
            || (self.block.kind() != "module"
                && self.attribute().is_some_and(|name| is_named(name) || self.is_self_contained()))
            || is_listed
    }

    /// Whether no other result has its value. Two data sources may find the same object.
    pub fn is_unique(&self) -> bool {
        let identifies = |name| IDENTIFIERS.contains(&name) || self.is_self_contained();
        self.block.kind() == "resource"
            && !MAY_REPEAT.contains(&self.type_name())
            && self.attribute().is_some_and(identifies)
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
