//! A parsed file, and places in it.

use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use super::{Body, Expr, Span};
use crate::problem::Problem;

pub struct SourceFile {
    /// Absolute, with links resolved: a file linked into several modules is one `SourceFile`.
    pub path: PathBuf,
    /// Every byte of the file, a byte-order mark included.
    pub text: Arc<str>,
    pub dialect: Dialect,
    pub body: Arc<Body>,
    line_starts: OnceLock<Vec<u32>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dialect {
    Native,
    Json,
    JsonValues,
    JsonTerragrunt,
}

impl SourceFile {
    pub fn parse(path: PathBuf, text: Arc<str>, dialect: Dialect) -> Result<Self, Problem> {
        let parsed = match dialect {
            Dialect::Native => super::parse_body(&text),
            Dialect::Json => super::parse_json_body(&text),
            Dialect::JsonValues => super::parse_json_values(&text),
            Dialect::JsonTerragrunt => super::json::parse_json_terragrunt(&text),
        };
        let mut file =
            Self { path, text, dialect, body: Arc::default(), line_starts: OnceLock::new() };
        match parsed {
            Ok(body) => file.body = Arc::new(body),
            Err(error) => {
                let position = Some(file.position(error.offset));
                return Err(Problem { path: file.path, position, cause: error.cause });
            }
        }
        Ok(file)
    }

    /// Another file with the same text.
    pub fn copy_at(&self, path: PathBuf) -> Self {
        let (text, body) = (Arc::clone(&self.text), Arc::clone(&self.body));
        Self { path, text, dialect: self.dialect, body, line_starts: OnceLock::new() }
    }

    pub fn slice(&self, span: Span) -> &str {
        self.text.get(span.range()).unwrap_or_default()
    }

    /// Line and column, both from 1. Columns count characters, and a byte-order mark is none.
    pub fn position(&self, offset: u32) -> (u32, u32) {
        let starts = self.line_starts.get_or_init(|| {
            let breaks = memchr::memchr_iter(b'\n', self.text.as_bytes());
            std::iter::once(0).chain(breaks.map(|at| at as u32 + 1)).collect()
        });
        let line = starts.partition_point(|&start| start <= offset);
        let end = self.text.floor_char_boundary(offset as usize);
        let before = self.text[starts[line - 1] as usize..end].trim_start_matches('\u{feff}');
        (line as u32, before.chars().count() as u32 + 1)
    }
}

/// A span of one version of a file.
#[derive(Clone)]
pub struct Location {
    pub file: Arc<SourceFile>,
    pub span: Span,
}

impl Location {
    pub fn new(file: &Arc<SourceFile>, span: Span) -> Self {
        Self { file: Arc::clone(file), span }
    }

    pub fn position(&self) -> (u32, u32) {
        self.file.position(self.span.start)
    }

    pub fn text(&self) -> &str {
        self.file.slice(self.span)
    }

    /// The expression that has exactly this span.
    pub fn expr(&self) -> Option<&Expr> {
        let mut found = None;
        self.file.body.for_each_value(&mut |value| {
            value.walk(&mut |expr, _| {
                found = found.or((expr.span == self.span).then_some(expr));
                found.is_none() && expr.span.contains(self.span)
            });
        });
        found
    }
}

impl fmt::Debug for Location {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (line, column) = self.position();
        write!(out, "{}:{line}:{column}", self.file.path.display())
    }
}
