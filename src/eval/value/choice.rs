//! Standing in for a value whose shape depends on something opaque.

use std::rc::Rc;

use smol_str::{SmolStr, format_smolstr};

use super::summary::Certainty;
use super::{Assumption, Cause, Kind, Marks, Origin, Result, Type, Value};
use crate::eval::expression::Context;

const MADE_UP: char = '\u{e00f}';

/// Stands for a key that only the plan knows. Different numbers give different keys.
pub fn made_up_key(number: usize) -> SmolStr {
    match number {
        0 => SmolStr::new_inline("\u{e00f}0"),
        1 => SmolStr::new_inline("\u{e00f}1"),
        _ => format_smolstr!("{MADE_UP}{number}"),
    }
}

pub fn is_made_up(key: &str) -> bool {
    key.starts_with(MADE_UP)
}

/// How much of a value a plan cannot use, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Harm {
    None,
    Elements,
    SetElements,
    Whole,
}

impl Value {
    /// What stands for a value that is this one or `other`, as something of `origin` decides.
    pub fn or_else(&self, other: &Value, origin: &Rc<Origin>) -> Value {
        let mut marks = self.marks.without_assumption();
        marks.add(&other.marks.without_assumption());
        if let Some(merged) = self.or_else_by_entry(other, origin) {
            return merged.marked(&marks);
        }
        if self.holds_apply_time() || other.holds_apply_time() {
            let worse = if other.is_worse_than(self) { other } else { self };
            let assumption = Assumption::new(origin, self.badness() != other.badness());
            return worse.clone().assuming(&assumption).marked(&marks);
        }
        let ty = Type::shared_by([self, other]);
        let both_known = self.is_wholly_known() && other.is_wholly_known();
        if both_known && self.same_as(other) && (self.is_null() || self.ty() == other.ty()) {
            return self.clone().marked(&marks);
        }
        marks.secret = Marks::within([self, other]).secret;
        let may_be_empty = Some(self.may_be_empty() || other.may_be_empty());
        Value::unknown(ty, origin).with_facts(|it| it.may_be_empty = may_be_empty).marked(&marks)
    }

    /// What stands for whichever of `candidates` something of `origin` picks.
    pub fn one_of<'a>(
        candidates: impl IntoIterator<Item = &'a Value>,
        origin: &Rc<Origin>,
        context: &Context,
    ) -> Result<Option<Value>> {
        let mut candidates = candidates.into_iter();
        let Some(mut chosen) = candidates.next().cloned() else { return Ok(None) };
        for candidate in candidates {
            context.spend(candidate.size())?;
            chosen = chosen.or_else(candidate, origin);
        }
        Ok(Some(chosen))
    }

    pub fn is_worse_than(&self, other: &Value) -> bool {
        self.badness() > other.badness()
    }

    /// For an opaque collection: one of its type with `length` opaque elements, or as many as its
    /// type tells. One of no known type is taken for a map. Any other value stays as it is.
    pub fn sampled(&self, length: usize) -> Value {
        let Some(origin) = self.opaque_origin() else { return self.clone() };
        let unknown = |ty: &Type| Value::unknown(ty.clone(), origin);
        let ty = self.ty();
        let element = ty.element().cloned().unwrap_or(Type::Any);
        let elements = vec![unknown(&element); length];
        let sample = match &ty {
            Type::Bool | Type::Number | Type::String => return self.clone(),
            Type::List(_) => Value::list_of(element, elements),
            Type::Set(_) => Value::set_of(element, elements),
            Type::Map(_) | Type::Any => {
                Value::map_of(element, (0..).map(made_up_key).zip(elements).collect())
            }
            Type::Tuple(types) => Value::tuple(types.iter().map(unknown).collect()),
            Type::Object(types) => {
                Value::object(types.iter().map(|(name, ty)| (name.clone(), unknown(ty))).collect())
            }
        };
        sample.marked(&self.marks)
    }

    /// What is assumed in taking a sample for this value, if it is opaque.
    pub fn sampling(&self) -> Option<Rc<Assumption>> {
        Some(Assumption::new(self.opaque_origin()?, self.may_be_empty()))
    }

    /// An open object as an assumed one with a made-up key for its other attributes. The rule on
    /// [`Assumption`] is left to whatever is computed from it.
    pub fn closed(&self) -> Value {
        let Kind::Mapping(mapping) = &self.kind else { return self.clone() };
        let Some(whole) = mapping.whole_rest() else { return self.clone() };
        let mut entries = mapping.entries.clone();
        entries.insert(made_up_key(0), whole.clone());
        let mut closed = Value { marks: self.marks.clone(), ..Value::object(entries) };
        let origin = Origin::unplaced(Cause::Unread, "the provider's schema");
        closed.marks.assume(&Assumption::new(&origin, false));
        closed
    }

    /// An input may well be left empty; what is read is read for the sake of its elements.
    pub(super) fn may_be_empty(&self) -> bool {
        match self.as_unknown() {
            Some(unknown) if matches!(unknown.ty, Type::Tuple(_) | Type::Object(_)) => {
                unknown.ty.parts().next().is_none()
            }
            Some(it) => it.refinements.may_be_empty.unwrap_or(it.origin.cause == Cause::Input),
            None => self.parts().next().is_none(),
        }
    }

    /// For an opaque result of a function: doubts that it has elements, where there is doubt about
    /// those of an argument and no other has any for certain.
    pub fn with_doubt_of(self, arguments: &[Value]) -> Value {
        let is_doubted = |it: &Value| {
            it.as_unknown().is_some_and(|unknown| unknown.refinements.may_be_empty == Some(true))
        };
        if self.ty().is_primitive()
            || !arguments.iter().any(is_doubted)
            || !arguments.iter().all(Value::may_be_empty)
        {
            return self;
        }
        self.with_facts(|refinements| refinements.may_be_empty = Some(true))
    }

    /// Objects or maps with the same keys have those keys whichever is picked.
    fn or_else_by_entry(&self, other: &Value, origin: &Rc<Origin>) -> Option<Value> {
        let is_plain = |value: &Value| value.rest().is_none() && value.marks.assumed.is_none();
        let (ours, theirs) = (self.entries()?, other.entries()?);
        if !is_plain(self) || !is_plain(other) || !ours.keys().eq(theirs.keys()) {
            return None;
        }
        let pairs = ours.iter().zip(theirs.values());
        let entries = pairs.map(|((key, a), b)| (key.clone(), a.or_else(b, origin))).collect();
        Some(match self.is_map().then(|| self.ty()) {
            Some(Type::Map(element)) => Value::map_of((*element).clone(), entries),
            _ => Value::object(entries),
        })
    }

    fn badness(&self) -> (Harm, Certainty) {
        let certainty = self.summary().certainty;
        let harm = match certainty {
            Certainty::Not => Harm::None,
            _ if self.as_unknown().is_some() => Harm::Whole,
            _ if self.is_set() => Harm::SetElements,
            _ => Harm::Elements,
        };
        (harm, certainty)
    }
}
