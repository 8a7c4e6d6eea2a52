//! Values as a plan has them: known, known but not to us, or apply-time, in whole or in part.
//!
//! An unknown that the plan knows and tffix does not is called *opaque*. A result is apply-time
//! only if it would be unknown in the real plan, and then has the origin of what caused it.

mod access;
mod choice;
mod collection;
mod constraint;
mod convert;
mod display;
mod equality;
mod identity;
mod json;
mod likeness;
mod marks;
mod placeholder;
mod refinements;
mod summary;
mod types;
mod unknown;

use std::rc::Rc;

use smol_str::SmolStr;

pub use choice::{is_made_up, made_up_key};
pub use collection::{Entries, Mapping, OtherAttributes, Sequence, SequenceKind};
pub use constraint::Constraint;
pub use equality::{all_in_order, any_of};
pub use marks::{Assumption, Marks};
pub use placeholder::{Stands, placeholders_in};
pub use refinements::{OPAQUE_PART, Range, Refinements};
pub use types::Type;
pub use unknown::{Cause, Origin, Unknown, unknown_from};

#[derive(Clone, Debug)]
pub struct Value {
    pub kind: Kind,
    pub marks: Marks,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Null(Type),
    Bool(bool),
    Number(f64),
    String(SmolStr),
    /// A tuple, a list or a set. A set's elements are in Terraform's order.
    Sequence(Rc<Sequence>),
    /// An object or a map.
    Mapping(Rc<Mapping>),
    Unknown(Rc<Unknown>),
}

#[derive(Clone, Debug)]
pub enum Error {
    /// Terraform would reject it whatever the unknowns turn out to be; `try` catches this.
    Invalid(
        #[expect(dead_code, reason = "read through `Debug` only: it may quote a secret")] SmolStr,
    ),
    /// Evaluation ran past a limit.
    Limit(&'static str),
}

pub type Result<T> = std::result::Result<T, Error>;

pub fn invalid(cause: &'static str) -> Error {
    Error::Invalid(SmolStr::new_static(cause))
}

/// Nothing in place of an error that `try` would catch.
pub fn if_valid<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(Error::Invalid(_)) => Ok(None),
        Err(limit) => Err(limit),
    }
}

impl From<Kind> for Value {
    fn from(kind: Kind) -> Self {
        Self { kind, marks: Marks::default() }
    }
}

impl Value {
    pub fn null() -> Self {
        Kind::Null(Type::Any).into()
    }

    pub fn bool(value: bool) -> Self {
        Kind::Bool(value).into()
    }

    pub fn number(value: f64) -> Self {
        // Adding zero turns a negative zero into the ordinary one.
        Kind::Number(value + 0.0).into()
    }

    pub fn string(value: impl Into<SmolStr>) -> Self {
        Kind::String(value.into()).into()
    }

    /// `Any` for an open object and for a placeholder that stands for anything.
    pub fn ty(&self) -> Type {
        match &self.kind {
            Kind::Null(ty) => ty.clone(),
            Kind::Bool(_) => Type::Bool,
            Kind::Number(_) => Type::Number,
            Kind::String(_) if self.is_chameleon() => Type::Any,
            Kind::String(_) => Type::String,
            Kind::Sequence(sequence) => sequence.ty().clone(),
            Kind::Mapping(mapping) => mapping.ty().clone(),
            Kind::Unknown(unknown) => unknown.ty.clone(),
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.kind, Kind::Null(_))
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Kind::Bool(value) = self.kind { Some(value) } else { None }
    }

    pub fn as_number(&self) -> Option<f64> {
        if let Kind::Number(value) = self.kind { Some(value) } else { None }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Kind::String(text) = &self.kind { Some(text) } else { None }
    }

    pub fn as_unknown(&self) -> Option<&Unknown> {
        if let Kind::Unknown(unknown) = &self.kind { Some(unknown) } else { None }
    }

    /// Whether it is a set whose elements are there to see, known or not.
    pub fn is_set(&self) -> bool {
        matches!(&self.kind, Kind::Sequence(sequence) if sequence.kind == SequenceKind::Set)
    }

    pub fn is_map(&self) -> bool {
        match &self.kind {
            Kind::Mapping(mapping) => mapping.element().is_some(),
            Kind::Sequence(_) => false,
            _ => matches!(self.ty(), Type::Map(_)),
        }
    }

    /// The elements of a tuple, list or set.
    pub fn items(&self) -> Option<&[Value]> {
        if let Kind::Sequence(sequence) = &self.kind { Some(&sequence.items) } else { None }
    }

    pub fn entries(&self) -> Option<&Entries> {
        if let Kind::Mapping(mapping) = &self.kind { Some(&mapping.entries) } else { None }
    }

    /// What the other attributes of an open object are.
    pub fn rest(&self) -> Option<&Rc<dyn OtherAttributes>> {
        if let Kind::Mapping(mapping) = &self.kind { mapping.rest.as_ref() } else { None }
    }

    /// How many items or entries it has in sight.
    pub fn element_count(&self) -> Option<usize> {
        self.items().map(<[_]>::len).or_else(|| self.entries().map(Entries::len))
    }

    /// The values directly inside it, with what stands for the rest of an open object.
    pub fn parts(&self) -> impl Iterator<Item = &Value> {
        let mapping = if let Kind::Mapping(mapping) = &self.kind { Some(mapping) } else { None };
        let entries = mapping.into_iter().flat_map(|it| it.entries.values().chain(it.whole_rest()));
        self.items().unwrap_or_default().iter().chain(entries)
    }
}
