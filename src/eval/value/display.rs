//! A value in a few words, for messages.

use std::fmt::{self, Display, Formatter};

use super::{Kind, Value};
use crate::syntax::{object_key, quote};

const MOST_ELEMENTS: usize = 6;
const MOST_LEVELS: usize = 3;
const MOST_BYTES: usize = 80;

/// Like HCL, but cut short, and with nothing secret in it.
impl Display for Value {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write_value(self, MOST_LEVELS, out)
    }
}

fn write_value(value: &Value, levels: usize, out: &mut Formatter<'_>) -> fmt::Result {
    match &value.kind {
        _ if value.marks.secret => out.write_str("(sensitive)"),
        Kind::Null(_) => out.write_str("null"),
        Kind::Bool(value) => value.fmt(out),
        Kind::Number(number) => number.fmt(out),
        Kind::String(text) if text.len() > MOST_BYTES => {
            write!(out, "{}...", quote(&text[..text.floor_char_boundary(MOST_BYTES)]))
        }
        Kind::String(text) => out.write_str(&quote(text)),
        Kind::Unknown(_) if value.is_apply_time() => out.write_str("(known after apply)"),
        Kind::Unknown(_) => out.write_str("(known to the plan)"),
        Kind::Sequence(_) => write_elements(value, ["[", "]"], levels, out),
        Kind::Mapping(_) if value.parts().next().is_none() => out.write_str("{}"),
        Kind::Mapping(_) => write_elements(value, ["{ ", " }"], levels, out),
    }
}

fn write_elements(
    value: &Value,
    [opener, closer]: [&str; 2],
    levels: usize,
    out: &mut Formatter<'_>,
) -> fmt::Result {
    let shown = if levels == 0 { 0 } else { value.element_count().unwrap_or(0).min(MOST_ELEMENTS) };
    let mut keys = value.entries().into_iter().flat_map(|entries| entries.keys());
    out.write_str(opener)?;
    for (at, element) in value.parts().enumerate() {
        out.write_str(if at > 0 { ", " } else { "" })?;
        if at == shown {
            out.write_str("...")?;
            break;
        }
        if let Some(key) = keys.next() {
            write!(out, "{} = ", object_key(key))?;
        }
        write_value(element, levels - 1, out)?;
    }
    out.write_str(closer)
}
