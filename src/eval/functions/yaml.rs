//! `yamldecode` and `yamlencode`.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;
use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::TScalarStyle;

use super::Ty::{Any, Text};
use super::{Arguments, Function};
use crate::eval::expression::Context;
use crate::eval::reuse;
use crate::eval::value::{Entries, Error, Kind, Result, Type, Value, invalid};

pub const FUNCTIONS: &[Function] = &[
    Function::spreading("yamldecode", &[Text], Any, yamldecode).maybe_null(),
    Function::spreading("yamlencode", &[Any], Text, yamlencode).taking_null().maybe_null(),
];

fn yamldecode(arguments: &Arguments) -> Result<Value> {
    let (text, context) = (arguments.text(0)?.trim_start_matches('\u{feff}'), arguments.context);
    thread_local!(static DECODED: reuse::ByText<Value> = Default::default());
    reuse::by_text(&DECODED, text, context, || decoded(text, context))
}

fn decoded(text: &str, context: &Context) -> Result<Value> {
    context.spend(text.len() / 8)?;
    let mut decoder =
        Decoder { parser: Parser::new_from_str(text), anchors: FxHashMap::default(), context };
    let mut documents = Vec::new();
    loop {
        match decoder.next()? {
            Event::DocumentStart => documents.extend(decoder.node()?),
            Event::StreamEnd if documents.len() > 1 => return Err(not_yaml()),
            Event::StreamEnd => return documents.pop().ok_or_else(not_yaml),
            _ => {}
        }
    }
}

struct Decoder<'a> {
    parser: Parser<std::str::Chars<'a>>,
    /// An alias shares its anchor's value, so a document's work is no more than its length.
    anchors: FxHashMap<usize, Value>,
    context: &'a Context,
}

impl Decoder<'_> {
    fn next(&mut self) -> Result<Event> {
        Ok(self.parser.next_token().map_err(|_| not_yaml())?.0)
    }

    /// The next value. Nothing at the end of a collection.
    fn node(&mut self) -> Result<Option<Value>> {
        let context = self.context;
        context.spend(1)?;
        let (value, anchor) = match self.next()? {
            Event::Alias(anchor) => (self.anchors.get(&anchor).ok_or_else(not_yaml)?.clone(), 0),
            Event::Scalar(.., Some(tag)) if tag.handle == "!" => return Err(not_yaml()),
            Event::Scalar(text, style, anchor, tag) => {
                let is_text = tag.map_or(style != TScalarStyle::Plain, |tag| tag.suffix == "str");
                (if is_text { Value::string(text) } else { plain_scalar(&text) }, anchor)
            }
            Event::SequenceStart(anchor, _) => (context.nested(|| self.sequence())?, anchor),
            Event::MappingStart(anchor, _) => (context.nested(|| self.mapping())?, anchor),
            _ => return Ok(None),
        };
        if anchor != 0 {
            self.anchors.insert(anchor, value.clone());
        }
        Ok(Some(value))
    }

    fn sequence(&mut self) -> Result<Value> {
        std::iter::from_fn(|| self.node().transpose()).collect::<Result<_>>().map(Value::tuple)
    }

    fn mapping(&mut self) -> Result<Value> {
        let mut entries = BTreeMap::new();
        while let Some(key) = self.node()? {
            let value = self.node()?.ok_or_else(not_yaml)?;
            let key = key.convert(&Type::String, self.context)?;
            match key.as_str().ok_or_else(not_yaml)? {
                "<<" => {
                    let sources = value.items().unwrap_or(std::slice::from_ref(&value));
                    for merged in sources.iter().rev().filter_map(Value::entries) {
                        self.context.spend(merged.len())?;
                        entries.extend(merged.clone());
                    }
                }
                key => _ = entries.insert(SmolStr::new(key), value),
            }
        }
        Ok(Value::object(entries.into_iter().collect()))
    }
}

/// Terraform reads the bools of YAML 1.1.
fn plain_scalar(text: &str) -> Value {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::null(),
        "y" | "Y" | "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => {
            Value::bool(true)
        }
        "n" | "N" | "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => {
            Value::bool(false)
        }
        _ if text.len() == "2000-01-01".len() && text.parse::<jiff::civil::Date>().is_ok() => {
            Value::string(format!("{text}T00:00:00Z"))
        }
        _ => plain_number(text).map_or_else(|| Value::string(text), Value::number),
    }
}

fn plain_number(text: &str) -> Option<f64> {
    let in_base = |prefix, base| i64::from_str_radix(text.strip_prefix(prefix)?, base).ok();
    let whole = in_base("0x", 16).or_else(|| in_base("0o", 8));
    whole.map(|whole| whole as f64).or_else(|| text.parse().ok().filter(|it: &f64| it.is_finite()))
}

fn not_yaml() -> Error {
    invalid("this is not one YAML document")
}

fn yamlencode(arguments: &Arguments) -> Result<Value> {
    let value = &arguments[0];
    arguments.context.spend(value.size())?;
    let mut yaml = String::new();
    write_node(value, 0, &mut yaml, arguments.context)?;
    let is_plain = matches!(value.kind, Kind::Null(_) | Kind::Bool(_) | Kind::Number(_));
    Ok(Value::string(yaml + if is_plain { "...\n" } else { "" }))
}

/// Writes a value and its line end. Its first line is already indented.
fn write_node(value: &Value, indent: usize, yaml: &mut String, context: &Context) -> Result<()> {
    context.allow_string(yaml.len())?;
    if value.parts().next().is_none() {
        write_scalar(value, indent, yaml);
        return Ok(());
    }
    let value = value.closed();
    let mut keys = value.entries().into_iter().flat_map(Entries::keys);
    for (at, element) in value.parts().enumerate() {
        yaml.push_str(&" ".repeat(if at > 0 { indent } else { 0 }));
        let inner = match keys.next() {
            None => {
                yaml.push_str("- ");
                indent + 2
            }
            Some(key) if element.parts().next().is_none() => {
                yaml.extend([&quoted(key), ": "]);
                indent + 2
            }
            Some(key) => {
                let inner = if element.items().is_some() { indent } else { indent + 2 };
                yaml.extend([&quoted(key), ":\n", &" ".repeat(inner)]);
                inner
            }
        };
        write_node(element, inner, yaml, context)?;
    }
    Ok(())
}

fn write_scalar(value: &Value, indent: usize, yaml: &mut String) {
    match &value.kind {
        Kind::String(text)
            if text.contains('\n') && text.starts_with(|it: char| !it.is_whitespace()) =>
        {
            let body = text.strip_suffix('\n');
            yaml.push_str(body.map_or("|-", |body| if body.ends_with('\n') { "|+" } else { "|" }));
            for line in body.unwrap_or(text).split('\n') {
                yaml.extend([
                    "\n",
                    &" ".repeat(if line.is_empty() { 0 } else { indent.max(2) }),
                    line,
                ]);
            }
        }
        Kind::String(text) => yaml.push_str(&quoted(text)),
        Kind::Bool(value) => yaml.push_str(&value.to_string()),
        Kind::Number(number) => yaml.push_str(&number.to_string()),
        Kind::Sequence(_) => yaml.push_str("[]"),
        Kind::Mapping(_) => yaml.push_str("{}"),
        Kind::Null(_) | Kind::Unknown(_) => yaml.push_str("null"),
    }
    yaml.push('\n');
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
