//! Values as a plan has them: known, known but not to us, or apply-time, in whole or in part.

use std::collections::BTreeMap;
use std::rc::Rc;

use smol_str::SmolStr;

use crate::syntax::{Expr, Location};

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
    /// A tuple, a list or a set. A set's members are in Terraform's order.
    Sequence(Rc<Sequence>),
    /// An object or a map.
    Mapping(Rc<Mapping>),
    Unknown(Rc<Unknown>),
}

#[derive(Debug)]
pub struct Sequence {
    pub items: Vec<Value>,
}

#[derive(Debug)]
pub struct Mapping {
    pub entries: BTreeMap<SmolStr, Value>,
    /// For a resource, whose schema tffix does not have: what its other attributes are.
    pub rest: Option<Rc<dyn OtherAttributes>>,
}

pub trait OtherAttributes: std::fmt::Debug {
    fn get(&self, name: &str) -> Value;

    /// What stands for them all, where the object is used whole.
    fn whole(&self) -> Value;
}

#[derive(Debug)]
pub struct Unknown {
    pub ty: Type,
    pub origin: Rc<Origin>,
}

/// Why a value is not known to tffix. Origins are compared by identity.
#[derive(Debug)]
pub struct Origin {
    pub cause: Cause,
    /// `var.region`, `aws_vpc.main.id`, `timestamp()`: as written in its own module.
    pub name: SmolStr,
    /// The block that it belongs to, from the root: `module.net["a"].aws_vpc.main`.
    pub owner: Option<SmolStr>,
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
    Supposed,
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

/// Facts that follow a value into whatever is computed from it.
#[derive(Clone, Debug, Default)]
pub struct Marks {
    pub sensitive: bool,
    /// Was sensitive once: `nonsensitive` does not clear it.
    pub secret: bool,
    pub assumed: Option<Rc<Assumption>>,
}

/// The value is one of several that it may be, chosen to show its apply-time parts.
///
/// A value that holds nothing apply-time is never assumed: it becomes unknown, by the same origin.
#[derive(Debug)]
pub struct Assumption {
    /// What decides which it is.
    pub origin: Rc<Origin>,
    /// Another choice might hold nothing apply-time, so a failure is only probable.
    pub doubtful: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    Any,
    Bool,
    Number,
    String,
    List(Rc<Type>),
    Set(Rc<Type>),
    Map(Rc<Type>),
    Tuple(Rc<[Type]>),
    Object(Rc<BTreeMap<SmolStr, Type>>),
}

/// A variable's `type`: a [`Type`] with its `optional()` attributes and their defaults.
#[derive(Debug)]
pub struct Constraint {}

impl Constraint {
    pub fn from_expr(expr: &Expr, context: &super::expression::Context) -> Result<Self> {
        todo!()
    }

    pub fn ty(&self) -> Type {
        todo!()
    }

    /// Converts what a caller passes, filling in defaults.
    pub fn admit(&self, value: Value, context: &super::expression::Context) -> Result<Value> {
        todo!()
    }
}

#[derive(Clone, Debug)]
pub enum Error {
    /// Terraform would reject it whatever the unknowns turn out to be; `try` catches this.
    Invalid(SmolStr),
    /// Evaluation ran past a limit.
    Limit(&'static str),
}

pub type Result<T> = std::result::Result<T, Error>;

/// What a placeholder stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stands {
    ForText,
    ForAnything,
}

impl Value {
    pub fn null() -> Self {
        todo!()
    }
    pub fn bool(value: bool) -> Self {
        todo!()
    }
    pub fn number(value: f64) -> Self {
        todo!()
    }
    pub fn string(value: impl Into<SmolStr>) -> Self {
        todo!()
    }
    pub fn tuple(items: Vec<Value>) -> Self {
        todo!()
    }
    /// The items are of one type, or near enough: nested blocks are not converted.
    pub fn list(items: Vec<Value>) -> Self {
        todo!()
    }
    pub fn object(entries: BTreeMap<SmolStr, Value>) -> Self {
        todo!()
    }
    pub fn open_object(entries: BTreeMap<SmolStr, Value>, rest: Rc<dyn OtherAttributes>) -> Self {
        todo!()
    }
    pub fn unknown(ty: Type, origin: &Rc<Origin>) -> Self {
        todo!()
    }
    /// Arrays become tuples, and objects objects.
    pub fn from_json(json: &serde_json::Value) -> Self {
        todo!()
    }

    /// A string that stands for a value in a rehearsal. Equal labels give equal strings, and
    /// `reversed` turns the order of all placeholders around.
    pub fn placeholder(label: &str, stands: Stands, reversed: bool) -> Self {
        todo!()
    }

    /// An unknown that is certain not to be null, in the versions that track that.
    pub fn not_null(self) -> Self {
        todo!()
    }
    pub fn sensitive(self) -> Self {
        todo!()
    }
    /// Applies the rule on [`Assumption`].
    pub fn assuming(self, assumption: &Rc<Assumption>) -> Self {
        todo!()
    }

    pub fn ty(&self) -> Type {
        todo!()
    }
    pub fn is_null(&self) -> bool {
        todo!()
    }
    pub fn as_bool(&self) -> Option<bool> {
        todo!()
    }
    pub fn as_number(&self) -> Option<f64> {
        todo!()
    }
    pub fn as_str(&self) -> Option<&str> {
        todo!()
    }
    pub fn as_unknown(&self) -> Option<&Unknown> {
        todo!()
    }
    pub fn is_set(&self) -> bool {
        todo!()
    }
    /// The members of a tuple, list or set.
    pub fn items(&self) -> Option<&[Value]> {
        todo!()
    }
    pub fn entries(&self) -> Option<&BTreeMap<SmolStr, Value>> {
        todo!()
    }

    /// Whether any part is unknown until apply. Constant time.
    pub fn holds_apply_time(&self) -> bool {
        todo!()
    }
    /// Whether every part is known to tffix. Constant time.
    pub fn is_wholly_known(&self) -> bool {
        todo!()
    }
    /// An apply-time part, the most certain one if there are several, with the assumptions on the
    /// way to it in its marks.
    pub fn apply_time_part(&self) -> Option<Value> {
        todo!()
    }
    /// Whether any part is unknown by `origin`.
    pub fn holds(&self, origin: &Rc<Origin>) -> bool {
        todo!()
    }
    /// Whether any part is marked secret. Constant time.
    pub fn holds_secret(&self) -> bool {
        todo!()
    }

    /// Converts as a function's parameter or an operator would.
    pub fn convert(&self, ty: &Type, context: &super::expression::Context) -> Result<Value> {
        todo!()
    }
    pub fn attribute(&self, name: &str, context: &super::expression::Context) -> Result<Value> {
        todo!()
    }
    /// Keys and values as a `for` sees them, each carrying this value's marks. Nothing if unknown.
    pub fn elements(&self) -> Option<Vec<(Value, Value)>> {
        todo!()
    }
}
