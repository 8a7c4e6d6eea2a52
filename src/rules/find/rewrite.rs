//! The expressions that the pattern of a `rewrite` matches.

use std::sync::Arc;

use super::{Check, Edit, Match};
use crate::edit::ChangeSet;
use crate::eval::one_line;
use crate::rewrite::{Code, Kind};
use crate::rules::language::{Operation, Rule};
use crate::rules::pattern::Pattern;
use crate::rules::proof::are_equal;
use crate::rules::values::is_literal;
use crate::syntax::{Block, Expr, ExprKind, Location, SourceFile, Span, StepKind};
use crate::workspace::{Argument, Module};

/// What Terraform takes as the value of an argument.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Takes {
    Anything,
    References,
    Literals,
    /// A keyword, a type, an address or a version.
    NoExpression,
}

pub fn matches(rule: &'static Rule, module: &Module, file: &Arc<SourceFile>) -> Vec<Match> {
    let Operation::Rewrite { from, to } = &rule.operation else { return Vec::new() };
    let (word, mut found) = (from.word(), Vec::new());
    let has_word = |span: Span| file.slice(span).contains(word);
    let mut waiting = Vec::from_iter(file.body.blocks.iter().rev().map(|it| (it, it)));
    while let Some((top, block)) = waiting.pop().filter(|_| file.text.contains(word)) {
        waiting.extend(block.body.blocks.iter().rev().map(|inner| (top, inner)));
        for attribute in &block.body.attributes {
            let (argument, takes) =
                (Argument { file, attribute }, takes(top, block, &attribute.name));
            attribute.value.walk(&mut |expr, _| {
                let is_wanted = takes != Takes::NoExpression && has_word(expr.span);
                let each = starts(file, expr).into_iter().filter(|_| is_wanted);
                found.extend(each.filter_map(|(span, steps)| {
                    let old = Code::of_source(&file.text, expr, steps);
                    let (new, edit) = replace(module, (argument, span, takes), &old, [from, to])?;
                    let message = format!("this becomes `{}`", one_line(&new.to_string()));
                    Some(Match::new((rule, module), Location::new(file, span), message, edit))
                }));
                is_wanted
            });
        }
    }
    found
}

/// The span of `expr`, and that of each start of it that is a value by itself, with its number of steps.
fn starts(file: &SourceFile, expr: &Expr) -> Vec<(Span, Option<usize>)> {
    match &expr.kind {
        ExprKind::Wrapped(_) => Vec::new(),
        // The bare key of an object is a name.
        ExprKind::String(_) if !file.slice(expr.span).starts_with(['"', '<']) => Vec::new(),
        ExprKind::Traversal(_, steps) => {
            let is_value = |count: &usize| {
                let start = Code::of_source(&file.text, expr, Some(*count));
                match steps.get(*count).map(|next| &next.kind) {
                    None => true,
                    Some(StepKind::Index(_)) => !start.has_splat_over(&Kind::Index),
                    Some(_) => !start.has_splat_over(&Kind::Splat),
                }
            };
            let has_splat = steps.iter().any(|step| step.is_splat());
            let counts = (1..=steps.len()).rev().filter(|count| !has_splat || is_value(count));
            counts.map(|count| (expr.span_before_step(count), Some(count))).collect()
        }
        _ => vec![(expr.span, None)],
    }
}

/// Nothing where `from` does not match, or the code is as `to` would have it.
fn replace(
    module: &Module,
    (argument, span, takes): (Argument<'_>, Span, Takes),
    old: &Code,
    [from, to]: [&Pattern; 2],
) -> Option<(Code, Result<Edit, String>)> {
    let holes = from.matches(old)?;
    let new = Some(to.filled(&holes)).filter(|new| new != old)?;
    let variables = from.variables().into_iter().filter_map(|it| Some(holes.get(&it)?.to_string()));
    let unbound =
        Vec::from_iter(variables).into_iter().find(|it| new.uses_name(it) && !old.uses_name(it));
    let edit = match takes {
        _ if let Some(name) = unbound => {
            Err(format!("The new code would use `{name}` outside its `for`."))
        }
        Takes::References if !new.is_reference() => return None,
        Takes::Literals if !is_literal(&new) => {
            Err(format!("`{}` takes no reference and no function.", argument.name()))
        }
        _ => {
            let mut changes = ChangeSet::default();
            changes.replace(argument.file, span, new.print_at(argument, span));
            Ok(Edit {
                is_proved: are_equal(module, old, &new),
                check: Check::Plan,
                ..changes.into()
            })
        }
    };
    Some((new, edit))
}

fn takes(top: &Block, block: &Block, name: &str) -> Takes {
    match (&*top.kind, &*block.kind, name) {
        (_, "locals" | "variables", _) => Takes::Anything,
        ("terraform" | "moved", ..)
        | (_, "variable", "type")
        | (_, "module", "source" | "version" | "providers")
        | (_, "provider", "version" | "alias")
        | (_, "resource" | "data" | "ephemeral" | "import", "provider")
        | (_, "import", "to")
        | (_, "removed", "from")
        | (_, "lifecycle", "ignore_changes")
        | (_, "dynamic", "iterator")
        | (_, "provisioner", "when" | "on_failure")
        | (_, "run", "command" | "providers") => Takes::NoExpression,
        (_, kind, "target") if kind.starts_with("override_") => Takes::NoExpression,
        (.., "depends_on" | "replace_triggered_by" | "expect_failures") => Takes::References,
        (_, "variable" | "lifecycle", _) if name != "enabled" => Takes::Literals,
        (_, "output", _) if name != "value" => Takes::Literals,
        _ => Takes::Anything,
    }
}
