//! A test made fit to stand away from the conditions around it.
//!
//! A local is always evaluated, whereas `var.create ? length(var.ids) : 0` lets a caller leave
//! `ids` null.

use super::module_tests::deciding_arguments;
use crate::eval::value::Type;
use crate::eval::{BoundExpr, Reference, Referent};
use crate::rewrite::code::{Code, code, make};
use crate::rewrite::plan_time::property::{Property, PropertyTest};
use crate::syntax::{BinaryOperator, Expr, ExprKind};
use crate::workspace::{Argument, Declaration};

/// `property` of `subject`, or 0 or false where that would fail on a null. It is to stand in a
/// place that is evaluated only where the `count` or `for_each` `within` gives instances.
pub fn null_safe(subject: &BoundExpr<'_>, property: &Property, within: Option<Argument<'_>>) -> Code {
    let property = match property {
        Property::NotNullAndNotEmpty => &Property::NotEmpty,
        _ if is_always_evaluated(subject, counts(property), within) => {
            return property.about(&Code::of(subject));
        }
        other => other,
    };
    let test = property.about(&Code::of(subject));
    let none = if *property == Property::Length { make::count(0) } else { make::bool(false) };
    let caught = code!("try(_test, _none)", test, none);
    let variable = |reference: &Reference<'_>| match reference.referent {
        Referent::Variable(name) => subject.module().declaration("variable", &[name]),
        _ => None,
    };
    let is_set_to = |variable: &Declaration, name: &str, value: Code| {
        variable.argument(name).map(Code::of_argument) == Some(value)
    };
    let Some((reference, declared)) = subject.reference().and_then(|it| Some((it, variable(&it)?)))
    else {
        let references = Reference::all_in(subject.module(), subject.expr);
        let mut variables = references.iter().filter_map(variable);
        let may_fail = variables.any(|variable| is_set_to(variable, "default", make::null()));
        let is_caught = !counts(property) && subject.expr.arguments_of("try").is_some();
        return if may_fail && !is_caught { caught } else { test };
    };
    // `try` would lose the length of a list with one apply-time element, in Terraform 1.5.
    if !reference.rest.is_empty() && !counts(property) && subject.ty() == Type::String {
        return caught;
    }
    let holders = reference.rest.iter().map(|step| Code::before_step(subject, step));
    let holders = Vec::from_iter(holders.chain(counts(property).then(|| Code::of(subject))));
    let never_null = usize::from(is_set_to(declared, "nullable", make::bool(false)));
    let guarded = |test, holder| code!("_holder == null ? _none : _test", holder, none, test);
    holders.into_iter().skip(never_null).rev().fold(test, guarded)
}

/// `collection`, or an empty one where it may be null.
pub fn iterable(collection: &BoundExpr<'_>) -> Code {
    let written = Code::of(collection);
    let is_input = collection.reference().is_some_and(|it| matches!(it.referent, Referent::Variable(_)));
    if !is_input || is_always_evaluated(collection, false, None) {
        return written;
    }
    let empty = if collection.ty().is_mapping() { make::object([]) } else { make::tuple([]) };
    code!("_written == null ? _empty : _written", written, empty)
}

/// The test that [`null_safe`] wrote `node` for.
pub fn test_in<'p>(node: &BoundExpr<'p>) -> Option<PropertyTest<'p>> {
    let is_none = |expr: &Expr| matches!(expr.kind, ExprKind::Number(0.0) | ExprKind::Bool(false));
    let is_null_test = |expr: &'p Expr| {
        let test = PropertyTest::presence(&node.child(expr));
        test.is_some_and(|test| test.negated && test.property == Property::NotNull)
    };
    match (&node.expr.unwrapped().kind, node.expr.as_plain_call()) {
        (ExprKind::Conditional(parts), _) if is_none(&parts[1]) && is_null_test(&parts[0]) => {
            let mut test = test_in(&node.child(&parts[2]))?;
            if test.property == Property::NotEmpty {
                test.property = Property::NotNullAndNotEmpty;
            }
            Some(test)
        }
        (_, Some(("try", [test, none]))) if is_none(none) => test_in(&node.child(test)),
        _ => PropertyTest::length(node)
            .or_else(|| PropertyTest::presence(node).filter(PropertyTest::is_condition)),
    }
}

fn counts(property: &Property) -> bool {
    matches!(property, Property::Length | Property::NotEmpty)
}

/// Whether the module evaluates `subject`, or its length, on no condition already.
fn is_always_evaluated(subject: &BoundExpr<'_>, counts: bool, within: Option<Argument<'_>>) -> bool {
    let wanted = Code::of(subject);
    let is_reached = |argument: Argument<'_>, has_instances: bool| {
        let is_subject = |expr: &Expr| {
            std::mem::discriminant(&expr.kind) == std::mem::discriminant(&subject.expr.kind)
                && Code::of(&subject.scope.node(argument).child(expr)) == wanted
        };
        let is_wanted = |expr: &Expr| match expr.arguments_of("length") {
            _ if !counts => is_subject(expr),
            arguments => arguments.is_some_and(|it| it.iter().any(is_subject)),
        };
        always_reaches(argument.value(), has_instances, &is_wanted)
    };
    within.is_some_and(|argument| is_reached(argument, true))
        || deciding_arguments(subject.module()).any(|argument| is_reached(argument, false))
}

/// With `has_instances`, `expr` is known to give something other than a literal 0.
fn always_reaches(expr: &Expr, has_instances: bool, is_wanted: &dyn Fn(&Expr) -> bool) -> bool {
    let any = |parts: &[Expr]| parts.iter().any(|part| always_reaches(part, false, is_wanted));
    is_wanted(expr)
        || match &expr.kind {
            ExprKind::Wrapped(inner) => always_reaches(inner, has_instances, is_wanted),
            ExprKind::Unary(_, inner) => always_reaches(inner, false, is_wanted),
            ExprKind::Conditional(parts)
                if has_instances && matches!(parts[2].kind, ExprKind::Number(0.0)) =>
            {
                parts[..2].iter().any(|part| always_reaches(part, true, is_wanted))
            }
            ExprKind::Conditional(parts) => any(&parts[..1]),
            ExprKind::Binary(BinaryOperator::And, operands) if has_instances => {
                operands.iter().any(|operand| always_reaches(operand, true, is_wanted))
            }
            ExprKind::Binary(BinaryOperator::And | BinaryOperator::Or, operands) => {
                any(&operands[..1])
            }
            ExprKind::Binary(_, operands) => any(&operands[..]),
            ExprKind::Call(call) => !matches!(&*call.name, "try" | "can") && any(&call.arguments),
            ExprKind::For(each) => always_reaches(&each.clause.collection, false, is_wanted),
            _ => false,
        }
}
