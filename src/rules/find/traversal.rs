//! Edits at one step of a reference, which leave the rest of it free for others.

use std::sync::Arc;

use smol_str::SmolStr;

use super::site::word_in;
use crate::edit::{ChangeSet, enclosing_block};
use crate::rewrite::names::free_binding;
use crate::rewrite::{Code, Kind, code, make};
use crate::rules::language::{Rename, dotted};
use crate::rules::pattern::{Pattern, VALUE};
use crate::semantic::{Read, ReadForm};
use crate::syntax::{Expr, ExprKind, Location, SourceFile, Span, Step, StepKind};
use crate::workspace::Argument;

/// Stands for the reference while the code around it is printed.
const MARK: &str = "tffix-reference-goes-here";

/// The step that a read is.
pub struct Stepped<'a> {
    pub argument: Argument<'a>,
    expr: &'a Expr,
    before: &'a [Step],
    pub step: &'a Step,
    after: &'a [Step],
}

/// The one that has `span` in its value.
pub fn argument_at(file: &Arc<SourceFile>, span: Span) -> Option<Argument<'_>> {
    let body = &enclosing_block(&file.body, span)?.body;
    let attribute = body.attributes.iter().find(|it| it.value.span.contains(span))?;
    Some(Argument { file, attribute })
}

impl<'a> Stepped<'a> {
    pub fn at(Location { file, span }: &'a Location) -> Option<Self> {
        let (argument, mut found) = (argument_at(file, *span)?, None);
        argument.value().walk(&mut |expr, _| {
            if let ExprKind::Traversal(_, steps) = &expr.kind
                && let Some(at) = steps.iter().position(|step| step.span == *span)
            {
                let (before, step, after) = (&steps[..at], &steps[at], &steps[at + 1..]);
                found = Some(Self { argument, expr, before, step, after });
            }
            expr.span.contains(*span)
        });
        found
    }

    /// The first element, as a step here. After `.*`, a `[0]` would pick from the whole list.
    pub fn first_element(&self) -> &'static str {
        let mut earlier = self.before.iter().rev().map(|step| &step.kind);
        let last =
            earlier.find(|it| !matches!(it, StepKind::Attribute(_) | StepKind::LegacyIndex(_)));
        if matches!(last, Some(StepKind::LegacySplat)) { ".0" } else { "[0]" }
    }

    /// Puts `pattern` around the reference as far as `end`, which is this step's end or its start.
    pub fn wrap(&self, end: u32, pattern: &Code, changes: &mut ChangeSet) -> Result<(), String> {
        let (file, span) = (self.argument.file, Span::new(self.expr.span.start, end));
        let fill = |value: &Code| pattern.filled(&|name| (name == VALUE).then(|| value.clone()));
        let is_last = self.after.is_empty() && end == self.step.span.end;
        let code = match self.before.iter().any(Step::is_splat) {
            false => fill(&make::name(MARK)),
            true if is_last => {
                let item = free_binding("value", &[pattern]);
                code!(
                    "[for _item in _all : _each]",
                    item,
                    all = make::name(MARK),
                    each = fill(&item)
                )
            }
            true => return Err("It is read after a splat, and then read from.".to_owned()),
        };
        let text = code.on_one_line().print_at(self.argument, span);
        let (before, after) = text.split_once(MARK).unwrap_or_default();
        for (offset, text) in [(span.start, before), (span.end, after)] {
            if !text.is_empty() {
                changes.replace(file, Span::at(offset), text);
            }
        }
        Ok(())
    }
}

/// Makes `read`, which is of the old attribute of `rename`, one of the new.
pub fn follow(read: &Read, rename: &Rename, changes: &mut ChangeSet) -> Result<(), String> {
    let (Location { file, span }, names) = (&read.location, rename.new_names());
    let (stepped, new) = (Stepped::at(&read.location), dotted(&rename.to));
    let is_address = read.form == ReadForm::Ignored
        || stepped.as_ref().is_some_and(|it| it.argument.name() == "replace_triggered_by");
    if !read.is_certain {
        return Err("Other objects get here too, which may keep the old name.".to_owned());
    } else if rename.value.is_some() && rename.read.is_none() && !is_address {
        return Err(format!(
            "`{new}` has other values, so the code that reads it must change too."
        ));
    }
    let needs_conversion = |pattern: &&Pattern| {
        let is_read_from = stepped.as_ref().is_some_and(|it| !it.after.is_empty());
        let code = pattern.code();
        let only_retypes =
            matches!(code.kind(), Kind::Call { name, .. } if name == "tomap" || name == "tolist");
        let is_idle = only_retypes && is_read_from && code.parts()[0].is_name(VALUE);
        !is_address && !is_idle
    };
    let conversion = rename.read.as_ref().filter(needs_conversion);
    let old: &SmolStr = &rename.from[rename.from.len() - 1];
    match (&stepped, names) {
        (_, [name]) => changes.replace(file, word_in(file, *span, old), name.as_str()),
        (Some(stepped), _) => {
            changes.replace(
                file,
                *span,
                format!(".{}", names.join(&format!("{}.", stepped.first_element()))),
            );
        }
        (None, _) if is_address => changes.replace(file, *span, names.join("[0].")),
        (None, _) => return Err(format!("A `lookup` cannot reach `{new}`.")),
    }
    match (conversion, stepped) {
        (None, _) => Ok(()),
        (Some(pattern), Some(stepped)) => stepped.wrap(span.end, &pattern.code(), changes),
        (Some(_), None) => {
            Err(format!("`{new}` has other values, which the default of the `lookup` must match."))
        }
    }
}
