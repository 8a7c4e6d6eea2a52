//! Makes blocks wait, and finds which of them wait already.
//!
//! A gate is `var.module_depends_on` in a block's `depends_on`.

use crate::eval::{ORDERING_INPUT, Reference, Referent, is_single, references_of};
use crate::rewrite::{Code, FixBuilder, make};
use crate::semantic::{ModuleGraph, depends_on_entries, looks_nothing_up};
use crate::syntax::{Expr, ExprKind, comments, parse_expression};
use crate::workspace::{Argument, Declaration, Module};

pub fn gate() -> Code {
    make::var(ORDERING_INPUT)
}

pub fn is_gate(referent: &Referent<'_>) -> bool {
    matches!(referent, Referent::Variable(name) if *name == ORDERING_INPUT)
}

pub fn ordering_variable(module: &Module) -> Option<&Declaration> {
    module.declaration("variable", &[ORDERING_INPUT])
}

/// The resources, data sources, calls and outputs of `module` that need a `depends_on` for all of
/// them to wait for the variable. `is_exempt` picks those that must not, and `is_passed_on` the
/// calls whose outputs wait by other means.
pub fn ungated<'a>(
    module: &'a Module,
    is_exempt: impl Fn(&Declaration) -> bool,
    is_passed_on: impl Fn(&Declaration) -> bool,
) -> Vec<&'a Declaration> {
    let (graph, variable) = (ModuleGraph::of(module), ordering_variable(module));
    let will_wait = |block: &&Declaration| {
        matches!(block.kind(), "resource" | "data" | "ephemeral" | "module")
            && (!is_exempt(block) || is_passed_on(block))
    };
    let waiting = graph.with_locals(module.declarations().iter().filter(will_wait).chain(variable));
    let gate = graph.with_locals(variable);
    let waits = |block: &'a Declaration| match block.kind() {
        "resource" | "ephemeral" | "output" => waiting.include_any(&awaited_by(module, block)),
        "module" => waiting.include_any(&before_call(module, block)),
        // To come after something does not put off a read. To name a resource does, but only while
        // that has changes itself.
        "data" => {
            gate.include_any(&depends_on_entries(module, block))
                || looks_nothing_up(block)
                    && references_of(module, block).iter().any(is_single_resource)
        }
        _ => true,
    };
    module.declarations().iter().filter(|block| !is_exempt(block) && !waits(block)).collect()
}

fn is_single_resource(reference: &Reference<'_>) -> bool {
    matches!(reference.referent, Referent::Block(it) if it.kind() == "resource" && is_single(it))
}

/// The references of `block` that order it, which `ignore_changes` and its like do not.
pub fn awaited_by<'a>(module: &'a Module, block: &'a Declaration) -> Vec<Reference<'a>> {
    let lifecycle = block.block().body.blocks_of("lifecycle").next();
    let settings = lifecycle.iter().flat_map(|lifecycle| &lifecycle.body.attributes);
    let mut references = references_of(module, block);
    references.retain(|reference| {
        !matches!(reference.referent, Referent::Block(it) if it.index == block.index)
            && !settings.clone().any(|setting| setting.span.contains(reference.expr.span))
    });
    references
}

/// What everything inside a called module comes after.
pub fn before_call<'a>(module: &'a Module, call: &'a Declaration) -> Vec<Reference<'a>> {
    let repetition = call.meta_argument().into_iter();
    repetition
        .flat_map(|argument| Reference::all_in(module, argument.value()))
        .chain(depends_on_entries(module, call))
        .collect()
}

/// What is inside the quotes that Terraform 0.11 needed around an entry of a `depends_on`.
pub fn inside_quotes(entry: &Expr) -> Option<Expr> {
    parse_expression(entry.as_str()?).ok()
}

/// `entry`, which is written as `code`, without such quotes.
pub fn unquoted(entry: &Expr, code: &Code) -> Code {
    let key = |key: &Expr| match &key.kind {
        ExprKind::Number(index) => make::count(*index as usize),
        _ => make::string(key.as_str().unwrap_or_default()),
    };
    match inside_quotes(entry).as_ref().and_then(Expr::as_reference) {
        Some((first, steps)) => make::name(first).then_steps_with(steps, key),
        None => code.unwrapped(),
    }
}

/// Gates the data sources of `check` blocks, which nothing outside their block can use.
pub fn gate_checks(fix: &mut FixBuilder, module: &Module) {
    for check in module.declarations_of("check") {
        for data in check.block().body.blocks_of("data") {
            let list = data.body.attribute("depends_on");
            let entries = list.map(|list| Reference::all_in(module, &list.value));
            if !entries.unwrap_or_default().iter().any(|entry| is_gate(&entry.referent)) {
                fix.add_dependencies(&check.file, data, &[gate()]);
            }
        }
    }
}

/// Removes an argument, and leaves the comments inside it in its place.
pub fn remove_but_comments(fix: &mut FixBuilder, Argument { file, attribute }: Argument<'_>) {
    let code = file.slice(attribute.span);
    let kept: Vec<&str> = comments(code).iter().map(|span| code[span.range()].trim_end()).collect();
    if kept.is_empty() {
        fix.changes().remove_item(file, attribute.span);
    } else {
        fix.changes().replace(file, attribute.span, kept.join("\n"));
    }
}
