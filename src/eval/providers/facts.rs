//! What is certain about an attribute that a provider computes, before it has a value.

use crate::workspace::Declaration;

/// Set on whatever has them, and different for each object.
const IDENTIFIERS: &[&str] = &[
    "arn",
    "arn_suffix",
    "bucket_domain_name",
    "bucket_regional_domain_name",
    "dns_name",
    "email",
    "execution_arn",
    "id",
    "invoke_arn",
    "member",
    "name",
    "qualified_arn",
    "repository_url",
    "self_link",
    "unique_id",
    "url",
];
/// Set on whatever has them.
const ALWAYS_SET: &[&str] = &["bucket", "hosted_zone_id", "json", "key_id", "number", "zone_id"];
/// Providers that compute every result themselves, and leave none empty.
const SELF_CONTAINED: &[&str] = &["random", "tls", "time", "local", "null"];
/// Their results are drawn from few values, or follow from their arguments.
const MAY_REPEAT: &[&str] = &[
    "local_file",
    "local_sensitive_file",
    "random_integer",
    "random_shuffle",
    "time_static",
    "time_offset",
    "time_rotating",
    "time_sleep",
];

/// `schema` is as [`super::schema_name`] gives it.
pub fn is_self_contained(schema: &str) -> bool {
    schema.split_once('_').is_some_and(|(provider, _)| SELF_CONTAINED.contains(&provider))
}

/// Whether it is text that is neither null nor empty.
pub fn is_always_set(schema: &str, attribute: &str) -> bool {
    let is_list = (schema, attribute) == ("random_shuffle", "result");
    schema != "module"
        && (IDENTIFIERS.contains(&attribute)
            || ALWAYS_SET.contains(&attribute)
            || is_self_contained(schema) && !is_list)
}

/// Whether no other object has the same.
pub fn is_unique(schema: &str, attribute: &str) -> bool {
    // The `zone_id` of a zone is its own, and that of a load balancer is not.
    let is_own_id = attribute.strip_suffix("_id").is_some_and(|noun| schema.ends_with(noun));
    // Two data sources may find the same object.
    schema != "module"
        && !schema.starts_with("data.")
        && !MAY_REPEAT.contains(&schema)
        && (IDENTIFIERS.contains(&attribute) || is_own_id || is_self_contained(schema))
}

/// How many elements a computed list has.
pub enum Size {
    Fixed(usize),
    /// The value of this argument.
    Argument(&'static str),
    LengthOf(&'static str),
}

/// By the first row of the table whose argument `block` sets.
pub fn size(block: &Declaration, attribute: &str) -> Option<Size> {
    let schema = block.block().labels.first().filter(|_| block.kind() == "resource")?;
    include_str!("lengths.tsv").lines().skip(1).find_map(|row| {
        let mut cells = row.split('\t');
        if (cells.next()?, cells.next()?) != (schema, attribute) {
            return None;
        }
        let size = cells.next()?;
        match (size.parse(), size.strip_prefix("length of ")) {
            (Ok(fixed), _) => Some(Size::Fixed(fixed)),
            (_, Some(list)) => block.argument(list).map(|_| Size::LengthOf(list)),
            _ => block.argument(size).map(|_| Size::Argument(size)),
        }
    })
}
