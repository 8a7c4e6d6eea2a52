//! What is known about an unknown: Terraform's refinements.

use std::rc::Rc;

use smol_str::SmolStr;

use super::{Kind, Origin, Type, Value};
use crate::eval::expression::Context;

/// Terraform keeps no more of a prefix than this many bytes.
const LONGEST_PREFIX: usize = 128;

/// JSON allows it only inside a string.
pub const OPAQUE_PART: char = char::REPLACEMENT_CHARACTER;

#[derive(Clone, Debug)]
pub struct Refinements {
    pub not_null: bool,
    /// What a string starts with.
    pub prefix: SmolStr,
    /// The plan knows more of the prefix, starting with something of this origin.
    pub opaque_prefix: Option<Rc<Origin>>,
    /// Of a number, or of the length of a collection.
    pub range: Range,
    /// For an opaque collection: whether to doubt that it has elements, if its origin does not tell.
    pub may_be_empty: Option<bool>,
    /// For an opaque string that starts like JSON: its text, with an [`OPAQUE_PART`] for each of those.
    pub json_text: Option<Rc<String>>,
}

/// Includes both ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    pub low: f64,
    pub high: f64,
}

impl Refinements {
    pub const NONE: Self = Self {
        not_null: false,
        prefix: SmolStr::new_static(""),
        opaque_prefix: None,
        range: Range::ANY,
        may_be_empty: None,
        json_text: None,
    };
}

impl Range {
    pub const ANY: Self = Self { low: f64::NEG_INFINITY, high: f64::INFINITY };

    pub fn exactly(number: f64) -> Self {
        Self { low: number, high: number }
    }

    pub fn spanning(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.low <= other.high && other.low <= self.high
    }

    /// The length of a set made of this many elements, which may turn out equal.
    pub fn merged(self) -> Self {
        Self { low: self.low.min(1.0), ..self }
    }
}

impl Value {
    /// An unknown that is certain not to be null, in the versions that track that.
    pub fn not_null(self) -> Self {
        self.with_facts(|refinements| refinements.not_null = true)
    }

    /// Terraform keeps no facts about a value whose type it does not know.
    pub fn not_null_if_typed(self) -> Self {
        let has_news = |it: &super::Unknown| it.ty != Type::Any && !it.refinements.not_null;
        if self.as_unknown().is_some_and(has_news) { self.not_null() } else { self }
    }

    /// Changes the facts of an unknown. A known value stays as it is.
    pub fn with_facts(mut self, change: impl FnOnce(&mut Refinements)) -> Self {
        if let Kind::Unknown(unknown) = &mut self.kind {
            change(&mut Rc::make_mut(unknown).refinements);
        }
        self
    }

    /// The value as it comes back from a provider, which keeps no facts about its unknown parts.
    pub fn without_facts(&self) -> Self {
        if !self.holds_apply_time() || self.rest().is_some() {
            return self.clone();
        }
        let (ty, parts) = (self.ty(), self.parts().map(Self::without_facts));
        let bare = match (&ty, self.entries()) {
            _ if self.is_apply_time() => return self.retyped(ty),
            (_, Some(entries)) => {
                let entries = entries.keys().cloned().zip(parts).collect();
                match ty.element() {
                    Some(element) => Self::map_of(element.clone(), entries),
                    None => Self::object(entries),
                }
            }
            (Type::Set(element), None) => Self::set_of((**element).clone(), parts.collect()),
            (_, None) => self.with_items(parts.collect()),
        };
        Self { marks: self.marks.clone(), ..bare }
    }

    /// An unknown string that starts with `text`. Terraform drops a last character that could
    /// combine with what follows it.
    pub fn starting_with(self, text: &str) -> Self {
        let mut prefix = &text[..text.floor_char_boundary(LONGEST_PREFIX)];
        if !prefix.ends_with(|last| "-_:;/\\,.(){}[]|?!~ \t@#$%^&*+\"'".contains(last)) {
            prefix = &prefix[..prefix.floor_char_boundary(prefix.len().saturating_sub(1))];
        }
        self.with_facts(|refinements| refinements.prefix = prefix.into())
    }

    /// An unknown number or collection within `range`, and not null. Where only one number or
    /// length is left, it is as known as that makes it.
    pub fn within(self, range: Range, context: &Context) -> Self {
        self.not_null().with_facts(|refinements| refinements.range = range).settled(context)
    }

    /// The value that its facts leave it no choice but to be, if there is one.
    pub fn settled(self, context: &Context) -> Self {
        let Some(&Refinements { not_null: true, range, .. }) = self.refinements(context) else {
            return self;
        };
        if range.low != range.high {
            return self;
        }
        let length = range.low as usize;
        let elements = |element: &Type| vec![self.retyped(element.clone()); length];
        let settled = match self.ty() {
            Type::Number => Self::number(range.low),
            Type::List(element) => Self::list_of((*element).clone(), elements(&element)),
            Type::Set(element) if length < 2 => {
                Self::set_of((*element).clone(), elements(&element))
            }
            Type::Map(element) if length == 0 => {
                Self::map_of((*element).clone(), Default::default())
            }
            _ => return self,
        };
        settled.marked(&self.marks)
    }

    /// The facts of an unknown, if the plan can use them.
    pub fn refinements(&self, context: &Context) -> Option<&Refinements> {
        let unknown = self.as_unknown()?;
        (context.has_refinements() || !self.is_apply_time()).then_some(&unknown.refinements)
    }

    pub fn is_never_null(&self, context: &Context) -> bool {
        match self.kind {
            Kind::Null(_) => false,
            Kind::Unknown(_) => {
                self.refinements(context).is_some_and(|refinements| refinements.not_null)
            }
            _ => true,
        }
    }

    pub fn number_range(&self, context: &Context) -> Range {
        match self.as_number() {
            Some(number) => Range::exactly(number),
            None => self.refinements(context).map_or(Range::ANY, |refinements| refinements.range),
        }
    }

    /// Its length as the plan passes it on to an unknown result, which for a partial set is not at all.
    pub fn promised_length(&self, context: &Context) -> Range {
        if self.is_partial_set() {
            Range { low: 0.0, ..Range::ANY }
        } else {
            self.length_range(context)
        }
    }

    pub fn length_range(&self, context: &Context) -> Range {
        let range = match (self.element_count(), self.as_unknown().map(|it| &it.ty)) {
            (Some(count), _) => Range::exactly(count as f64),
            (_, Some(Type::Tuple(items))) => Range::exactly(items.len() as f64),
            (_, Some(Type::Object(attributes))) => Range::exactly(attributes.len() as f64),
            _ => self.refinements(context).map_or(Range::ANY, |refinements| refinements.range),
        };
        let range = Range { low: range.low.max(0.0), ..range };
        if self.is_partial_set() { range.merged() } else { range }
    }
}
