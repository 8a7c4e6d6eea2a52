//! New code. What a person would simplify is simplified here: `true && x` is `x`.

use smol_str::SmolStr;

use super::kind::{Code, Kind, Layout};
use super::precedence::Slot;
use crate::eval::value::Value;
use crate::syntax::{BinaryOperator, UnaryOperator, is_identifier};
use crate::workspace::Declaration;

fn new(kind: Kind, parts: impl IntoIterator<Item = Code>) -> Code {
    let fit = |(place, part): (usize, Code)| Slot::of_part(&kind, place).fit(&part);
    let parts = parts.into_iter().enumerate().map(fit).collect();
    Code::from_tree(kind, parts, Layout::Automatic)
}

pub fn null() -> Code {
    new(Kind::Null, [])
}

pub fn bool(value: bool) -> Code {
    new(Kind::Bool(value), [])
}

pub fn count(value: usize) -> Code {
    new(Kind::Number(value as f64), [])
}

pub fn string(text: &str) -> Code {
    new(Kind::String(text.into()), [])
}

/// A known number or bool.
pub fn literal(value: &Value) -> Option<Code> {
    value.as_bool().map(bool).or_else(|| Some(new(Kind::Number(value.as_number()?), [])))
}

pub fn name(name: &str) -> Code {
    new(Kind::Name(name.into()), [])
}

pub fn var(variable: &str) -> Code {
    name("var").attribute(variable)
}

pub fn local(local: &str) -> Code {
    name("local").attribute(local)
}

/// A reference to a resource, a data source or a module call.
pub fn reference(block: &Declaration) -> Code {
    let labels = block.block().labels.iter().map(SmolStr::as_str);
    let mut names = Some(block.kind()).filter(|kind| *kind != "resource").into_iter().chain(labels);
    let first = name(names.next().unwrap_or_default());
    names.fold(first, |base, name| new(Kind::Attribute(name.into()), [base]))
}

pub fn call(function: &str, arguments: impl IntoIterator<Item = Code>) -> Code {
    new(Kind::Call { name: function.into(), expands: false }, arguments)
}

pub fn tuple(elements: impl IntoIterator<Item = Code>) -> Code {
    new(Kind::Tuple, elements)
}

pub fn object(items: impl IntoIterator<Item = (Code, Code)>) -> Code {
    new(Kind::Object, items.into_iter().flat_map(|(key, value)| [key, value]))
}

/// The `key, value` of a `for`, for the hole at the span of its names.
pub fn for_names(key: Option<&str>, value: &str) -> Code {
    new(Kind::ForNames(key.map(SmolStr::from), value.into()), [])
}

/// The string that `pieces` make together. Literals and templates among them are run together.
pub fn template(pieces: impl IntoIterator<Item = Code>) -> Code {
    let (mut literals, mut parts, mut whole) = (vec![String::new()], Vec::new(), null());
    for piece in pieces {
        whole = whole.resting_on(&piece);
        let (own_literals, own_parts) = match piece.kind() {
            Kind::String(text) => (std::slice::from_ref(text), &[][..]),
            Kind::Template(literals) => (&literals[..], piece.parts()),
            _ => (&[SmolStr::default(), SmolStr::default()][..], std::slice::from_ref(&piece)),
        };
        literals.last_mut().into_iter().for_each(|last| last.push_str(&own_literals[0]));
        literals.extend(own_literals[1..].iter().map(SmolStr::to_string));
        parts.extend(own_parts.iter().map(Code::unwrapped));
    }
    let code = match (&literals[..], &parts[..]) {
        ([only], _) => string(only),
        (_, [only]) if literals.iter().all(String::is_empty) => only.clone(),
        _ => new(Kind::Template(literals.into_iter().map(SmolStr::from).collect()), parts),
    };
    code.resting_on(&whole)
}

/// One map out of several.
pub fn merge(maps: impl IntoIterator<Item = Code>) -> Code {
    let (mut kept, mut empty) = (Vec::new(), object([]));
    for map in maps {
        let is_written = matches!(map.0.layout, Layout::Written(..));
        let inner = map.arguments_of("merge").filter(|_| !is_written);
        let inner = inner.unwrap_or(std::slice::from_ref(&map));
        kept.extend(inner.iter().filter(|inner| **inner != empty).cloned());
        empty = empty.resting_on(&map);
    }
    match &kept[..] {
        [] => empty,
        [only] => only.resting_on(&empty),
        _ => call("merge", kept).resting_on(&empty),
    }
}

pub fn binary(left: &Code, operator: BinaryOperator, right: &Code) -> Code {
    new(Kind::Binary(operator), [left.clone(), right.clone()])
}

/// As it is, where [`Code::choose`] would simplify.
pub fn conditional(condition: &Code, then: &Code, otherwise: &Code) -> Code {
    new(Kind::Conditional, [condition, then, otherwise].map(Code::clone))
}

