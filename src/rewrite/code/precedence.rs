//! The only place that decides on parentheses.
//!
//! It adds some that the grammar does not need and a reader does: around a conditional inside
//! another, and around `&&` inside `||`.

use super::kind::{Code, Kind, Layout};
use crate::syntax::{BinaryOperator, object_key};

/// How tightly an expression holds together, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Precedence {
    /// It has a line break that only brackets around it allow.
    Lines,
    Conditional,
    Or,
    And,
    Equality,
    Comparison,
    Sum,
    Product,
    Unary,
    /// A further step would apply to each element.
    Splat,
    /// A further attribute would.
    LegacySplat,
    Atom,
}

/// What a place takes without parentheses.
#[derive(Clone, Copy)]
pub(super) enum Slot {
    AtLeast(Precedence),
    /// An operand of `&&` or `||`, which may be a chain of the same.
    Logical(Precedence),
    ObjectKey,
}

impl Slot {
    /// The value of an argument, or of an object's item.
    pub const ARGUMENT: Self = Self::AtLeast(Precedence::Conditional);

    pub fn of_part(outer: &Kind, place: usize) -> Self {
        use BinaryOperator as Operator;
        use Precedence::*;
        Self::AtLeast(match (outer, place) {
            (Kind::Object, _) if place.is_multiple_of(2) => return Self::ObjectKey,
            (Kind::Object, _) => return Self::ARGUMENT,
            (Kind::Binary(Operator::Or), _) => return Self::Logical(Or),
            (Kind::Binary(Operator::And), _) => return Self::Logical(And),
            (Kind::Binary(Operator::Subtract), 1) => Product,
            (Kind::Binary(Operator::Multiply | Operator::Divide | Operator::Modulo), 0) => Product,
            (Kind::Binary(Operator::Multiply | Operator::Divide | Operator::Modulo), _) => Unary,
            (Kind::Binary(_), _) => Sum,
            (Kind::Conditional, _) | (Kind::For { .. }, 1) => Or,
            (Kind::For { has_key: true, .. }, 2) => Or,
            (Kind::Unary(_), _) => Splat,
            (Kind::Index, 0) => LegacySplat,
            (step, 0) if step.is_step() => Atom,
            _ => Lines,
        })
    }

    /// `code` in the form that this place needs.
    pub fn fit(self, code: &Code) -> Code {
        let fits = match (self, &code.0.kind) {
            (Self::ObjectKey, Kind::String(text)) if !is_written(code) => {
                let layout = Layout::Written([object_key(text).into()].into(), 0);
                return code.changed(|tree| tree.layout = layout);
            }
            (Self::ObjectKey, kind) => {
                matches!(kind, Kind::String(_) | Kind::Template(_) | Kind::Wrapped)
            }
            (_, Kind::String(_)) if is_bare_key(code) => {
                return code.changed(|tree| tree.layout = Layout::Automatic);
            }
            (Self::AtLeast(lowest), _) => precedence(code) >= lowest,
            (Self::Logical(own), _) => {
                precedence(code) == own || precedence(code) >= Precedence::Equality
            }
        };
        match fits {
            true => code.clone(),
            false => Code::from_tree(Kind::Wrapped, vec![code.clone()], Layout::Automatic),
        }
    }
}

impl Code {
    /// Whether a splat in it would cover `step` too, if that came next.
    pub fn has_splat_over(&self, step: &Kind) -> bool {
        match precedence(self) {
            Precedence::Splat => true,
            Precedence::LegacySplat => *step != Kind::Index,
            _ => false,
        }
    }
}

fn precedence(code: &Code) -> Precedence {
    use BinaryOperator::*;
    let of_base = || code.0.parts.first().map_or(Precedence::Atom, precedence);
    match &code.0.kind {
        _ if has_bare_line_break(code) => Precedence::Lines,
        Kind::Conditional => Precedence::Conditional,
        Kind::Binary(Or) => Precedence::Or,
        Kind::Binary(And) => Precedence::And,
        Kind::Binary(Equal | NotEqual) => Precedence::Equality,
        Kind::Binary(Less | LessOrEqual | Greater | GreaterOrEqual) => Precedence::Comparison,
        Kind::Binary(Add | Subtract) => Precedence::Sum,
        Kind::Binary(Multiply | Divide | Modulo) => Precedence::Product,
        Kind::Unary(_) => Precedence::Unary,
        Kind::Splat => Precedence::Splat,
        Kind::LegacySplat => of_base().min(Precedence::LegacySplat),
        Kind::Attribute(_) | Kind::LegacyIndex(_) => of_base(),
        Kind::Index if of_base() == Precedence::Splat => Precedence::Splat,
        _ => Precedence::Atom,
    }
}

fn has_bare_line_break(code: &Code) -> bool {
    let outside_brackets = match &code.0.kind {
        Kind::Unary(_) | Kind::Binary(_) | Kind::Conditional => code.0.parts.len(),
        step if step.is_step() => 1,
        _ => return false,
    };
    let Layout::Written(gaps, _) = &code.0.layout else { return false };
    // The gap before an index ends inside its bracket.
    let mut gaps = gaps[..=outside_brackets].iter().filter_map(|gap| gap.split('[').next());
    gaps.any(|gap| gap.contains('\n'))
        || code.0.parts[..outside_brackets].iter().any(has_bare_line_break)
}

fn is_written(code: &Code) -> bool {
    matches!(code.0.layout, Layout::Written(..))
}

fn is_bare_key(string: &Code) -> bool {
    matches!(&string.0.layout, Layout::Written(text, _) if !text[0].starts_with(['"', '<']))
}
