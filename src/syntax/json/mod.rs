//! Terraform's JSON syntax, as the tree that the native form would have.

mod node;
mod offsets;
mod schema;

use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use self::node::Node;
use self::offsets::Offsets;
use self::schema::Strings;
use super::{Attribute, Block, Body, Expr, ExprKind, ObjectItem, Span, SyntaxError};
use super::{parse_expression, parse_template};

/// Parses a `.tf.json` file into the tree that its native form would have.
pub fn parse_json_body(text: &str) -> Result<Body, SyntaxError> {
    body(Node::root(text)?, schema::FILE)
}

/// Parses a `.tfvars.json` file: attributes only, and strings are not templates.
pub fn parse_json_values(text: &str) -> Result<Body, SyntaxError> {
    body(Node::root(text)?, schema::VALUES)
}

/// Parses a `terragrunt.hcl.json`, or a JSON file that one includes.
pub fn parse_json_terragrunt(text: &str) -> Result<Body, SyntaxError> {
    body(Node::root(text)?, schema::TERRAGRUNT)
}

/// The contents of a block of the kind `parent`.
fn body(node: Node, parent: &str) -> Result<Body, SyntaxError> {
    let (mut attributes, mut blocks) = (Vec::new(), Vec::new());
    let mut names = FxHashSet::default();
    for (key, value) in members(node)? {
        let name = SmolStr::new(key.string()?);
        if name == "//" {
            continue;
        }
        if let Some(labels) = schema::block_labels(parent, &name) {
            let labels = if name == "include" && is_bare_include(value)? { 0 } else { labels };
            let header = Header { kind: &name, labels: Vec::new(), start: key.span.start };
            add_blocks(value, header, labels, &mut blocks)?;
        } else if names.insert(name.clone()) {
            let span = Span::new(key.span.start, value.span.end);
            let value = expression(value, schema::strings(parent, &name))?;
            attributes.push(Attribute { name, span, value });
        } else {
            let cause = "this argument is already set in the block";
            return Err(SyntaxError::new(key.span.start, cause));
        }
    }
    Ok(Body { attributes: attributes.into(), blocks: blocks.into() })
}

/// Terragrunt's `include` may go without a label.
fn is_bare_include(node: Node) -> Result<bool, SyntaxError> {
    Ok(members(node)?.iter().any(|(_, value)| value.is_string()))
}

struct Header<'a> {
    kind: &'a SmolStr,
    labels: Vec<SmolStr>,
    /// That of the last label or else the kind, which is the line that a reader looks for.
    start: u32,
}

/// Adds the blocks under `node`, where each level of objects supplies one more label.
fn add_blocks(
    node: Node,
    header: Header,
    label_count: usize,
    blocks: &mut Vec<Block>,
) -> Result<(), SyntaxError> {
    if header.labels.len() < label_count {
        for (key, value) in members(node)? {
            let labels = [&header.labels[..], &[key.string()?.into()]].concat();
            let header = Header { kind: header.kind, labels, start: key.span.start };
            add_blocks(value, header, label_count, blocks)?;
        }
        return Ok(());
    }
    for contents in one_or_many(node)? {
        let start = if node.is_array() { contents.span.start } else { header.start };
        blocks.push(Block {
            kind: header.kind.clone(),
            labels: header.labels.as_slice().into(),
            span: Span::new(start, contents.span.end),
            open_brace: contents.span.start,
            body: body(contents, header.kind)?,
        });
    }
    Ok(())
}

/// The members of an object, or of each object in an array.
fn members(node: Node) -> Result<Vec<(Node, Node)>, SyntaxError> {
    let mut members = Vec::new();
    for object in one_or_many(node)? {
        members.extend(object.members()?);
    }
    Ok(members)
}

fn one_or_many(node: Node) -> Result<Vec<Node>, SyntaxError> {
    match node.text {
        "null" => Ok(Vec::new()),
        _ if node.is_array() => node.elements(),
        _ => Ok(vec![node]),
    }
}

fn expression(node: Node, strings: Strings) -> Result<Expr, SyntaxError> {
    let kind = match node.text {
        "null" => ExprKind::Null,
        "true" => ExprKind::Bool(true),
        "false" => ExprKind::Bool(false),
        _ if node.is_string() => return string(node, strings),
        _ if node.is_array() => {
            let items = node.elements()?.into_iter().map(|item| expression(item, strings));
            ExprKind::Tuple(items.collect::<Result<_, _>>()?)
        }
        _ if node.is_object() => {
            let item = |(key, value)| {
                let mut key = string(key, strings)?;
                if let ExprKind::Name(name) = key.kind {
                    key.kind = ExprKind::String(name);
                }
                Ok(ObjectItem { key, value: expression(value, strings)? })
            };
            ExprKind::Object(node.members()?.into_iter().map(item).collect::<Result<_, _>>()?)
        }
        number => ExprKind::Number(number.parse().unwrap_or(f64::INFINITY)),
    };
    Ok(Expr { span: node.span, kind })
}

fn string(node: Node, strings: Strings) -> Result<Expr, SyntaxError> {
    let text = node.string()?;
    let is_template = text.contains("${") || text.contains("%{");
    let parsed = match strings {
        Strings::Code if !is_template && text != "*" => parse_expression(&text),
        Strings::Code | Strings::Templates if is_template => parse_template(&text),
        _ => return Ok(Expr { span: node.span, kind: ExprKind::String(text.into()) }),
    };
    let offsets = Offsets::new(node);
    let mut expr =
        parsed.map_err(|error| SyntaxError::new(offsets.in_file(error.offset), error.cause))?;
    offsets.relocate(&mut expr);
    Ok(Expr { span: if is_template { node.span } else { expr.span }, ..expr })
}
