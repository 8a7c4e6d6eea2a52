//! Text to a tree with spans. The only place that knows hcl-edit and its quirks.

mod ast;
mod quote;
mod source;
mod walk;

pub use ast::*;
pub use quote::{is_identifier, object_key, quote};
pub use source::{Dialect, Location, SourceFile};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub offset: u32,
    pub cause: String,
}

/// Parses a file in the native syntax.
pub fn parse_body(text: &str) -> Result<Body, SyntaxError> {
    todo!()
}

/// Parses a `.tf.json` file into the tree that its native form would have.
pub fn parse_json_body(text: &str) -> Result<Body, SyntaxError> {
    todo!()
}

/// Parses a `.tfvars.json` file: attributes only, and strings are not templates.
pub fn parse_json_values(text: &str) -> Result<Body, SyntaxError> {
    todo!()
}

/// Parses text that is one expression.
pub fn parse_expression(text: &str) -> Result<Expr, SyntaxError> {
    todo!()
}

/// Parses text that is a template throughout, as `templatefile` reads one.
pub fn parse_template(text: &str) -> Result<Expr, SyntaxError> {
    todo!()
}

/// The comments of a native file that parses, in order, without their line ends.
pub fn comments(text: &str) -> Vec<Span> {
    todo!()
}
