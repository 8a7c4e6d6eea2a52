//! Finds the values that a module cannot be planned without as a map or an object.

use std::cell::RefCell;

use super::evaluation::always_evaluated;
use super::path::PathStep;
use super::upstream::Upstream;
use crate::eval::{BoundExpr, Meta, step_name};
use crate::syntax::{Expr, ExprKind};
use crate::workspace::Declaration;

/// `var` or `local`, the name, and the way from there.
type Path = Vec<PathStep>;

/// Whether the module fails anyway unless the reference `node`, less its last `left_out` steps, is a
/// map or an object.
pub fn is_needed_as_mapping(node: &BoundExpr<'_>, left_out: usize) -> bool {
    let Some(wanted) = path(node, left_out) else { return false };
    let [_, PathStep::Key(name), ..] = &wanted[..] else { return false };
    let search = Search { wanted: &wanted, name };
    let find =
        || node.module().declarations_mentioning(name).any(|block| search.in_block(node, block));
    let answers = node.scope.studied(Answers::default);
    let known = answers.0.borrow().iter().find(|(path, _)| *path == wanted).map(|(_, it)| *it);
    known.unwrap_or_else(|| {
        let is_needed = find();
        answers.0.borrow_mut().push((wanted.clone(), is_needed));
        is_needed
    })
}

#[derive(Default)]
struct Answers(RefCell<Vec<(Path, bool)>>);

fn path(node: &BoundExpr<'_>, left_out: usize) -> Option<Path> {
    let (upstream, steps) = Upstream::of(node)?;
    let key = |name: &str| PathStep::Key(name.into());
    let mut found = match upstream {
        Upstream::Variable(name) => vec![key("var"), key(name)],
        Upstream::Local(name, _) => vec![key("local"), key(name)],
        // `for_each = each.value` has no end.
        Upstream::Element(all) if !std::ptr::eq(all.expr.unwrapped(), node.expr.unwrapped()) => {
            [path(&all, 0)?, vec![PathStep::AnyElement]].concat()
        }
        _ => return None,
    };
    for step in &steps[..steps.len().checked_sub(left_out)?] {
        found.push(key(step_name(step)?));
    }
    Some(found)
}

/// Goes only through what is evaluated whenever the wanted value exists.
struct Search<'a> {
    wanted: &'a Path,
    /// Of its variable or local.
    name: &'a str,
}

impl Search<'_> {
    fn in_block<'p>(&self, near: &BoundExpr<'p>, block: &'p Declaration) -> bool {
        let repetition = near.scope.repetition(block);
        match &repetition {
            _ if !matches!(block.kind(), "locals" | "output" | "resource" | "data" | "module") => {
                false
            }
            Some((meta, all)) if *meta == Meta::Count || !self.is_in_element_of(all) => {
                self.in_expr(all)
            }
            _ => block.arguments().into_iter().map(|it| near.scope.node(it)).any(|it| {
                (repetition.is_some() || it.text().contains(self.name)) && self.in_expr(&it)
            }),
        }
    }

    fn in_expr<'p>(&self, node: &BoundExpr<'p>) -> bool {
        let within = |expr: &'p Expr| self.in_expr(&node.child(expr));
        let needs_it = match (&node.expr.kind, node.expr.as_plain_call()) {
            (ExprKind::Traversal(_, steps), _) => {
                steps.iter().rev().enumerate().any(|(later, step)| {
                    step_name(step).is_some_and(|name| name.parse::<usize>().is_err())
                        && self.is_wanted(node, later + 1)
                })
            }
            (ExprKind::For(each), _)
                if self.is_in_element_of(&node.child(&each.clause.collection)) =>
            {
                match &each.condition {
                    Some(condition) => within(condition),
                    None => each.key.iter().chain([&each.value]).any(within),
                }
            }
            (_, Some(("lookup" | "keys" | "values", [first, ..]))) => {
                self.is_wanted(&node.child(first), 0)
            }
            _ => false,
        };
        needs_it || always_evaluated(node.expr).into_iter().any(within)
    }

    fn is_wanted(&self, node: &BoundExpr<'_>, left_out: usize) -> bool {
        path(node, left_out).as_ref() == Some(self.wanted)
    }

    fn is_in_element_of(&self, collection: &BoundExpr<'_>) -> bool {
        let rest = path(collection, 0).and_then(|start| self.wanted.strip_prefix(&start[..]));
        matches!(rest, Some([PathStep::AnyElement, ..]))
    }
}
