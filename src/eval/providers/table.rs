//! What providers plan beyond their schemas: `attributes.tsv`, and `aws.tsv`, which
//! `scripts/measure-aws.py` prints. A row is about one type, a provider's resources (`aws_*`) or
//! every resource (`*`), and the first of the most particular rows for an attribute counts.

use std::sync::{LazyLock, OnceLock};

use rustc_hash::FxHashMap;

#[derive(Clone)]
pub struct Row {
    /// `metadata.uid`, for one in a nested block.
    pub name: &'static str,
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

/// The lines of one type, which are parsed when they are first needed.
#[derive(Default)]
struct Lines(Vec<&'static str>, OnceLock<Vec<Row>>);

static LINES: LazyLock<FxHashMap<&str, Lines>> = LazyLock::new(|| {
    let mut lines: FxHashMap<&str, Lines> = FxHashMap::default();
    let files = [include_str!("attributes.tsv"), include_str!("aws.tsv")];
    for (schema, cells) in
        files.iter().flat_map(|it| it.lines().skip(1)).filter_map(|it| it.split_once('\t'))
    {
        lines.entry(schema).or_default().0.push(cells);
    }
    lines
});

fn parse(cells: &'static str) -> impl Iterator<Item = Row> {
    let [names, unset, _source] = cells.split('\t').collect::<Vec<_>>()[..] else {
        unreachable!("a row has four cells: {cells}");
    };
    let unset = match (unset, unset.strip_prefix("follows ")) {
        ("apply" | NO_OTHERS, _) => Unset::Apply,
        ("planned", _) => Unset::Planned,
        (_, Some(attributes)) => Unset::Follows(attributes.split(' ').collect()),
        (json, None) => Unset::Default(json.parse().expect("a default is in JSON")),
    };
    names.split(' ').map(move |name| Row { name, unset: unset.clone() })
}

fn rows_of(schema: &str) -> &'static [Row] {
    let Some(Lines(lines, rows)) = LINES.get(schema) else { return &[] };
    rows.get_or_init(|| lines.iter().copied().flat_map(parse).collect())
}

/// Those that bear on one type, the most particular first.
#[derive(Clone, Copy)]
pub struct Rows([&'static [Row]; 3]);

impl Rows {
    pub fn of(schema: &str, has_schema: bool) -> Self {
        let provider = schema.split_once('_').filter(|_| !schema.contains('.'));
        let of_provider = provider.map(|(name, _)| rows_of(&format!("{name}_*")));
        let of_all = provider.filter(|_| !has_schema).map(|_| rows_of("*"));
        Self([rows_of(schema), of_provider.unwrap_or_default(), of_all.unwrap_or_default()])
    }

    pub fn all(self) -> impl Iterator<Item = &'static Row> {
        self.0.into_iter().flatten()
    }

    pub fn get(self, name: &str) -> Option<&'static Row> {
        self.all().find(|row| row.name == name)
    }

    /// Every attribute of the type, where its rows say that they are all.
    pub fn all_attributes(self) -> Option<impl Iterator<Item = &'static str>> {
        let names = self.0[0].iter().map(|row| row.name);
        names.clone().any(|it| it == NO_OTHERS).then(|| names.filter(|it| *it != NO_OTHERS))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_is_about_an_attribute_of_the_schema() {
        let schemas = crate::workspace::ProviderSchemas::default();
        for schema in LINES.keys().filter(|it| !it.ends_with('*')) {
            let block = schemas.block(schema).unwrap_or_else(|| panic!("{schema}"));
            for row in rows_of(schema).iter().filter(|row| row.name != NO_OTHERS) {
                let name = row.name.split('.').next().unwrap();
                assert!(block.member(name).is_some(), "{schema}.{name}");
            }
        }
    }
}
