//! JSON values with their spans, and with members in order, repeated names included.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::syntax::{MAX_DEPTH, Span, SyntaxError, check_size};

/// Counted by their commas. Each is read again at each level that it is nested in.
const MAX_VALUES: usize = 1_000_000;

/// A value that is known to be valid JSON, and is taken apart on demand.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub text: &'a str,
    pub span: Span,
    depth: usize,
}

impl<'a> Node<'a> {
    pub fn root(file: &'a str) -> Result<Self, SyntaxError> {
        check_size(file)?;
        if memchr::memchr_iter(b',', file.as_bytes()).count() > MAX_VALUES {
            return Err(SyntaxError::new(0, format!("the file has more than {MAX_VALUES} values")));
        }
        let whole = Self { text: file, span: Span::new(0, file.len() as u32), depth: 0 };
        let json = whole.part(file.strip_prefix('\u{feff}').unwrap_or(file));
        let root = json.part(json.read::<&RawValue>()?.get());
        Ok(Self { depth: 0, ..root })
    }

    pub fn is_object(self) -> bool {
        self.text.starts_with('{')
    }

    pub fn is_array(self) -> bool {
        self.text.starts_with('[')
    }

    pub fn is_string(self) -> bool {
        self.text.starts_with('"')
    }

    /// The names and values of an object.
    pub fn members(self) -> Result<Vec<(Self, Self)>, SyntaxError> {
        if !self.is_object() {
            return Err(SyntaxError::new(self.span.start, "expected a JSON object"));
        }
        let Members(members) = self.read()?;
        Ok(members
            .iter()
            .map(|(name, value)| (self.part(name.get()), self.part(value.get())))
            .collect())
    }

    pub fn elements(self) -> Result<Vec<Self>, SyntaxError> {
        Ok(self.read::<Vec<&RawValue>>()?.iter().map(|value| self.part(value.get())).collect())
    }

    /// The value of a string. It is borrowed when it has no escapes.
    pub fn string(self) -> Result<Cow<'a, str>, SyntaxError> {
        if self.text.contains('\\') {
            return self.read::<String>().map(Cow::Owned);
        }
        Ok(self.text[1..self.text.len() - 1].into())
    }

    fn part(self, text: &'a str) -> Self {
        let start = self.span.start + (text.as_ptr().addr() - self.text.as_ptr().addr()) as u32;
        Self { text, span: Span::new(start, start + text.len() as u32), depth: self.depth + 1 }
    }

    fn read<T: Deserialize<'a>>(self) -> Result<T, SyntaxError> {
        if self.depth > MAX_DEPTH {
            return Err(SyntaxError::too_deep(self.span.start));
        }
        serde_json::from_str(self.text).map_err(|error| {
            let before = self.text.split_inclusive('\n').take(error.line().saturating_sub(1));
            let offset = before.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
            let message = error.to_string();
            let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
            let offset = self.span.start + self.text.floor_char_boundary(offset) as u32;
            SyntaxError::new(offset, format!("invalid JSON: {cause}"))
        })
    }
}

struct Members<'a>(Vec<(&'a RawValue, &'a RawValue)>);

impl<'a> Deserialize<'a> for Members<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members(Vec::new()))
    }
}

impl<'a> Visitor<'a> for Members<'a> {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}
