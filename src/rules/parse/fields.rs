//! The arguments of one block of a rule file. Each mistake gets its line.

use std::sync::Arc;

use smol_str::SmolStr;

use crate::problem::Problem;
use crate::rules::language::{ArgumentPath, Requirement};
use crate::rules::pattern::Pattern;
use crate::spelling::closest;
use crate::syntax::{Block, Expr, ExprKind, SourceFile, Span, is_identifier};
use crate::workspace::Constraint;

pub type Result<T> = std::result::Result<T, Problem>;

#[derive(Clone, Copy)]
pub struct Fields<'a> {
    pub file: &'a Arc<SourceFile>,
    pub block: &'a Block,
}

pub fn mistake<T>(file: &SourceFile, span: Span, cause: impl Into<String>) -> Result<T> {
    let position = Some(file.position(span.start));
    Err(Problem { path: file.path.clone(), position, cause: cause.into() })
}

/// A cause, with the nearest of `known` or else all of them.
pub fn unknown(noun: &str, name: &str, known: &[&str]) -> String {
    match closest(name, known.iter().copied()) {
        Some(nearest) => format!("unknown {noun} `{name}`; did you mean `{nearest}`?"),
        None if known.is_empty() => format!("unexpected {noun} `{name}`"),
        None => format!("unknown {noun} `{name}`; expected `{}`", known.join("`, `")),
    }
}

impl<'a> Fields<'a> {
    /// Refuses any other argument or nested block.
    pub fn allow(&self, arguments: &[&str], blocks: &[&str]) -> Result<()> {
        let body = &self.block.body;
        if let Some(other) = body.attributes.iter().find(|it| !arguments.contains(&&*it.name)) {
            return mistake(self.file, other.span, unknown("argument", &other.name, arguments));
        }
        body.blocks.iter().try_for_each(|inner| match &*inner.kind {
            kind if !blocks.contains(&kind) => {
                mistake(self.file, inner.span, unknown("block", kind, blocks))
            }
            kind if !inner.labels.is_empty() => {
                mistake(self.file, inner.span, format!("`{kind}` takes no label"))
            }
            _ => Ok(()),
        })
    }

    pub fn nested(&self) -> impl Iterator<Item = Fields<'a>> {
        self.block.body.blocks.iter().map(|block| Fields { block, ..*self })
    }

    /// At the argument `name`, or at the block if that is not set.
    pub fn refuse<T>(&self, name: &str, cause: impl Into<String>) -> Result<T> {
        mistake(self.file, self.get(name).map_or(self.block.span, |it| it.span), cause)
    }

    pub fn get(&self, name: &str) -> Option<&'a Expr> {
        Some(&self.block.body.attribute(name)?.value)
    }

    /// What `read` gives for `name`, which must be set.
    pub fn required<T>(&self, name: &str, read: fn(&Self, &str) -> Result<Option<T>>) -> Result<T> {
        let missing = || self.refuse(name, format!("`{}` needs `{name}`", self.block.kind));
        read(self, name)?.map_or_else(missing, Ok)
    }

    fn read<T>(
        &self,
        name: &str,
        expected: &str,
        read: impl Fn(&Expr) -> Option<T>,
    ) -> Result<Option<T>> {
        let wrong = || self.refuse(name, format!("`{name}` must be {expected}"));
        self.get(name).map(|value| read(value).map_or_else(wrong, Ok)).transpose()
    }

    pub fn text(&self, name: &str) -> Result<Option<String>> {
        self.read(name, "a plain string", |it| Some(it.as_str()?.trim().replace("\r\n", "\n")))
    }

    pub fn flag(&self, name: &str) -> Result<Option<bool>> {
        self.read(name, "`true` or `false`", |it| match it.kind {
            ExprKind::Bool(value) => Some(value),
            _ => None,
        })
    }

    pub fn name(&self, name: &str) -> Result<Option<SmolStr>> {
        self.read(name, "a name in quotes", name_in)
    }

    pub fn names(&self, name: &str) -> Result<Option<Vec<SmolStr>>> {
        self.read(name, "a name in quotes, or a list of them", |it| one_or_more(it, name_in))
    }

    pub fn path(&self, name: &str) -> Result<Option<ArgumentPath>> {
        self.read(name, "a name in quotes, with dots after any nested blocks", path_in)
    }

    pub fn paths(&self, name: &str) -> Result<Option<Vec<ArgumentPath>>> {
        let expected = "a name in quotes, with dots after any nested blocks, or a list of them";
        self.read(name, expected, |it| one_or_more(it, path_in))
    }

    pub fn pattern(&self, name: &str) -> Result<Option<Pattern>> {
        self.read(name, "an expression", |it| Pattern::parse(self.file.slice(it.span)))
    }

    pub fn version(&self, name: &str) -> Result<Option<Requirement>> {
        self.read(name, "a constraint such as \">= 2.0\"", |it| requirement("version", it))
    }

    pub fn versions(&self, name: &str) -> Result<Option<Vec<Requirement>>> {
        self.read(name, "an object such as `{ aws = \">= 6.0\" }`", |it| {
            let ExprKind::Object(items) = &it.kind else { return None };
            items.iter().map(|it| requirement(&name_in(&it.key)?, &it.value)).collect()
        })
    }
}

fn requirement(of: &str, value: &Expr) -> Option<Requirement> {
    let text = value.as_str()?;
    Some(Requirement { of: of.into(), constraint: Constraint::parse(text)?, text: text.into() })
}

fn name_in(value: &Expr) -> Option<SmolStr> {
    value.as_str().filter(|it| is_identifier(it)).map(SmolStr::new)
}

fn path_in(value: &Expr) -> Option<ArgumentPath> {
    value.as_str()?.split('.').map(|it| is_identifier(it).then(|| it.into())).collect()
}

fn one_or_more<T>(value: &Expr, read: fn(&Expr) -> Option<T>) -> Option<Vec<T>> {
    match &value.kind {
        ExprKind::Tuple(items) if !items.is_empty() => items.iter().map(read).collect(),
        _ => Some(vec![read(value)?]),
    }
}
