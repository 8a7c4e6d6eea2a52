//! The old code of a question, made fit to stand in a local of its own.
//!
//! A local is always evaluated, whereas `var.create ? length(var.ids) : 0` lets a caller leave
//! `ids` null.

use super::question::{Query, Question};
use super::term::Term;
use crate::eval::value::Type;
use crate::eval::{BoundExpr, Reference, Referent};
use crate::syntax::{BinaryOperator, Expr, ExprKind, Span};
use crate::workspace::{Declaration, Module};

pub fn null_safe(subject: &BoundExpr<'_>, question: &Question) -> String {
    let asked = question.about(&Term::new(subject.text())).code;
    let counts = matches!(question, Question::Length | Question::NotEmpty);
    let none = if *question == Question::Length { "0" } else { "false" };
    let variable = |reference: &Reference<'_>| match reference.referent {
        Referent::Variable(name) => subject.module().declaration("variable", &[name]),
        _ => None,
    };
    let is_set_to = |variable: &Declaration, name: &str, text: &str| {
        variable.argument(name).is_some_and(|setting| setting.location().text() == text)
    };
    if is_always_asked(subject, counts) {
        return asked;
    }
    let Some((reference, declared)) =
        subject.reference().and_then(|reference| Some((reference, variable(&reference)?)))
    else {
        let references = Reference::all_in(subject.module(), subject.expr);
        let may_fail = references
            .iter()
            .filter_map(variable)
            .any(|variable| is_set_to(variable, "default", "null"));
        let is_caught =
            !counts && subject.expr.as_plain_call().is_some_and(|(function, _)| function == "try");
        return if may_fail && !is_caught { format!("try({asked}, {none})") } else { asked };
    };
    // `try` would lose the length of a list with one apply-time element, in Terraform 1.5.
    if !reference.rest.is_empty() && !counts && subject.ty() == Type::String {
        return format!("try({asked}, {none})");
    }
    let ends = reference
        .rest
        .iter()
        .map(|step| step.span.start)
        .chain(counts.then_some(subject.expr.span.end));
    let holders = ends.skip(usize::from(is_set_to(declared, "nullable", "false")));
    let tests = holders.map(|end| {
        format!(
            "{} == null ? {none} : ",
            subject.file().slice(Span::new(subject.expr.span.start, end))
        )
    });
    tests.collect::<String>() + &asked
}

/// `collection`, or an empty one where it may be null.
pub fn iterable(collection: &BoundExpr<'_>) -> String {
    let text = collection.text();
    let is_input =
        collection.reference().is_some_and(|read| matches!(read.referent, Referent::Variable(_)));
    if !is_input || is_always_asked(collection, false) {
        return text.to_owned();
    }
    format!(
        "({text} == null ? {} : {text})",
        if collection.ty().is_mapping() { "{}" } else { "[]" }
    )
}

/// The question that [`null_safe`] wrote `node` for.
pub fn question_in<'p>(node: &BoundExpr<'p>) -> Option<Query<'p>> {
    let is_none = |expr: &Expr| matches!(expr.kind, ExprKind::Number(0.0) | ExprKind::Bool(false));
    match (&node.expr.unwrapped().kind, node.expr.as_plain_call()) {
        (ExprKind::Conditional(parts), _)
            if is_none(&parts[1]) && node.child(&parts[0]).text().ends_with("== null") =>
        {
            question_in(&node.child(&parts[2]))
        }
        (_, Some(("try", [asked, none]))) if is_none(none) => question_in(&node.child(asked)),
        _ => Query::length(node)
            .or_else(|| Query::presence(node).filter(|query| !query.as_number))
            .filter(|query| !query.negated),
    }
}

/// Whether the module evaluates `subject`, or its length, on no condition already.
fn is_always_asked(subject: &BoundExpr<'_>, counts: bool) -> bool {
    let wanted =
        if counts { format!("length({})", subject.text()) } else { subject.text().to_owned() };
    deciding_arguments(subject.module()).any(|argument| {
        let is_wanted = |expr: &Expr| argument.file.slice(expr.span) == wanted;
        argument.location().text().contains(&wanted) && always_reaches(argument.value(), &is_wanted)
    })
}

fn always_reaches(expr: &Expr, is_wanted: &dyn Fn(&Expr) -> bool) -> bool {
    let any = |parts: &[Expr]| parts.iter().any(|part| always_reaches(part, is_wanted));
    is_wanted(expr)
        || match &expr.kind {
            ExprKind::Wrapped(inner) | ExprKind::Unary(_, inner) => {
                always_reaches(inner, is_wanted)
            }
            ExprKind::Conditional(parts) => any(&parts[..1]),
            ExprKind::Binary(BinaryOperator::And | BinaryOperator::Or, operands) => {
                any(&operands[..1])
            }
            ExprKind::Binary(_, operands) => any(&operands[..]),
            ExprKind::Call(call) => {
                !matches!(call.name.as_str(), "try" | "can") && any(&call.arguments)
            }
            ExprKind::For(each) => always_reaches(&each.clause.collection, is_wanted),
            _ => false,
        }
}

/// Each local, `count` and `for_each`.
pub fn deciding_arguments(module: &Module) -> impl Iterator<Item = crate::workspace::Argument<'_>> {
    module.declarations().iter().flat_map(|block| match block.kind() {
        "locals" => block.arguments(),
        _ => ["count", "for_each"].iter().filter_map(|name| block.argument(name)).collect(),
    })
}
