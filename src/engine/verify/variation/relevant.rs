//! The variables of a module that bear on an edit.

use std::collections::{BTreeSet, VecDeque};

use smol_str::SmolStr;

use crate::engine::verify::impact::Impact;
use crate::eval::{Reference, Referent, Scope, references_of};
use crate::semantic::all_arguments;
use crate::syntax::{BinaryOperator, Expr, ExprKind, StepKind};
use crate::workspace::{Argument, BlockAddress, Declaration, Module};

const MOST_KEYS: usize = 8;

/// Those that the edited code reads come first, then those behind them.
pub fn variables<'a>(
    before: &'a Module,
    after: &'a Module,
    impact: &Impact,
) -> Vec<&'a Declaration> {
    let (mut waiting, mut later) = (VecDeque::new(), Vec::new());
    for (module, other) in [(after, before), (before, after)] {
        let read = |argument: Argument<'a>| {
            Reference::all_in(module, argument.value()).into_iter().map(move |it| (module, it))
        };
        for block in module.declarations() {
            let edited = edited_arguments(block, other);
            // A new argument of a call speaks for the others.
            let is_call = block.kind() == "module" && !edited.is_empty();
            waiting.extend(
                if is_call { block.arguments() } else { edited }.into_iter().flat_map(read),
            );
            if impact.changes_value(&block.address()) {
                later.extend(repetition(block).flat_map(read));
            }
        }
    }
    waiting.extend(later);
    let (mut found, mut seen) = (Vec::new(), BTreeSet::new());
    while let Some((module, reference)) = waiting.pop_front() {
        let all_in = |argument: Argument<'a>| Reference::all_in(module, argument.value());
        let behind = match reference.referent {
            Referent::Variable(name) if seen.insert(format!("var.{name}")) => {
                found.extend(before.declaration("variable", &[name]));
                continue;
            }
            Referent::Local(name) if seen.insert(format!("local.{name}")) => {
                module.local(name).map(all_in).unwrap_or_default()
            }
            Referent::Block(block)
                if block.kind() != "resource" && seen.insert(block.address()) =>
            {
                references_of(module, block)
            }
            Referent::Block(block) if block.kind() == "resource" => {
                let attribute = reference
                    .attribute()
                    .map_or("input", |it| if it == "output" { "input" } else { it });
                let is_new = seen.insert(format!("{}.{attribute}", block.address()));
                repetition(block)
                    .chain(block.argument(attribute))
                    .filter(|_| is_new)
                    .flat_map(all_in)
                    .collect()
            }
            _ => continue,
        };
        waiting.extend(behind.into_iter().map(|reference| (module, reference)));
    }
    found
}

fn repetition(block: &Declaration) -> impl Iterator<Item = Argument<'_>> {
    block.meta_argument().into_iter()
}

/// The arguments of `block` that `other`, another version of its module, has differently. What a
/// block waits for changes no value.
fn edited_arguments<'a>(block: &'a Declaration, other: &Module) -> Vec<Argument<'a>> {
    if other.file(&block.file.path).is_some_and(|file| std::sync::Arc::ptr_eq(file, &block.file)) {
        return Vec::new();
    }
    let same_named = match block.kind() {
        "locals" => None,
        "variable" | "output" => other.declaration(block.kind(), &[block.name()]),
        _ => BlockAddress::of(block).find_in(other),
    };
    let others = same_named.map(all_arguments).unwrap_or_default();
    let mut arguments = all_arguments(block);
    arguments.retain(|argument| {
        let local = other.local(argument.name()).filter(|_| block.kind() == "locals");
        let is_same = |it: &Argument<'_>| {
            it.name() == argument.name()
                && it.file.slice(it.value().span) == argument.file.slice(argument.value().span)
        };
        argument.name() != "depends_on" && !others.iter().chain(&local).any(is_same)
    });
    arguments
}

/// The strings that the module compares the variable `name` with, and the keys that it picks from by it.
pub fn compared_strings(scope: Scope<'_>, name: &str) -> Vec<SmolStr> {
    let (module, mut words) = (scope.module(), BTreeSet::new());
    let is_variable =
        |it: &Reference<'_>| matches!(it.referent, Referent::Variable(read) if read == name);
    let reads = |expr| Reference::all_in(module, expr).iter().any(is_variable);
    let keys_of = |map: &Expr| {
        let Referent::Local(local) = Reference::parse(module, map)?.referent else { return None };
        Some(Vec::from_iter(scope.local(local).ok()?.entries()?.keys().take(MOST_KEYS).cloned()))
    };
    let arguments = module.declarations().iter().flat_map(all_arguments);
    for argument in arguments.filter(|it| it.file.slice(it.value().span).contains(name)) {
        argument.value().walk(&mut |expr, _| {
            let found = match &expr.kind {
                ExprKind::Binary(BinaryOperator::Equal | BinaryOperator::NotEqual, sides)
                    if sides.iter().any(reads) =>
                {
                    Some(sides.iter().filter_map(|side| side.as_str().map(Into::into)).collect())
                }
                ExprKind::Traversal(_, steps) => match steps.get(1).map(|step| &step.kind) {
                    Some(StepKind::Index(key)) if reads(key) => keys_of(expr),
                    _ => None,
                },
                ExprKind::Call(call) => match (call.name.as_str(), &*call.arguments) {
                    ("lookup", [map, key, ..]) if reads(key) => keys_of(map),
                    _ => None,
                },
                _ => None,
            };
            words.extend(found.into_iter().flatten());
            true
        });
    }
    words.into_iter().filter(|word| !word.is_empty()).collect()
}
