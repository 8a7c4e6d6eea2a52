//! Breaks new code that is too long for one line.

use crate::syntax::{Expr, ExprKind, Span, parse_expression};

const LONGEST_LINE: usize = 80;

/// `code` on several lines if it is one long one.
pub fn wrapped(code: &str) -> String {
    match parse_expression(code) {
        Ok(expr) if !code.contains('\n') => broken(code, &expr),
        _ => code.to_owned(),
    }
}

/// Likewise for what replaces `old`, unless its author liked it about as long.
pub fn wrapped_if_grown(code: &str, old: &str) -> String {
    if code.len() > old.len() + LONGEST_LINE / 4 { wrapped(code) } else { code.to_owned() }
}

fn broken(code: &str, expr: &Expr) -> String {
    let text = |span: Span| &code[span.range()];
    let inner = |part: &Expr| broken(code, part);
    let lines = |parts: &[Expr]| parts.iter().map(inner).collect::<Vec<_>>().join(",\n");
    match &expr.kind {
        _ if text(expr.span).len() <= LONGEST_LINE => text(expr.span).to_owned(),
        ExprKind::Tuple(items) => format!("[\n{},\n]", lines(items)),
        ExprKind::Object(items) => {
            let items = items
                .iter()
                .map(|item| format!("{} = {}\n", text(item.key.span), inner(&item.value)));
            format!("{{\n{}}}", items.collect::<String>())
        }
        ExprKind::Call(call) => match (&*call.arguments, call.expands) {
            ([only], expands) => {
                format!("{}({}{})", call.name, inner(only), if expands { "..." } else { "" })
            }
            (arguments, false) => format!("{}(\n{},\n)", call.name, lines(arguments)),
            (_, true) => text(expr.span).to_owned(),
        },
        ExprKind::Conditional(parts) => {
            format!("(\n{}\n? {}\n: {}\n)", text(parts[0].span), inner(&parts[1]), inner(&parts[2]))
        }
        ExprKind::For(each) => {
            let head = format!(
                "for {} in {} :",
                text(each.clause.names_span),
                inner(&each.clause.collection)
            );
            let value = inner(&each.value) + if each.groups { "..." } else { "" };
            let filter = each
                .condition
                .as_ref()
                .map(|condition| format!("if {}\n", text(condition.span)))
                .unwrap_or_default();
            match &each.key {
                Some(key) => format!("{{\n{head}\n{} => {value}\n{filter}}}", text(key.span)),
                None => format!("[\n{head}\n{value}\n{filter}]"),
            }
        }
        _ => text(expr.span).to_owned(),
    }
}
