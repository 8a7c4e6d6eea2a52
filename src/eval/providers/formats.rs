//! How a provider makes a computed attribute, by the table of `codemods/known-values/`.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;
use serde_json::{Map, Value as Json};
use smol_str::SmolStr;

use super::{Subject, schema_name};
use crate::eval::value::{Cause, Stands, Type, Value};
use crate::workspace::{Declaration, providers_of};

/// An attribute of every block of one type. `schema` is as [`schema_name`] gives it.
#[derive(Clone, PartialEq, Eq)]
pub struct TypeAttribute {
    pub schema: String,
    pub name: SmolStr,
}

/// The parts that an attribute is made from, in order.
#[derive(Clone)]
pub struct Format(pub Vec<Part>);

#[derive(Clone, Copy)]
pub enum Part {
    Text(&'static str),
    /// Another attribute of the same instance.
    Attribute(&'static str),
    Provider(&'static ProviderValue),
    /// Whatever the provider makes up. It comes last.
    Rest,
}

/// What is the same for all that one `provider` block manages, and the data source that tells it.
pub struct ProviderValue {
    name: &'static str,
    pub data_source: &'static str,
    /// They all hold it. The first is in every version of the provider.
    pub attributes: &'static [&'static str],
}

static PROVIDER_VALUES: [ProviderValue; 5] = [
    ProviderValue {
        name: "ACCOUNT",
        data_source: "aws_caller_identity",
        attributes: &["account_id"],
    },
    ProviderValue { name: "DNS_SUFFIX", data_source: "aws_partition", attributes: &["dns_suffix"] },
    ProviderValue { name: "PARTITION", data_source: "aws_partition", attributes: &["partition"] },
    ProviderValue {
        name: "REGION",
        data_source: "aws_region",
        attributes: &["name", "region", "id"],
    },
    ProviderValue {
        name: "SUBSCRIPTION",
        data_source: "azurerm_client_config",
        attributes: &["subscription_id"],
    },
];

struct Row {
    attribute: &'static str,
    format: Format,
    /// With this argument, only the prefix holds.
    unless: &'static str,
}

static ROWS: LazyLock<FxHashMap<&str, Vec<Row>>> = LazyLock::new(|| {
    let mut rows: FxHashMap<&str, Vec<Row>> = FxHashMap::default();
    for line in include_str!("../../../codemods/known-values/formats.tsv").lines().skip(1) {
        let [schema, attributes, format, unless, _] = Vec::from_iter(line.split('\t'))[..] else {
            unreachable!("a row of formats.tsv has five cells: {line}");
        };
        let row = |attribute| Row { attribute, format: Format::parse(format), unless };
        rows.entry(schema).or_default().extend(attributes.split(' ').map(row));
    }
    rows
});

impl Format {
    fn parse(text: &'static str) -> Self {
        let (text, rest) = text.strip_suffix('*').map_or((text, None), |it| (it, Some(Part::Rest)));
        let named = |name| match PROVIDER_VALUES.iter().find(|value| value.name == name) {
            Some(value) => Part::Provider(value),
            None => Part::Attribute(name),
        };
        let parts = text.split("${").flat_map(|piece| {
            let (name, text) = piece.split_once('}').map_or((None, piece), |it| (Some(it.0), it.1));
            name.map(named).into_iter().chain((!text.is_empty()).then_some(Part::Text(text)))
        });
        Self(parts.chain(rest).collect())
    }

    /// Nothing for an attribute that `block` configures.
    pub fn of(block: &Declaration, attribute: &str) -> Option<Self> {
        let schema = schema_name(block);
        let every_type = format!("{}_*", schema.split_once('_')?.0);
        let mut rows = [schema, every_type].into_iter().filter_map(|it| ROWS.get(&*it)).flatten();
        let row =
            rows.find(|row| row.attribute == attribute && block.argument(attribute).is_none())?;
        if block.argument(row.unless).is_some() {
            return Some(Self(vec![Part::Text(row.format.prefix()?), Part::Rest]));
        }
        // Since version 6 of the AWS provider, a resource may name a region of its own.
        let own = |&part: &Part| match part {
            Part::Provider(it) if it.name == "REGION" && block.argument("region").is_some() => {
                Part::Attribute("region")
            }
            other => other,
        };
        Some(Self(row.format.0.iter().map(own).collect()))
    }

    pub fn prefix(&self) -> Option<&'static str> {
        match self.0.first()? {
            Part::Text(prefix) => Some(prefix),
            _ => None,
        }
    }

    /// Whether its parts tell all of the value.
    pub fn is_complete(&self) -> bool {
        !matches!(self.0.last(), Some(Part::Rest))
    }

    /// The argument that the attribute only repeats.
    pub fn twin(&self) -> Option<&'static str> {
        match self.0[..] {
            [Part::Attribute(name)] => Some(name),
            _ => None,
        }
    }

