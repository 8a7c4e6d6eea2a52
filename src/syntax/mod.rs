//! Text to a tree with spans. The only place that knows hcl-edit and its quirks.
//!
//! `token` splits the text, `skeleton` rewrites the tokens in a form that is safe for hcl-edit,
//! hcl-edit parses that, and `lower` turns its tree into ours.

mod ast;
mod json;
mod literal;
mod lower;
mod quote;
mod skeleton;
mod source;
#[cfg(test)]
pub mod tests;
mod token;
mod walk;

pub use ast::*;
pub use json::{parse_json_body, parse_json_values};
pub use quote::{is_identifier, object_key, quote};
use skeleton::{Context, Skeleton};
pub use source::{Dialect, Location, SourceFile};
pub use token::{Token, TokenKind, tokens};

pub const MAX_FILE_BYTES: usize = 16 << 20;
/// hcl-edit's tree takes some hundred bytes for each token.
const MAX_TOKENS: usize = 4_000_000;
/// hcl-edit's own limit.
const MAX_DEPTH: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub offset: u32,
    pub cause: String,
}

/// Parses a file in the native syntax.
pub fn parse_body(text: &str) -> Result<Body, SyntaxError> {
    let tokens = tokens(text)?;
    let skeleton = Skeleton::new(text, &tokens, Context::Body { in_value: false })?;
    let parsed = hcl_edit::parser::parse_body(&skeleton.text);
    skeleton.body(&parsed.map_err(|error| skeleton.error(&error))?, None)
}

/// Parses text that is one expression.
pub fn parse_expression(text: &str) -> Result<Expr, SyntaxError> {
    expression_of(text, &tokens(text)?)
}

/// Parses text that is a template throughout, as `templatefile` reads one.
pub fn parse_template(text: &str) -> Result<Expr, SyntaxError> {
    expression_of(text, &token::template_tokens(text)?)
}

/// The comments of a native file that parses, in order, without their line ends.
pub fn comments(text: &str) -> Vec<Span> {
    let tokens = tokens(text).unwrap_or_default();
    tokens.iter().filter(|token| token.kind == TokenKind::Comment).map(|token| token.span).collect()
}

fn expression_of(text: &str, tokens: &[Token]) -> Result<Expr, SyntaxError> {
    let skeleton = Skeleton::new(text, tokens, Context::Expression)?;
    let parsed = hcl_edit::parser::parse_expr(&skeleton.text);
    skeleton.expression(&parsed.map_err(|error| skeleton.error(&error))?)
}

fn check_size(text: &str) -> Result<(), SyntaxError> {
    if text.len() > MAX_FILE_BYTES {
        let cause = format!("the file is larger than {} MiB", MAX_FILE_BYTES >> 20);
        return Err(SyntaxError::new(0, cause));
    }
    Ok(())
}

impl SyntaxError {
    fn new(offset: u32, cause: impl Into<String>) -> Self {
        Self { offset, cause: cause.into() }
    }

    fn too_deep(offset: u32) -> Self {
        Self::new(offset, format!("nested more than {MAX_DEPTH} levels deep"))
    }
}
