//! What a function takes and gives, and how it treats unknowns.

use super::Arguments;
use crate::eval::expression::Context;
use crate::eval::value::{Result, Type, Value, invalid};

type Body = fn(&Arguments) -> Result<Value>;

pub struct Function {
    pub name: &'static str,
    required: &'static [Ty],
    /// The type of the further arguments, and how many there may be.
    further: (Ty, usize),
    pub gives: Gives,
    pub unknowns: Unknowns,
    pub takes_null: bool,
    /// The plan knows that an unknown result is not null.
    pub never_null: bool,
    /// The result has the elements of all the arguments.
    pub joins: bool,
    /// An opaque argument may hide the apply-time parts of the others, so a sample is tried.
    pub samples: bool,
    pub body: Body,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unknowns {
    /// An unknown anywhere in an argument makes the whole result unknown.
    Spread,
    /// An argument that is unknown as a whole does; unknown elements pass into the result.
    PassInside,
    /// The body sees every unknown, and sees to the marks.
    Handled,
}

/// The type of the result when it is unknown.
#[derive(Clone, Copy)]
pub enum Gives {
    Always(Ty),
    By(fn(&[Value]) -> Type),
}

/// The type of a parameter or a result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ty {
    Any,
    Bool,
    Number,
    Text,
    List,
    Bools,
    Numbers,
    Texts,
    Set,
    TextSet,
    /// A tuple, list or set, as it comes.
    Sequence,
    /// A tuple or list, as it comes.
    Ordered,
    /// An object or map, as it comes.
    Mapping,
}

impl Function {
    pub const fn spreading(
        name: &'static str,
        takes: &'static [Ty],
        gives: Ty,
        body: Body,
    ) -> Self {
        Self {
            name,
            required: takes,
            further: (Ty::Any, 0),
            gives: Gives::Always(gives),
            unknowns: Unknowns::Spread,
            takes_null: false,
            never_null: true,
            joins: false,
            samples: false,
            body,
        }
    }

    pub const fn passing(
        name: &'static str,
        takes: &'static [Ty],
        gives: fn(&[Value]) -> Type,
        body: Body,
    ) -> Self {
        let function = Self::spreading(name, takes, Ty::Any, body).giving(gives).sampling();
        Self { unknowns: Unknowns::PassInside, ..function }
    }

    pub const fn handling(name: &'static str, takes: &'static [Ty], gives: Ty, body: Body) -> Self {
        Self { unknowns: Unknowns::Handled, ..Self::spreading(name, takes, gives, body) }
    }

    /// One that tffix does not compute.
    pub const fn unread(name: &'static str, takes: &'static [Ty], gives: Ty) -> Self {
        Self::spreading(name, takes, gives, super::unread)
    }

    pub const fn then_any(self, further: Ty) -> Self {
        self.then_up_to(usize::MAX, further)
    }

    pub const fn then_up_to(self, most: usize, further: Ty) -> Self {
        Self { further: (further, most), ..self }
    }

    pub const fn giving(self, gives: fn(&[Value]) -> Type) -> Self {
        Self { gives: Gives::By(gives), ..self }
    }

    pub const fn taking_null(self) -> Self {
        Self { takes_null: true, ..self }
    }

    pub const fn maybe_null(self) -> Self {
        Self { never_null: false, ..self }
    }

    pub const fn joining(self) -> Self {
        Self { joins: true, ..self }
    }

    pub const fn sampling(self) -> Self {
        Self { samples: true, ..self }
    }

    pub fn takes(&self, count: usize) -> bool {
        count.checked_sub(self.required.len()).is_some_and(|further| further <= self.further.1)
    }

    pub fn parameter(&self, at: usize) -> Ty {
        self.required.get(at).copied().unwrap_or(self.further.0)
    }
}

impl Ty {
    pub fn ty(self) -> Type {
        match self {
            Self::Any | Self::Sequence | Self::Ordered | Self::Mapping => Type::Any,
            Self::Bool => Type::Bool,
            Self::Number => Type::Number,
            Self::Text => Type::String,
            Self::List => Type::list(Type::Any),
            Self::Bools => Type::list(Type::Bool),
            Self::Numbers => Type::list(Type::Number),
            Self::Texts => Type::list(Type::String),
            Self::Set => Type::set(Type::Any),
            Self::TextSet => Type::set(Type::String),
        }
    }

    /// Whether [`Self::admit`] would leave it as it is. To work out the type of a tuple or an object
    /// is to visit all of it.
    pub fn plainly_admits(self, argument: &Value) -> bool {
        match self {
            Self::Any => true,
            Self::Text => argument.as_str().is_some() && !argument.is_chameleon(),
            Self::Number => argument.as_number().is_some(),
            Self::Mapping => argument.entries().is_some(),
            Self::Sequence | Self::Ordered => argument.items().is_some() && !argument.is_set(),
            _ => false,
        }
    }

    pub fn admit(self, argument: &Value, context: &Context) -> Result<Value> {
        let fits: fn(&Type) -> bool = match self {
            Self::Sequence => Type::is_sequence,
            Self::Ordered => |ty| matches!(ty, Type::List(_) | Type::Tuple(_)),
            Self::Mapping => Type::is_mapping,
            _ => return argument.convert(&self.ty(), context),
        };
        if self.plainly_admits(argument) {
            return Ok(argument.clone());
        }
        match argument.ty() {
            ty if ty == Type::Any || fits(&ty) => Ok(argument.clone()),
            _ => Err(invalid("an argument is of the wrong type")),
        }
    }
}
