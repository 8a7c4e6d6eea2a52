//! Strings that stand, in a simulated apply, for values that only an apply would give.
//!
//! A placeholder is digits between two private-use characters, so that it comes whole through
//! `lower`, `split` and YAML. One that stands for anything is a *chameleon*.

use std::hash::{DefaultHasher, Hash, Hasher};

use smol_str::format_smolstr;

use super::{Cause, Error, Origin, Result, Type, Value};
use crate::eval::expression::Context;

const OPENER: char = '\u{e000}';
/// The closer tells the kind, so that the digits alone decide the order.
const TEXT_CLOSER: char = '\u{e001}';
const ANYTHING_CLOSER: char = '\u{e002}';
const DIGITS: usize = 16;
const LENGTH: usize = DIGITS + 2 * OPENER.len_utf8();
const LARGEST: u64 = 10_u64.pow(DIGITS as u32) - 1;

/// What a placeholder stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stands {
    ForText,
    ForAnything,
}

impl Value {
    /// A string that stands for a value in a simulated apply. Equal labels give equal strings, and
    /// `reversed` turns the order of all placeholders around.
    pub fn placeholder(label: &str, stands: Stands, reversed: bool) -> Self {
        let mut hasher = DefaultHasher::new();
        label.hash(&mut hasher);
        from_hash(hasher.finish(), stands, reversed)
    }

    /// In a simulated apply, what stands for the result of `operation`: equal for equal operands.
    pub fn derived<'a>(
        operation: &str,
        operands: impl IntoIterator<Item = &'a Value>,
        context: &Context,
    ) -> Option<Self> {
        let reversed = context.simulation?;
        let mut hasher = DefaultHasher::new();
        operation.hash(&mut hasher);
        let mut marks = super::Marks::default();
        for operand in operands {
            if let Some(unknown) = operand.unknown_part() {
                return Some(unknown.retyped(Type::Any));
            }
            marks.add(&super::Marks::within([operand]));
            operand.feed(&mut hasher, &|text, hasher| feed_unreversed(text, reversed, hasher));
        }
        Some(from_hash(hasher.finish(), Stands::ForAnything, reversed).marked(&marks))
    }

    /// Whether any string or key in it has a placeholder in it.
    pub fn holds_placeholder(&self) -> bool {
        self.as_str().is_some_and(|text| text.contains(OPENER))
            || self.entries().is_some_and(|entries| entries.keys().any(|key| key.contains(OPENER)))
            || self.parts().any(Value::holds_placeholder)
    }

    /// Whether it is exactly one placeholder that stands for anything.
    pub fn is_chameleon(&self) -> bool {
        self.as_str().is_some_and(|text| {
            text.len() == LENGTH && text.starts_with(OPENER) && text.ends_with(ANYTHING_CLOSER)
        })
    }

    /// The value for a use that needs its shape or truth: a chameleon's is opaque.
    pub fn unmasked(self) -> Self {
        if !self.is_chameleon() {
            return self;
        }
        Self::unknown(Type::Any, &Origin::unplaced(Cause::Unread, "a placeholder"))
            .marked(&self.marks)
    }
}

/// Those in `text`, in order.
pub fn placeholders_in(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices(OPENER).filter_map(|(start, _)| text.get(start..start + LENGTH))
}

impl Error {
    /// In a simulated apply, an operation that failed on a placeholder in `suspects` gives another.
    pub fn simulated(
        self,
        operation: &str,
        suspects: &[&Value],
        others: &[&Value],
        context: &Context,
    ) -> Result<Value> {
        if matches!(self, Self::Limit(_)) || context.simulation.is_none() {
            return Err(self);
        }
        let operands = others.iter().chain(suspects).copied();
        context.spend_on(operands.clone())?;
        let is_to_blame = suspects.iter().any(|suspect| suspect.holds_placeholder());
        is_to_blame.then(|| Value::derived(operation, operands, context)).flatten().ok_or(self)
    }
}

fn from_hash(hash: u64, stands: Stands, reversed: bool) -> Value {
    let number = hash % (LARGEST + 1);
    let number = if reversed { LARGEST - number } else { number };
    let closer = if stands == Stands::ForText { TEXT_CLOSER } else { ANYTHING_CLOSER };
    Value::string(format_smolstr!("{OPENER}{number:0DIGITS$}{closer}"))
}

/// Hashes text as it is when not reversed, so that derived placeholders are reversed exactly too.
fn feed_unreversed(text: &str, reversed: bool, hasher: &mut DefaultHasher) {
    if !reversed {
        return text.hash(hasher);
    }
    let mut inside = false;
    let unreversed = text.chars().map(|character| {
        inside = character == OPENER || inside && character.is_ascii_digit();
        let digit = character.to_digit(10).filter(|_| inside);
        digit.and_then(|digit| char::from_digit(9 - digit, 10)).unwrap_or(character)
    });
    String::from_iter(unreversed).hash(hasher);
}
