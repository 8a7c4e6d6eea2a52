//! Builds new code out of the text of old code.

use crate::edit::free_name;
use crate::eval::BoundExpr;
use crate::eval::expression::evaluate;
use crate::eval::value::Value;
use crate::syntax::{ExprKind, Span, TokenKind, parse_expression, tokens};
use crate::workspace::Module;

/// The text of `node` with parts of it replaced. The parts do not overlap.
pub fn spliced(node: &BoundExpr<'_>, mut parts: Vec<(Span, String)>) -> String {
    parts.sort();
    parts.dedup();
    let (mut text, mut copied) = (String::new(), node.expr.span.start);
    for (span, code) in parts {
        text += node.file().slice(Span::new(copied, span.start));
        text += &code;
        copied = span.end;
    }
    text + node.file().slice(Span::new(copied, node.expr.span.end))
}

/// `code`, in parentheses unless it can stand as an operand or be indexed as it is.
pub fn operand(code: &str) -> String {
    parenthesised_if(code, |kind| {
        matches!(kind, ExprKind::Binary(..) | ExprKind::Conditional(_) | ExprKind::Unary(..))
    })
}

/// `code`, in parentheses unless it can stand as a part of a conditional as it is.
pub fn branch(code: &str) -> String {
    parenthesised_if(code, |kind| matches!(kind, ExprKind::Conditional(_)))
}

/// Code that was inside brackets may also span lines in a way that needs them.
fn parenthesised_if(code: &str, needs: impl Fn(&ExprKind) -> bool) -> String {
    match parse_expression(code) {
        Ok(expr) if !needs(&expr.kind) => code.to_owned(),
        _ => format!("({code})"),
    }
}

/// What `code` would evaluate to in the place of `node`.
pub fn value_of(node: &BoundExpr<'_>, code: &str) -> Option<Value> {
    evaluate(&parse_expression(code).ok()?, &node.scope, &node.bindings).ok()
}

/// Whether two expressions differ in nothing but layout and comments.
pub fn same_code(left: &str, right: &str) -> bool {
    fn significant(code: &str) -> Option<Vec<&str>> {
        let is_layout = |kind| matches!(kind, TokenKind::Comment | TokenKind::Newline);
        let tokens: Vec<_> =
            tokens(code).ok()?.into_iter().filter(|it| !is_layout(it.kind)).collect();
        let is_last_comma = |at: usize| {
            tokens[at].kind == TokenKind::Comma
                && tokens.get(at + 1).is_some_and(|next| next.kind == TokenKind::Close)
        };
        Some(
            (0..tokens.len())
                .filter(|&at| !is_last_comma(at))
                .map(|at| &code[tokens[at].span.range()])
                .collect(),
        )
    }
    left == right || significant(left).is_some_and(|left| Some(left) == significant(right))
}

pub fn free_variable(module: &Module, base: &str) -> String {
    free_name(base, |name| module.declaration("variable", &[name]).is_some())
}

pub fn free_local(module: &Module, base: &str) -> String {
    free_name(base, |name| module.local(name).is_some())
}

/// A name for a `for` variable that hides nothing which any of `around` uses.
pub fn free_binding(base: &str, around: &[&str]) -> String {
    let is_word = |character: char| character.is_alphanumeric() || character == '_';
    let uses = |code: &str, name: &str| {
        code.match_indices(name).any(|(at, _)| {
            !code[..at].ends_with(|before| is_word(before) || before == '.')
                && !code[at + name.len()..].starts_with(is_word)
        })
    };
    free_name(base, |name| around.iter().any(|code| uses(code, name)))
}

pub use crate::semantic::may_use;
