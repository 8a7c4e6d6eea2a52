//! Values that tffix does not know, and why.

use std::rc::Rc;
use std::sync::Arc;

use smol_str::SmolStr;

use super::summary::{Summary, most_unknown};
use super::{Kind, Range, Refinements, Type, Value};
use crate::syntax::Location;
use crate::workspace::Address;

#[derive(Clone, Debug)]
pub struct Unknown {
    pub ty: Type,
    pub origin: Rc<Origin>,
    pub(super) refinements: Refinements,
    pub(super) summary: Summary,
}

impl Unknown {
    /// What it is known to start with, as a string.
    pub fn prefix(&self) -> &str {
        &self.refinements.prefix
    }

    /// Whether nothing is known of it but its origin.
    fn is_bare(&self) -> bool {
        let Refinements { not_null, prefix, opaque_prefix, range, may_be_empty, json_text } =
            &self.refinements;
        self.ty == Type::Any
            && (*not_null, *range, *may_be_empty) == (false, Range::ANY, None)
            && prefix.is_empty()
            && opaque_prefix.is_none()
            && json_text.is_none()
    }
}

/// Why a value is not known to tffix.
#[derive(Debug)]
pub struct Origin {
    pub cause: Cause,
    /// `var.region`, `aws_vpc.main.id`, `timestamp()`: as written in its own module.
    pub name: SmolStr,
    /// The block that it belongs to, from the root: `module.net["a"].aws_vpc.main`.
    pub owner: Option<Rc<Address>>,
    pub location: Option<Location>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// An attribute that a provider computes on apply.
    Computed,
    /// A result of a data source that is read on apply.
    Deferred,
    /// `timestamp()`, `uuid()` or `bcrypt()`.
    Impure,
    /// An output of a module that tffix cannot see, which looks computed.
    Guessed,
    /// What a future caller might pass, or might defer.
    Hypothetical,
    /// A root input with no value, or the workspace's name. Known to the plan.
    Input,
    /// A result of a data source, a file or a function that tffix cannot read. Known to the plan.
    Unread,
}

impl Cause {
    pub fn is_apply_time(self) -> bool {
        !matches!(self, Self::Input | Self::Unread)
    }
}

/// The same in every plan of the file that it is written in, so that a result of one serves the next.
impl PartialEq for Origin {
    fn eq(&self, other: &Self) -> bool {
        let is_same_place =
            |(a, b): (&Location, &Location)| a.span == b.span && Arc::ptr_eq(&a.file, &b.file);
        std::ptr::eq(self, other)
            || self.location.as_ref().zip(other.location.as_ref()).is_some_and(is_same_place)
                && (self.cause, &self.name, &self.owner) == (other.cause, &other.name, &other.owner)
    }
}

impl Origin {
    /// For what belongs to no block.
    pub fn unplaced(cause: Cause, name: impl Into<SmolStr>) -> Rc<Self> {
        Rc::new(Self { cause, name: name.into(), owner: None, location: None })
    }

    /// For what is written at `location`, and is no result of a block.
    pub fn at(cause: Cause, name: impl Into<SmolStr>, location: Location) -> Rc<Self> {
        Rc::new(Self { cause, name: name.into(), owner: None, location: Some(location) })
    }
}

/// The unknown result of an operation that needs all of `operands`. Nothing if they are known.
pub fn unknown_from<'a>(operands: impl IntoIterator<Item = &'a Value>, ty: Type) -> Option<Value> {
    Some(most_unknown(operands)?.unknown_part()?.retyped(ty))
}

impl Value {
    pub fn unknown(ty: Type, origin: &Rc<Origin>) -> Self {
        let summary = Summary::of_unknown(&ty, origin.cause);
        let unknown =
            Unknown { ty, origin: Rc::clone(origin), refinements: Refinements::NONE, summary };
        Kind::Unknown(Rc::new(unknown)).into()
    }

    /// Another unknown with the origin and marks of this one. A known value stays as it is.
    pub fn retyped(&self, ty: Type) -> Self {
        match self.as_unknown() {
            Some(unknown)
                if ty == Type::Any && unknown.is_bare() && self.marks.assumed.is_none() =>
            {
                self.clone()
            }
            Some(unknown) => Self::unknown(ty, &unknown.origin).marked(&self.marks),
            None => self.clone(),
        }
    }

    /// Whether it is unknown as a whole until apply.
    pub fn is_apply_time(&self) -> bool {
        self.as_unknown().is_some_and(|unknown| unknown.origin.cause.is_apply_time())
    }

    /// Its origin, if it is unknown as a whole to tffix but not to the plan.
    pub fn opaque_origin(&self) -> Option<&Rc<Origin>> {
        let origin = &self.as_unknown()?.origin;
        (!origin.cause.is_apply_time()).then_some(origin)
    }
}
