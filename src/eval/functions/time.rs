//! Functions of time, and those that give something new each time.

use jiff::civil::DateTime;
use jiff::{SignedDuration, Timestamp};
use smol_str::format_smolstr;

use super::Ty::{Number, Text};
use super::{Arguments, Function};
use crate::eval::value::{Cause, Origin, Result, Stands, Type, Value, invalid};

pub const FUNCTIONS: &[Function] = &[
    Function::spreading("timestamp", &[], Text, |it| changing(it, Cause::Impure)),
    Function::spreading("uuid", &[], Text, |it| changing(it, Cause::Impure)),
    Function::handling("bcrypt", &[Text], Text, |it| changing(it, Cause::Impure))
        .then_up_to(1, Number),
    Function::spreading("plantimestamp", &[], Text, plantimestamp),
    Function::spreading("formatdate", &[Text, Text], Text, formatdate),
    Function::spreading("timeadd", &[Text, Text], Text, timeadd).maybe_null(),
    Function::spreading("timecmp", &[Text, Text], Number, timecmp),
];

/// That of a plan made now. A simulated apply gets a placeholder, so that no fix is built on it.
fn plantimestamp(arguments: &Arguments) -> Result<Value> {
    match arguments.context.simulation {
        Some(_) => changing(arguments, Cause::Unread),
        None => Ok(Value::string(arguments.context.host.now.strftime("%FT%TZ").to_string())),
    }
}

fn changing(arguments: &Arguments, cause: Cause) -> Result<Value> {
    let name = format_smolstr!("{}()", arguments.name);
    let value = match arguments.context.simulation {
        Some(reversed) => {
            let operands: Vec<_> = arguments.values.iter().map(Value::fingerprint).collect();
            Value::placeholder(&format!("{name}{operands:?}"), Stands::ForText, reversed)
        }
        None => Value::unknown(Type::String, &Origin::unplaced(cause, name)),
    };
    Ok(value.marked(&crate::eval::value::Marks::within(arguments.values)))
}

/// An RFC 3339 timestamp.
struct Time<'a> {
    local: DateTime,
    /// `Z` or `+01:00`.
    zone: &'a str,
    instant: Timestamp,
}

impl<'a> Time<'a> {
    fn parse(text: &'a str) -> Result<Self> {
        let parsed = text.rfind(['Z', '+', '-']).and_then(|at| {
            let (local, zone) = text.split_at(at);
            let zone = if zone == "+00:00" { "Z" } else { zone };
            Some(Self { local: local.parse().ok()?, zone, instant: text.parse().ok()? })
        });
        parsed.ok_or_else(|| invalid("this is not an RFC 3339 timestamp"))
    }

    /// What a run of one letter stands for in `formatdate`.
    fn field(&self, letters: &str) -> Result<String> {
        let offset = if self.zone == "Z" { "+00:00" } else { self.zone };
        let directive = match letters {
            "YYYY" => "%Y",
            "YY" => return Ok(format!("{:02}", self.local.year() % 100)),
            "MMMM" => "%B",
            "MMM" => "%b",
            "MM" => "%m",
            "M" => "%-m",
            "DD" => "%d",
            "D" => "%-d",
            "EEEE" => "%A",
            "EEE" => "%a",
            "hh" => "%H",
            "h" => "%-H",
            "HH" => "%I",
            "H" => "%-I",
            "AA" => "%p",
            "aa" => "%P",
            "mm" => "%M",
            "m" => "%-M",
            "ss" => "%S",
            "s" => "%-S",
            "ZZZZZ" => return Ok(offset.into()),
            "ZZZ" if self.zone == "Z" => "UTC",
            "ZZZZ" | "ZZZ" => return Ok(offset.replace(':', "")),
            "Z" => return Ok(self.zone.into()),
            _ => return Err(invalid("the date format is not valid")),
        };
        Ok(self.local.strftime(directive).to_string())
    }
}

fn formatdate(arguments: &Arguments) -> Result<Value> {
    let (mut spec, time) = (arguments.text(0)?, Time::parse(arguments.text(1)?)?);
    let (mut output, mut is_quoted) = (String::new(), false);
    while let Some(first) = spec.chars().next() {
        let mut rest = &spec[first.len_utf8()..];
        if let Some(after) = spec.strip_prefix("''") {
            output.push('\'');
            rest = after;
        } else if first == '\'' {
            is_quoted = !is_quoted;
        } else if first.is_ascii_alphabetic() && !is_quoted {
            rest = spec.trim_start_matches(first);
            output.push_str(&time.field(&spec[..spec.len() - rest.len()])?);
        } else {
            output.push(first);
        }
        spec = rest;
    }
    Ok(Value::string(output))
}

fn timeadd(arguments: &Arguments) -> Result<Value> {
    let time = Time::parse(arguments.text(0)?)?;
    let duration = arguments.text(1)?.parse::<SignedDuration>();
    match duration.and_then(|duration| time.local.checked_add(duration)) {
        Ok(sum) => Ok(Value::string(format!("{}{}", sum.strftime("%Y-%m-%dT%H:%M:%S"), time.zone))),
        // Go reads a few durations that are not read here.
        Err(_) => super::unread(arguments),
    }
}

fn timecmp(arguments: &Arguments) -> Result<Value> {
    let (a, b) = (Time::parse(arguments.text(0)?)?, Time::parse(arguments.text(1)?)?);
    Ok(Value::number((a.instant.cmp(&b.instant) as i8).into()))
}