/// The constants are added up, and come last.
pub fn sum(terms: &[Code]) -> Code {
    let constant = terms.iter().filter_map(Code::as_count).fold(0, usize::saturating_add);
    let others = terms.iter().filter(|term| term.as_count().is_none()).cloned();
    let summands = others.chain((constant > 0).then(|| count(constant)));
    let sum = summands.reduce(|sum, next| binary(&sum, BinaryOperator::Add, &next));
    terms.iter().fold(sum.unwrap_or_else(|| count(0)), |sum, term| sum.resting_on(term))
}

impl Code {
    pub(super) fn template_of(literals: &[SmolStr], parts: Vec<Code>) -> Code {
        let mut parts = parts.into_iter();
        template(literals.iter().flat_map(|text| [Some(string(text)), parts.next()]).flatten())
    }

    /// `.name`, or `["name"]` where it must be. After a bare `[*]` it is that of each element.
    pub fn attribute(&self, name: &str) -> Code {
        let (kind, key) = match is_identifier(name) {
            true => (Kind::Attribute(name.into()), None),
            false => (Kind::Index, Some(string(name))),
        };
        let parts = [self.clone()].into_iter().chain(key);
        match self.0.kind {
            Kind::Splat => Code::from_tree(kind, parts.collect(), Layout::Automatic),
            _ => new(kind, parts),
        }
    }

    pub fn index(&self, key: &Code) -> Code {
        new(Kind::Index, [self.clone(), key.clone()])
    }

    pub fn not(&self) -> Code {
        use BinaryOperator::{And, Equal, Greater, NotEqual, Or};
        let is_negation = |code: &Code| *code.kind() == Kind::Unary(UnaryOperator::Not);
        let is_length = |code: &Code| code.arguments_of("length").is_some();
        let negated = match (self.kind(), self.parts()) {
            (Kind::Bool(holds), _) => bool(!holds),
            (_, [inner]) if is_negation(self) => inner.unwrapped(),
            (Kind::Binary(Equal), [left, right]) => binary(left, NotEqual, right),
            (Kind::Binary(NotEqual), [left, right]) => binary(left, Equal, right),
            (Kind::Binary(Greater), [length, zero])
                if is_length(length) && zero.as_count() == Some(0) =>
            {
                binary(length, Equal, zero)
            }
            (Kind::Binary(Or), [left, right]) if is_negation(left) => left.not().and(&right.not()),
            (Kind::Binary(And), [left, right]) if is_negation(left) => left.not().or(&right.not()),
            _ => new(Kind::Unary(UnaryOperator::Not), [self.clone()]),
        };
        negated.resting_on(self)
    }

    pub fn and(&self, other: &Code) -> Code {
        self.logical(BinaryOperator::And, other)
    }

    pub fn or(&self, other: &Code) -> Code {
        self.logical(BinaryOperator::Or, other)
    }

    fn logical(&self, operator: BinaryOperator, other: &Code) -> Code {
        let decisive = operator == BinaryOperator::Or;
        match (self.as_bool(), other.as_bool()) {
            (Some(left), _) if left == decisive => bool(decisive).resting_on(self),
            (_, Some(right)) if right == decisive => bool(decisive).resting_on(other),
            (Some(_), _) => other.resting_on(self),
            (_, Some(_)) => self.resting_on(other),
            _ if self == other => self.resting_on(other),
            _ if self.not() == *other => bool(decisive),
            _ => binary(self, operator, other),
        }
    }

    /// `self ? then : otherwise`, or something simpler with the same value.
    pub fn choose(&self, then: &Code, otherwise: &Code) -> Code {
        match (self.as_bool(), then.as_bool(), otherwise.as_bool()) {
            (Some(holds), ..) => (if holds { then } else { otherwise }).resting_on(self),
            _ if then == otherwise => then.resting_on(otherwise),
            (_, Some(true), _) => self.or(otherwise).resting_on(then),
            (_, Some(false), _) => self.not().and(otherwise).resting_on(then),
            (_, _, Some(true)) => self.not().or(then).resting_on(otherwise),
            (_, _, Some(false)) => self.and(then).resting_on(otherwise),
            _ => conditional(self, then, otherwise),
        }
    }

    /// Whether this number, which is never negative, is above zero.
    pub fn is_positive(&self) -> Code {
        let own = Code::changed(self, |tree| tree.parts.clear());
        let positive = match (self.kind(), self.parts()) {
            (Kind::Number(number), _) => bool(*number > 0.0),
            (Kind::Conditional, [condition, then, otherwise]) => {
                condition.unwrapped().choose(&then.is_positive(), &otherwise.is_positive())
            }
            (Kind::Binary(BinaryOperator::Add), [left, right]) => {
                left.is_positive().or(&right.is_positive())
            }
            _ => binary(&self.unwrapped(), BinaryOperator::Greater, &count(0)),
        };
        positive.resting_on(if self.0.kind == Kind::Wrapped { self } else { &own })
    }
}
