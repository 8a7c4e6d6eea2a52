//! Reads `attributes.tsv`.

use std::rc::Rc;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::eval::value::Type;

/// What a plan has for an attribute that is not configured.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Timing {
    Apply,
    Planned,
    Null,
}

pub struct Row {
    name: &'static str,
    ty: &'static str,
    pub timing: Timing,
}

/// The attribute name that says a type has no attributes but those listed.
const NO_OTHERS: &str = "-";

static ROWS: LazyLock<FxHashMap<&str, Vec<Row>>> = LazyLock::new(|| {
    let mut rows: FxHashMap<&str, Vec<Row>> = FxHashMap::default();
    for line in include_str!("attributes.tsv").lines().skip(1) {
        if let [schema, name, ty, timing, ..] = line.split('\t').collect::<Vec<_>>()[..] {
            let timing = match timing {
                "planned" => Timing::Planned,
                "null" => Timing::Null,
                _ => Timing::Apply,
            };
            rows.entry(schema).or_default().push(Row { name, ty, timing });
        }
    }
    rows
});

pub fn row(schema: &str, name: &str) -> Option<&'static Row> {
    ROWS.get(schema)?.iter().find(|row| row.name == name)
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
            "list(string)" => Type::List(Rc::new(Type::String)),
            "set(string)" => Type::Set(Rc::new(Type::String)),
            "map(string)" => Type::Map(Rc::new(Type::String)),
            _ => Type::Any,
        }
    }
}
