//! JSON, CSV, Base64, URLs and hashes.

use std::fmt::Write;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use md5::Md5;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha512};

use super::Ty::{Any, Text};
use super::strings::of_text;
use super::{Arguments, Function};
use crate::eval::expression::Context;
use crate::eval::reuse;
use crate::eval::value::{Error, Kind, Marks, OPAQUE_PART, Result, Type, Value, invalid};

pub const FUNCTIONS: &[Function] = &[
    Function::handling("jsonencode", &[Any], Text, jsonencode).taking_null(),
    Function::handling("jsondecode", &[Text], Any, jsondecode).maybe_null(),
    Function::spreading("csvdecode", &[Text], Any, csvdecode),
    of_text("base64encode", |it| Ok(in_base64(it.text(0)?))),
    of_text("base64decode", base64decode),
    of_text("urlencode", urlencode),
    of_text("urldecode", urldecode),
    of_text("md5", |it| Ok(in_hex(Md5::digest(it.text(0)?)))),
    of_text("sha1", |it| Ok(in_hex(Sha1::digest(it.text(0)?)))),
    of_text("sha256", |it| Ok(in_hex(Sha256::digest(it.text(0)?)))),
    of_text("sha512", |it| Ok(in_hex(Sha512::digest(it.text(0)?)))),
    of_text("base64sha256", |it| Ok(in_base64(Sha256::digest(it.text(0)?)))),
    of_text("base64sha512", |it| Ok(in_base64(Sha512::digest(it.text(0)?)))),
    Function::spreading("uuidv5", &[Text, Text], Text, uuidv5),
    Function::unread("base64gzip", &[Text], Text),
    Function::unread("base64gunzip", &[Text], Text),
    Function::unread("rsadecrypt", &[Text, Text], Text),
    Function::unread("textencodebase64", &[Text, Text], Text),
    Function::unread("textdecodebase64", &[Text, Text], Text),
];

/// Of what is unknown but not null, the plan knows the first character.
fn jsonencode(arguments: &Arguments) -> Result<Value> {
    let (value, context) = (&arguments[0], arguments.context);
    let json = match arguments.unknown_by([value]) {
        Some(unknown) => unknown.starting_with(match value.ty() {
            _ if !value.is_never_null(context) => "",
            Type::String => "\"",
            ty if ty.is_sequence() => "[",
            ty if ty.is_mapping() || value.rest().is_some() => "{",
            _ => "",
        }),
        None => Value::string(to_json(value, context)?),
    };
    Ok(json.marked(&Marks::within([value])))
}

/// A wholly known value as Terraform writes it.
pub fn to_json(value: &Value, context: &Context) -> Result<String> {
    context.spend(value.size())?;
    let mut json = String::new();
    write_json(value, &mut json, context)?;
    Ok(json)
}

fn write_json(value: &Value, json: &mut String, context: &Context) -> Result<()> {
    context.allow_string(json.len())?;
    match &value.kind {
        Kind::Null(_) | Kind::Unknown(_) => json.push_str("null"),
        Kind::Bool(value) => _ = write!(json, "{value}"),
        Kind::Number(number) => _ = write!(json, "{number}"),
        Kind::String(text) => write_json_string(text, json),
        Kind::Sequence(_) | Kind::Mapping(_) => {
            let value = value.closed();
            let mut keys = value.entries().into_iter().flat_map(|entries| entries.keys());
            json.push(if value.items().is_some() { '[' } else { '{' });
            for (at, element) in value.parts().enumerate() {
                json.push_str(if at > 0 { "," } else { "" });
                if let Some(key) = keys.next() {
                    write_json_string(key, json);
                    json.push(':');
                }
                write_json(element, json, context)?;
            }
            json.push(if value.items().is_some() { ']' } else { '}' });
        }
    }
    Ok(())
}

/// Go also escapes what is special in HTML.
fn write_json_string(text: &str, json: &mut String) {
    if text.bytes().all(|it| it >= b' ' && !b"\"\\<>&\xe2".contains(&it)) {
        return json.extend(["\"", text, "\""]);
    }
    for character in serde_json::Value::from(text).to_string().chars() {
        match character {
            '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => {
                _ = write!(json, "\\u{:04x}", character as u32)
            }
            _ => json.push(character),
        }
    }
}

