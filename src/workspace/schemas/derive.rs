//! From the output of `terraform providers schema -json` to the lines of a table.
//!
//! A line is about one block: `aws_instance`, `data.aws_ami` or `aws_instance.root_block_device`. Each
//! further cell is a kind of member and their names: `optional set(string) a b`. What tffix would
//! assume anyway is left out.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value as Json;

/// Of nested blocks. Some types nest thousands, and hardly anybody reads that deep.
const DEEPEST: usize = 2;

#[derive(Deserialize)]
struct Document {
    provider_schemas: BTreeMap<String, Provider>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Provider {
    resource_schemas: BTreeMap<String, Nested>,
    data_source_schemas: BTreeMap<String, Nested>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Nested {
    nesting_mode: String,
    block: Block,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Block {
    attributes: BTreeMap<String, Attribute>,
    block_types: BTreeMap<String, Nested>,
    /// Only that of an attribute's `nested_type`.
    nesting_mode: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Attribute {
    r#type: Json,
    nested_type: Option<Block>,
    optional: bool,
    computed: bool,
}

/// Sorted.
pub fn table_from(json: &str) -> serde_json::Result<String> {
    let mut lines = BTreeMap::new();
    for provider in serde_json::from_str::<Document>(json)?.provider_schemas.into_values() {
        for (name, schema) in &provider.resource_schemas {
            add(name.clone(), &schema.block, 0, &mut lines);
        }
        for (name, schema) in &provider.data_source_schemas {
            add(format!("data.{name}"), &schema.block, 0, &mut lines);
        }
    }
    Ok(lines.into_iter().map(|(path, cells)| path + &cells + "\n").collect())
}

/// Whether the block has got a line.
fn add(path: String, block: &Block, depth: usize, lines: &mut BTreeMap<String, String>) -> bool {
    let mut add_nested = |name: &str, nested: &Block| {
        depth < DEEPEST && add(format!("{path}.{name}"), nested, depth + 1, lines)
    };
    let mut cells = BTreeMap::<(&str, String), Vec<&str>>::new();
    for (name, attribute) in &block.attributes {
        let nested = attribute.nested_type.as_ref();
        let ty =
            nested.map_or_else(|| type_of(&attribute.r#type), |it| around(&it.nesting_mode, "any"));
        let presence = match (attribute.optional, attribute.computed) {
            (true, true) => "optional+computed",
            (true, false) => "optional",
            (false, true) => "computed",
            (false, false) => "required",
        };
        let has_line =
            nested.filter(|_| presence != "computed").is_some_and(|it| add_nested(name, it));
        let is_telling = match depth {
            0 => presence != "required" || ty != "string",
            _ => attribute.computed || has_line || ty.starts_with("set"),
        };
        if is_telling {
            cells.entry((presence, ty)).or_default().push(name);
        }
    }
    for (name, nested) in &block.block_types {
        if add_nested(name, &nested.block) || depth == 0 || nested.nesting_mode == "set" {
            cells.entry(("block", around(&nested.nesting_mode, "any"))).or_default().push(name);
        }
    }
    let cell = |((presence, ty), names): (&(&str, String), &Vec<&str>)| {
        format!("\t{presence} {ty} {}", names.join(" "))
    };
    lines.extend((!cells.is_empty()).then(|| (path, cells.iter().map(cell).collect())));
    !cells.is_empty()
}

/// As a variable's `type` is written, with `any` for an object or a tuple.
fn type_of(json: &Json) -> String {
    match (json.as_str(), json[0].as_str()) {
        (Some(name @ ("string" | "number" | "bool")), _) => name.to_owned(),
        (_, Some(kind)) => around(kind, &type_of(&json[1])),
        _ => "any".to_owned(),
    }
}

fn around(kind: &str, element: &str) -> String {
    match kind {
        "list" | "set" | "map" => format!("{kind}({element})"),
        _ => "any".to_owned(),
    }
}
