//! The filters that drop the elements which are not set.

use super::map_code::own_keys;
use crate::eval::BoundExpr;
use crate::rewrite::names::free_binding;
use crate::rewrite::plan_time::{Property, PropertyTest};
use crate::rewrite::{Code, Kind, code};
use crate::syntax::{Expr, ExprKind, For};

/// The later one drops more.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Filter {
    /// `if id != null`
    Null,
    /// `compact`
    NullOrEmpty,
}

impl Filter {
    pub fn of_function(name: &str) -> Option<Self> {
        (name == "compact").then_some(Self::NullOrEmpty)
    }

    /// The `if` of the `for` at `node`, where it only tests the value that the `for` gives.
    pub fn of_loop<'p>(node: &BoundExpr<'p>, each: &'p For) -> Option<Self> {
        let test = PropertyTest::presence(&node.child(each.condition.as_ref()?))?;
        match &test.property {
            _ if test.negated || !test.is_about(&node.child(&each.value)) => None,
            Property::NotNull => Some(Self::Null),
            Property::NotNullOrEmpty => Some(Self::NullOrEmpty),
            // A `for_each` fails at a null that passes.
            Property::IsNot(none) if none.is_empty() => Some(Self::NullOrEmpty),
            _ => None,
        }
    }

    /// What holds of the elements that it keeps.
    pub fn property(self) -> Property {
        match self {
            Self::Null => Property::NotNull,
            Self::NullOrEmpty => Property::NotNullOrEmpty,
        }
    }

    pub fn drops(self, literal: &Expr) -> bool {
        matches!(literal.unwrapped().kind, ExprKind::Null)
            || self == Self::NullOrEmpty && literal.as_str() == Some("")
    }

    /// The elements of `list` that it keeps, each under itself. A plan must know them all.
    pub fn own_keys(self, noun: &str, list: &Code) -> Code {
        let is_single = *list.kind() == Kind::Tuple && list.parts().len() == 1;
        let unique = |list: Code| if is_single { list } else { code!("toset(_list)", list) };
        match self {
            Self::NullOrEmpty => own_keys(noun, &unique(code!("compact(_list)", list))),
            Self::Null => code!(
                "{ for _each in _all : _each => _each if _each != null }",
                each = free_binding(noun, &[list]),
                all = unique(list.clone()),
            ),
        }
    }
}
