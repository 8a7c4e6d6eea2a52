//! What a value holds at any depth, worked out once, when it is built.

use std::rc::Rc;

use super::{Cause, Kind, Origin, Type, Value};

/// The bytes of a string that count as one value.
const BYTES_PER_VALUE: usize = 64;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Summary {
    /// How many values it would be if nothing in it were shared.
    size: u32,
    depth: u32,
    pub certainty: Certainty,
    opaque: bool,
    pub sensitive: bool,
    pub secret: bool,
}

/// How sure it is that something is apply-time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Certainty {
    #[default]
    Not,
    Hypothetical,
    Probable,
    Certain,
}

impl Summary {
    /// Of a collection. The type counts when there are no parts to show how large it is.
    pub fn around<'a>(parts: impl IntoIterator<Item = &'a Value>, ty: Option<&Type>) -> Self {
        let inside = parts.into_iter().map(Value::summary).reduce(Self::beside);
        inside.or_else(|| ty.map(Self::of_type)).unwrap_or_default().nested()
    }

    pub fn of_unknown(ty: &Type, cause: Cause) -> Self {
        let certainty = match cause {
            Cause::Computed | Cause::Deferred | Cause::Impure => Certainty::Certain,
            Cause::Guessed => Certainty::Probable,
            Cause::Hypothetical => Certainty::Hypothetical,
            Cause::Input | Cause::Unread => Certainty::Not,
        };
        Self { certainty, opaque: !cause.is_apply_time(), ..Self::of_type(ty) }
    }

    fn of_type(ty: &Type) -> Self {
        let add_up = || ty.parts().map(Self::of_type).fold(Self::default(), Self::beside).nested();
        match ty {
            Type::Object(attributes) => *attributes.1.get_or_init(add_up),
            Type::List(element) | Type::Set(element) | Type::Map(element) => {
                Self::of_type(element).nested()
            }
            Type::Tuple(_) => add_up(),
            Type::Any | Type::Bool | Type::Number | Type::String => Self::default().nested(),
        }
    }

    fn beside(self, other: Self) -> Self {
        Self {
            size: self.size.saturating_add(other.size),
            depth: self.depth.max(other.depth),
            certainty: self.certainty.max(other.certainty),
            opaque: self.opaque || other.opaque,
            sensitive: self.sensitive || other.sensitive,
            secret: self.secret || other.secret,
        }
    }

    fn nested(self) -> Self {
        Self { size: self.size.saturating_add(1), depth: self.depth + 1, ..self }
    }
}

impl Value {
    #[inline]
    pub(super) fn summary(&self) -> Summary {
        let plain = |size| Summary { size, ..Summary::default() };
        let mut summary = match &self.kind {
            Kind::Bool(_) | Kind::Number(_) | Kind::Null(Type::Any) => plain(1),
            Kind::Null(ty) => Summary::of_type(ty),
            Kind::String(text) => plain(Self::size_of_text(text) as u32),
            Kind::Sequence(sequence) => sequence.summary,
            Kind::Mapping(mapping) => mapping.summary,
            Kind::Unknown(unknown) => unknown.summary,
        };
        summary.sensitive |= self.marks.sensitive;
        summary.secret |= self.marks.secret;
        if self.marks.is_doubtful() {
            summary.certainty = summary.certainty.min(Certainty::Probable);
        }
        summary
    }

    /// The work that it takes to visit every part. Constant time.
    pub fn size(&self) -> usize {
        self.summary().size as usize
    }

    pub fn size_of_text(text: &str) -> usize {
        1 + text.len() / BYTES_PER_VALUE
    }

    pub fn depth(&self) -> usize {
        self.summary().depth as usize
    }

    /// Whether any part is unknown until apply. Constant time.
    pub fn holds_apply_time(&self) -> bool {
        self.summary().certainty > Certainty::Not
    }

    /// Whether every part is known to tffix. Constant time.
    pub fn is_wholly_known(&self) -> bool {
        let summary = self.summary();
        summary.certainty == Certainty::Not && !summary.opaque
    }

    /// Whether any part is marked secret. Constant time.
    pub fn holds_secret(&self) -> bool {
        self.summary().secret
    }

    /// An apply-time part, the most certain one if there are several, with the assumptions on the
    /// way to it in its marks.
    pub fn apply_time_part(&self) -> Option<Value> {
        self.holds_apply_time().then(|| self.unknown_part()).flatten()
    }

    /// The apply-time part if there is one, or else an opaque one.
    pub fn unknown_part(&self) -> Option<Value> {
        if self.as_unknown().is_some() {
            return Some(self.clone());
        }
        Some(most_unknown(self.parts())?.unknown_part()?.marked(&self.marks))
    }

    /// Whether any part is unknown by `origin`.
    pub fn holds(&self, origin: &Rc<Origin>) -> bool {
        match self.as_unknown() {
            Some(unknown) => unknown.origin == *origin,
            None => !self.is_wholly_known() && self.parts().any(|part| part.holds(origin)),
        }
    }
}

/// The first of those that hold the most certain unknown.
pub(super) fn most_unknown<'a>(values: impl IntoIterator<Item = &'a Value>) -> Option<&'a Value> {
    let unknown = values.into_iter().filter(|value| !value.is_wholly_known());
    unknown.min_by_key(|value| std::cmp::Reverse(value.summary().certainty))
}