    /// Whether `stored` has this format but for a [`ProviderValue`], which a state need not hold.
    pub(in crate::eval) fn fits_but_for_provider(
        &self,
        stored: &Json,
        attributes: &Map<String, Json>,
    ) -> bool {
        let pattern = |part: &Part| match part {
            Part::Text(text) => Some(regex::escape(text)),
            Part::Attribute(name) => Some(regex::escape(attributes.get(*name)?.as_str()?)),
            Part::Provider(_) | Part::Rest => Some("[^:/]+".to_owned()),
        };
        let fits = || {
            let pattern: String = self.0.iter().map(pattern).collect::<Option<_>>()?;
            Some(Regex::new(&format!("^{pattern}$")).ok()?.is_match(stored.as_str()?))
        };
        self.0.iter().any(|part| matches!(part, Part::Provider(_))) && fits() == Some(true)
    }
}

/// Whether some format of the type has the attribute `name` as a part.
pub(super) fn is_part(schema: &str, name: &str) -> bool {
    let mut parts = ROWS.get(schema).into_iter().flatten().flat_map(|row| &row.format.0);
    parts.any(|part| matches!(part, Part::Attribute(own) if *own == name))
}

impl ProviderValue {
    /// Whether `block` reads it, whenever it is read and for one provider.
    pub fn is_read_by(&self, block: &Declaration) -> bool {
        block.kind() == "data"
            && block.type_name() == Some(self.data_source)
            && block.arguments().iter().all(|argument| argument.name() == "provider")
            && block.nested_blocks().is_empty()
    }

    fn simulated(&self, subject: &Subject<'_, '_>) -> Option<Value> {
        let provider = subject.scope.provider_address(*providers_of(subject.block).first()?);
        let reversed = subject.scope.plan.world.simulation()?;
        Some(Value::placeholder(&format!("{provider}.{}", self.name), Stands::ForText, reversed))
    }
}

/// In a simulated apply, the attributes that the world has made by their formats, and the results
/// of the data sources that tell the parts.
pub(super) fn simulated(subject: &Subject<'_, '_>) -> Vec<(SmolStr, Value)> {
    let world = &subject.scope.plan.world;
    if world.formatted.is_empty() || world.simulation().is_none() {
        return Vec::new();
    }
    let told = PROVIDER_VALUES.iter().filter(|it| it.is_read_by(subject.block)).flat_map(|it| {
        it.attributes.iter().filter_map(|&name| Some((name.into(), it.simulated(subject)?)))
    });
    let own = world.formatted.iter().filter(|it| it.schema == subject.others.schema.name);
    own.filter_map(|it| Some((it.name.clone(), made(subject, &it.name)?))).chain(told).collect()
}

fn made(subject: &Subject<'_, '_>, attribute: &str) -> Option<Value> {
    let format = Format::of(subject.block, attribute)?;
    if let Some(twin) = format.twin() {
        return Some(subject.attribute(twin));
    }
    let text = |part: &Part| {
        let value = match part {
            Part::Text(text) => Value::string(*text),
            Part::Attribute(name) => subject.attribute(name),
            Part::Provider(value) => value.simulated(subject)?,
            Part::Rest => subject.others.unknown(attribute, Type::String, Cause::Unread),
        };
        Some(value.convert(&Type::String, &subject.scope.plan.context).ok()?.as_str()?.to_owned())
    };
    Some(Value::string(format.0.iter().map(text).collect::<Option<String>>()?))
}
