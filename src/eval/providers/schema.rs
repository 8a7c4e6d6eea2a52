//! What a plan has for one member of a type, by its schema and the rows that go beyond that.

use std::sync::Arc;

use super::table::{Rows, Unset};
use crate::eval::value::Type;
use crate::workspace::{BlockSchema, Declaration, Member, Presence, ProviderSchemas};

/// `aws_vpc`, `data.aws_ami`, or `module`.
pub fn schema_name(block: &Declaration) -> String {
    let ty = block.type_name().unwrap_or_default();
    match block.kind() {
        "resource" => ty.to_owned(),
        "module" => "module".to_owned(),
        kind => format!("{kind}.{ty}"),
    }
}

/// All that tffix knows of one type. A path is like `id` or `root_block_device.volume_id`.
pub struct Schema {
    pub name: String,
    pub(super) rows: Rows,
    own: Option<&'static BlockSchema>,
    schemas: Arc<ProviderSchemas>,
}

impl std::fmt::Debug for Schema {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.name)
    }
}

impl Schema {
    pub fn of(block: &Declaration, schemas: &Arc<ProviderSchemas>) -> Self {
        let name = schema_name(block);
        let own = schemas.block(&name);
        Self { rows: Rows::of(&name, own.is_some()), name, own, schemas: Arc::clone(schemas) }
    }

    /// The type's own, for an empty path.
    pub(super) fn block(&self, path: &str) -> Option<&BlockSchema> {
        match path {
            "" => self.own,
            _ => self.schemas.block(&format!("{}.{path}", self.name)),
        }
    }

    pub(super) fn member(&self, path: &str) -> Option<Member> {
        let (outer, name) = path.rsplit_once('.').unwrap_or(("", path));
        self.block(outer)?.member(name)
    }

    pub(super) fn is_legacy(&self) -> bool {
        !self.name.contains('.') && self.block("").is_some_and(BlockSchema::is_legacy)
    }

    /// What the plan has where the configuration leaves `path` out.
    pub(super) fn unset(&self, path: &str) -> &'static Unset {
        if let Some(row) = self.rows.get(path) {
            return &row.unset;
        }
        let is_computed = match self.member(path) {
            // A block that is there to be read has attributes that are.
            Some(Member { presence: Presence::Block, .. }) => {
                self.is_legacy()
                    && !path.contains('.')
                    && self.block(path).is_some_and(|it| it.computed().next().is_some())
            }
            Some(member) => member.is_computed(),
            None => !path.contains('.'),
        };
        if is_computed { &Unset::Apply } else { &Unset::Planned }
    }

    pub fn declared_type(&self, path: &str) -> Option<Type> {
        Some(parse_type(self.member(path)?.ty))
    }

    pub(super) fn type_of(&self, path: &str) -> Type {
        self.declared_type(path).unwrap_or_else(|| type_by_name(path))
    }
}

pub(super) fn parse_type(text: &str) -> Type {
    match text.strip_suffix(')').and_then(|text| text.split_once('(')) {
        Some(("list", element)) => Type::list(parse_type(element)),
        Some(("set", element)) => Type::set(parse_type(element)),
        Some((_, element)) => Type::map(parse_type(element)),
        None if text == "string" => Type::String,
        None if text == "number" => Type::Number,
        None if text == "bool" => Type::Bool,
        None => Type::Any,
    }
}

/// The type matters: `flatten` of an unknown string has a known length, and of anything else not.
fn type_by_name(name: &str) -> Type {
    const STRINGS: &[&str] = &[
        "id", "arn", "name", "email", "link", "url", "uri", "endpoint", "address", "ip", "block",
        "hex", "dec", "fqdn", "json", "pem", "member", "number", "key", "content", "rendered",
        "region", "zone", "bucket", "hostname", "dns",
    ];
    let last_word = name.rsplit(['_', '.']).next().unwrap_or(name);
    if STRINGS.contains(&last_word) { Type::String } else { Type::Any }
}
