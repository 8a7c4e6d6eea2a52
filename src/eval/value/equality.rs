//! `==` as a plan has it, and questions about several bools of which some may be unknown.

use super::{Kind, Marks, Type, Value, unknown_from};
use crate::eval::expression::Context;

impl Value {
    /// `self == other`
    pub fn equals(&self, other: &Value, context: &Context) -> Value {
        if let (Kind::String(a), Kind::String(b)) = (&self.kind, &other.kind)
            && self.marks.is_empty()
            && other.marks.is_empty()
        {
            return Value::bool(a == b);
        }
        let verdict = match (self.as_unknown(), other.as_unknown()) {
            (None, None) => known_equal(self, other, context),
            (Some(_), None) => unknown_equals_known(self, other, context),
            (None, Some(_)) => unknown_equals_known(other, self, context),
            (Some(_), Some(_)) => unknowns_equal(self, other, context),
        };
        let verdict = match verdict.as_unknown() {
            Some(_) => verdict.not_null(),
            None => verdict.marked(&self.marks).marked(&other.marks),
        };
        verdict.marked(&Marks::within([self, other]))
    }
}

/// Whether all are true. The first that is false or apply-time settles it.
pub fn all_in_order(verdicts: impl IntoIterator<Item = Value>) -> Value {
    let mut opaque: Option<Value> = None;
    for verdict in verdicts {
        if verdict.is_apply_time() {
            return unless(verdict, opaque.as_ref());
        } else if verdict.as_unknown().is_some() {
            opaque.get_or_insert(verdict);
        } else if verdict.as_bool() != Some(true) {
            return Value::bool(false);
        }
    }
    opaque.map_or(Value::bool(true), |opaque| opaque.retyped(Type::Bool))
}

/// Whether any is true, wherever it stands.
pub fn any_of(verdicts: impl IntoIterator<Item = Value>) -> Value {
    let mut unknown = Vec::new();
    for verdict in verdicts {
        if verdict.as_bool() == Some(true) {
            return Value::bool(true);
        } else if verdict.as_unknown().is_some() {
            unknown.push(verdict);
        }
    }
    match unknown_from(&unknown, Type::Bool) {
        Some(verdict) => unless(verdict, unknown.iter().find(|it| !it.is_apply_time())),
        None => Value::bool(false),
    }
}

/// An unknown verdict, which `opaque` may have settled before it.
fn unless(verdict: Value, opaque: Option<&Value>) -> Value {
    let verdict = verdict.retyped(Type::Bool);
    match opaque.and_then(Value::opaque_origin) {
        Some(origin) => verdict.perhaps(origin),
        None => verdict,
    }
}

fn known_equal(a: &Value, b: &Value, context: &Context) -> Value {
    match (&a.kind, &b.kind) {
        (Kind::Null(_), Kind::Null(_)) => Value::bool(true),
        (Kind::Bool(a), Kind::Bool(b)) => Value::bool(a == b),
        (Kind::Number(a), Kind::Number(b)) => Value::bool(a == b),
        (Kind::String(a), Kind::String(b)) => Value::bool(a == b),
        (Kind::Sequence(_), Kind::Sequence(_)) | (Kind::Mapping(_), Kind::Mapping(_))
            if may_share_type(a, b) =>
        {
            if (a.is_set() || holds_untyped(a) || holds_untyped(b))
                && let Some(unknown) = unknown_from([a, b], Type::Bool)
            {
                return unknown;
            }
            let same_keys = a.entries().zip(b.entries()).is_none_or(|(a, b)| a.keys().eq(b.keys()));
            if !same_keys || a.parts().count() != b.parts().count() {
                return Value::bool(false);
            }
            let verdict = all_in_order(a.parts().zip(b.parts()).map(|(a, b)| a.equals(b, context)));
            verdict.marked(&a.marks).marked(&b.marks)
        }
        _ => Value::bool(false),
    }
}

fn unknown_equals_known(unknown: &Value, known: &Value, context: &Context) -> Value {
    let (ty, refinements) = (unknown.ty(), unknown.refinements(context));
    let differs = match (&known.kind, refinements) {
        (Kind::Null(_), _) => unknown.is_never_null(context),
        (_, None) => !ty.holds_any() && !may_share_type(unknown, known),
        _ if !may_share_type(unknown, known) => true,
        (Kind::String(text), Some(refinements)) => !text.starts_with(&*refinements.prefix),
        (Kind::Number(_), Some(refinements)) => {
            !refinements.range.overlaps(known.number_range(context))
        }
        _ if ty.element().is_some() => {
            !unknown.length_range(context).overlaps(known.length_range(context))
        }
        _ => false,
    };
    match refinements.and_then(|refinements| refinements.opaque_prefix.as_ref()) {
        _ if differs => Value::bool(false),
        Some(origin) => Value::unknown(Type::Bool, origin),
        None => unknown.retyped(Type::Bool),
    }
}

fn unknowns_equal(a: &Value, b: &Value, context: &Context) -> Value {
    let verdict = unknown_from([a, b], Type::Bool).unwrap_or_else(|| a.clone());
    // The plan can tell a string that it knows from one that starts differently.
    let has_prefix = |value: &Value| {
        let refinements = value.refinements(context).filter(|_| value.is_apply_time());
        refinements.is_some_and(|refinements| {
            !refinements.prefix.is_empty() || refinements.opaque_prefix.is_some()
        })
    };
    match a.opaque_origin().or(b.opaque_origin()) {
        Some(origin) if has_prefix(a) || has_prefix(b) => verdict.perhaps(origin),
        _ => verdict,
    }
}

/// An empty collection of no type, as `toset([])` gives, equals none that has one.
fn may_share_type(a: &Value, b: &Value) -> bool {
    let (a_type, b_type) = (a.ty(), b.ty());
    let is_untyped =
        |it: &Value, ty: &Type| it.element_count() == Some(0) && ty.element() == Some(&Type::Any);
    if is_untyped(a, &a_type) || is_untyped(b, &b_type) {
        return a_type == b_type || a_type == Type::Any || b_type == Type::Any;
    }
    a_type.may_equal(&b_type)
}

fn holds_untyped(value: &Value) -> bool {
    match value.as_unknown() {
        Some(unknown) => value.is_apply_time() && unknown.ty == Type::Any,
        None => value.holds_apply_time() && value.parts().any(holds_untyped),
    }
}