fn jsondecode(arguments: &Arguments) -> Result<Value> {
    let (given, context) = (&arguments[0], arguments.context);
    let Some(unknown) = arguments.unknown_argument() else {
        return Ok(decoded_json(arguments.text(0)?, context)?.marked(&given.marks));
    };
    let facts = given.refinements(context);
    match facts.and_then(|it| it.json_text.as_ref()).map(|text| decoded_json(text, context)) {
        Some(Ok(decoded)) => Ok(with_opaque_parts(&decoded, &unknown).marked(&given.marks)),
        Some(Err(limit @ Error::Limit(_))) => Err(limit),
        _ if facts.is_some_and(|it| it.prefix.starts_with('"')) => {
            Ok(unknown.retyped(Type::String))
        }
        _ => Ok(unknown),
    }
}

fn decoded_json(text: &str, context: &Context) -> Result<Value> {
    let decode = || {
        context.spend(text.len() / 16)?;
        serde_json::from_str(text).map_err(|_| invalid("this is not JSON"))
    };
    thread_local!(static DECODED: reuse::ByText<Value> = Default::default());
    reuse::by_text(&DECODED, text, context, decode)
}

/// A part that was put between quotes is taken to stay between them.
fn with_opaque_parts(decoded: &Value, opaque: &Value) -> Value {
    let parts = decoded.parts().map(|part| with_opaque_parts(part, opaque));
    match &decoded.kind {
        Kind::String(text) if let Some((start, _)) = text.split_once(OPAQUE_PART) => {
            opaque.retyped(Type::String).starting_with(start).not_null()
        }
        Kind::Sequence(_) => Value::tuple(parts.collect()),
        _ => match decoded.entries() {
            Some(entries) if entries.keys().any(|key| key.contains(OPAQUE_PART)) => opaque.clone(),
            Some(entries) => Value::object(entries.keys().cloned().zip(parts).collect()),
            None => decoded.clone(),
        },
    }
}

fn csvdecode(arguments: &Arguments) -> Result<Value> {
    let not_csv = |_| invalid("this is not CSV with a header");
    let mut reader = csv::Reader::from_reader(arguments.text(0)?.as_bytes());
    let header = reader.headers().map_err(not_csv)?.clone();
    let rows = reader.records().map(|row| {
        arguments.context.spend(header.len() + 1)?;
        let row = row.map_err(not_csv)?;
        let cells = header.iter().zip(&row).map(|(name, cell)| (name.into(), Value::string(cell)));
        Ok(Value::object(cells.collect()))
    });
    rows.collect::<Result<_>>().map(Value::list)
}

pub fn in_base64(bytes: impl AsRef<[u8]>) -> Value {
    Value::string(BASE64_STANDARD.encode(bytes))
}

pub fn in_hex(bytes: impl AsRef<[u8]>) -> Value {
    Value::string(String::from_iter(bytes.as_ref().iter().map(|byte| format!("{byte:02x}"))))
}

fn base64decode(arguments: &Arguments) -> Result<Value> {
    let bytes = BASE64_STANDARD.decode(arguments.text(0)?.replace(['\r', '\n'], "")).ok();
    let text = bytes.and_then(|bytes| String::from_utf8(bytes).ok());
    text.map(Value::string).ok_or_else(|| invalid("this is not text in Base64"))
}

fn urlencode(arguments: &Arguments) -> Result<Value> {
    const ESCAPED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~').remove(b' ');
    Ok(Value::string(
        utf8_percent_encode(arguments.text(0)?, ESCAPED).to_string().replace(' ', "+"),
    ))
}

fn urldecode(arguments: &Arguments) -> Result<Value> {
    Ok(Value::string(percent_decode_str(&arguments.text(0)?.replace('+', " ")).decode_utf8_lossy()))
}

fn uuidv5(arguments: &Arguments) -> Result<Value> {
    let namespace = match arguments.text(0)? {
        "dns" => "6ba7b810-9dad-11d1-80b4-00c04fd430c8",
        "url" => "6ba7b811-9dad-11d1-80b4-00c04fd430c8",
        "oid" => "6ba7b812-9dad-11d1-80b4-00c04fd430c8",
        "x500" => "6ba7b814-9dad-11d1-80b4-00c04fd430c8",
        uuid => uuid,
    };
    let Ok(namespace) = u128::from_str_radix(&namespace.replace('-', ""), 16) else {
        return super::unread(arguments);
    };
    let mut bytes =
        Sha1::new_with_prefix(namespace.to_be_bytes()).chain_update(arguments.text(1)?).finalize();
    bytes[6] = bytes[6] & 0x0f | 0x50;
    bytes[8] = bytes[8] & 0x3f | 0x80;
    let groups = [0..4, 4..6, 6..8, 8..10, 10..16].map(|group| in_hex(&bytes[group]));
    Ok(Value::string(Vec::from_iter(groups.iter().filter_map(Value::as_str)).join("-")))
}
