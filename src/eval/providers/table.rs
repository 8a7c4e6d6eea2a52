//! Reads `attributes.tsv`. A row is about one type, a provider's resources (`aws_*`) or every
//! resource (`*`), and the most particular row for an attribute counts.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::eval::value::Type;

#[derive(Clone)]
pub struct Row {
    pub name: &'static str,
    ty: &'static str,
    pub unset: Unset,
}

/// What a plan has for an attribute that is not configured.
#[derive(Clone, PartialEq)]
pub enum Unset {
    /// `apply`
    Apply,
    /// `planned`: known, but not to us.
    Planned,
    /// `follows a b`: planned unless one of these attributes is apply-time.
    Follows(Vec<&'static str>),
    /// A value in JSON.
    Default(serde_json::Value),
}

/// The attribute name that says a type has no attributes but those listed.
const NO_OTHERS: &str = "-";

static ROWS: LazyLock<FxHashMap<&str, Vec<Row>>> = LazyLock::new(|| {
    let mut rows: FxHashMap<&str, Vec<Row>> = FxHashMap::default();
    for line in include_str!("attributes.tsv").lines().skip(1) {
        let [schema, names, ty, unset, _source] = line.split('\t').collect::<Vec<_>>()[..] else {
            unreachable!("a row of attributes.tsv has five cells: {line}");
        };
        let unset = match (unset, unset.strip_prefix("follows ")) {
            ("apply" | NO_OTHERS, _) => Unset::Apply,
            ("planned", _) => Unset::Planned,
            (_, Some(attributes)) => Unset::Follows(attributes.split(' ').collect()),
            (json, None) => Unset::Default(json.parse().expect("a default is in JSON")),
        };
        let row = |name| Row { name, ty, unset: unset.clone() };
        rows.entry(schema).or_default().extend(names.split(' ').map(row));
    }
    rows
});

/// Those that bear on `schema`, the most particular first.
pub fn rows(schema: &str) -> impl Iterator<Item = &'static Row> + use<> {
    let provider = schema.split_once('_').filter(|_| !schema.contains('.'));
    let general = provider.map(|(name, _)| [ROWS.get(&*format!("{name}_*")), ROWS.get("*")]);
    [ROWS.get(schema)].into_iter().chain(general.into_iter().flatten()).flatten().flatten()
}

pub fn row(schema: &str, name: &str) -> Option<&'static Row> {
    rows(schema).find(|row| row.name == name)
}

pub fn all_attributes(schema: &str) -> Option<impl Iterator<Item = &'static str> + use<>> {
    row(schema, NO_OTHERS)?;
    Some(ROWS.get(schema)?.iter().map(|row| row.name).filter(|name| *name != NO_OTHERS))
}

impl Row {
    pub fn ty(&self) -> Type {
        match self.ty {
            "string" => Type::String,
            "number" => Type::Number,
            "bool" => Type::Bool,
            "list(string)" => Type::list(Type::String),
            "set(string)" => Type::set(Type::String),
            "map(string)" => Type::map(Type::String),
            _ => Type::Any,
        }
    }
}
