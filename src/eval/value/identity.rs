//! Whether one value can stand for another in any expression.

use std::rc::Rc;

use super::{Assumption, Kind, Marks, Origin, Refinements, Value};

impl Value {
    /// Types, marks and refinements count too. What is apply-time must have the very same origin.
    pub fn is_identical(&self, other: &Value) -> bool {
        let same_parts = || self.parts().zip(other.parts()).all(|(a, b)| a.is_identical(b));
        let same_size =
            || self.size() == other.size() && self.element_count() == other.element_count();
        same_marks(&self.marks, &other.marks)
            && match (&self.kind, &other.kind) {
                (Kind::Null(a), Kind::Null(b)) => a == b,
                (Kind::Bool(a), Kind::Bool(b)) => a == b,
                (Kind::Number(a), Kind::Number(b)) => a == b,
                (Kind::String(a), Kind::String(b)) => a == b,
                (Kind::Sequence(a), Kind::Sequence(b)) => {
                    Rc::ptr_eq(a, b)
                        || a.kind == b.kind
                            && same_size()
                            && same_parts()
                            && a.element() == b.element()
                }
                (Kind::Mapping(a), Kind::Mapping(b)) => {
                    Rc::ptr_eq(a, b)
                        || same_size()
                            && both(&a.rest, &b.rest, Rc::ptr_eq)
                            && a.entries.keys().eq(b.entries.keys())
                            && same_parts()
                            && a.element() == b.element()
                }
                (Kind::Unknown(a), Kind::Unknown(b)) => {
                    Rc::ptr_eq(a, b)
                        || same_origin(&a.origin, &b.origin)
                            && a.ty == b.ty
                            && same_refinements(&a.refinements, &b.refinements)
                }
                _ => false,
            }
    }
}

fn both<T>(a: &Option<T>, b: &Option<T>, is_same: impl Fn(&T, &T) -> bool) -> bool {
    match (a, b) {
        (Some(a), Some(b)) => is_same(a, b),
        (a, b) => a.is_none() && b.is_none(),
    }
}

fn same_origin(a: &Rc<Origin>, b: &Rc<Origin>) -> bool {
    a == b
        || !a.cause.is_apply_time() && (a.cause, &a.name, &a.owner) == (b.cause, &b.name, &b.owner)
}

fn same_marks(a: &Marks, b: &Marks) -> bool {
    let is_same = |a: &Rc<Assumption>, b: &Rc<Assumption>| {
        a.doubtful == b.doubtful && same_origin(&a.origin, &b.origin)
    };
    (a.sensitive, a.secret) == (b.sensitive, b.secret) && both(&a.assumed, &b.assumed, is_same)
}

fn same_refinements(a: &Refinements, b: &Refinements) -> bool {
    let Refinements { not_null, prefix, opaque_prefix, range, may_be_empty, json_text } = a;
    (not_null, prefix, range, may_be_empty) == (&b.not_null, &b.prefix, &b.range, &b.may_be_empty)
        && *json_text == b.json_text
        && both(opaque_prefix, &b.opaque_prefix, same_origin)
}
