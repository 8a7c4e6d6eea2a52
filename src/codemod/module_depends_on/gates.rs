//! Makes blocks wait, and finds which of them wait already.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{GATE, lookups};
use crate::edit::ChangeSet;
use crate::eval::{ORDERING_INPUT, Reference, Referent, is_repeated, references_of};
use crate::syntax::{Block, ExprKind, SourceFile, comments};
use crate::workspace::{Argument, Declaration, Module};

/// The things in a module that wait for something, and the locals that are made from them.
pub struct Waiting<'a, F> {
    is_source: F,
    locals: FxHashSet<&'a str>,
}

impl<'a, F: Fn(&Referent<'a>) -> bool> Waiting<'a, F> {
    pub fn new(module: &'a Module, is_source: F) -> Self {
        let mut users: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
        let mut found = Vec::new();
        for local in module.declarations_of("locals").flat_map(Declaration::arguments) {
            for reference in Reference::all_in(module, local.value()) {
                match reference.referent {
                    Referent::Local(used) => users.entry(used).or_default().push(local.name()),
                    other if is_source(&other) => found.push(local.name()),
                    _ => {}
                }
            }
        }
        let mut locals = FxHashSet::default();
        while let Some(local) = found.pop() {
            locals.insert(local);
            found.extend(users.remove(local).unwrap_or_default());
        }
        Self { is_source, locals }
    }

    pub fn includes_any(&self, references: &[Reference<'a>]) -> bool {
        references.iter().any(|reference| match reference.referent {
            Referent::Local(name) => self.locals.contains(name.as_str()),
            other => (self.is_source)(&other),
        })
    }
}

/// The resources, data sources, calls and outputs of `module` that need a `depends_on` for all of
/// them to wait for the variable. `is_exempt` picks those that must not, and `is_passed_on` the
/// calls whose outputs wait by other means.
pub fn ungated<'a>(
    module: &'a Module,
    is_exempt: impl Fn(&Declaration) -> bool,
    is_passed_on: impl Fn(&Declaration) -> bool,
) -> Vec<&'a Declaration> {
    let waiting = Waiting::new(module, |referent| match referent {
        Referent::Block(block) => !is_exempt(block) || is_passed_on(block),
        other => is_gate(other),
    });
    let gate = Waiting::new(module, is_gate);
    let waits = |block: &'a Declaration| match block.kind() {
        "resource" | "ephemeral" | "output" => waiting.includes_any(&others_in(module, block)),
        "module" => waiting.includes_any(&before_call(module, block)),
        // To come after something does not put off a read. To name a resource does, but only while
        // that has changes itself.
        "data" => {
            let is_single_resource = |reference: &Reference<'_>| matches!(reference.referent, Referent::Block(it) if it.kind() == "resource" && !is_repeated(it));
            gate.includes_any(&listed(module, block))
                || lookups::is_unaffected(block)
                    && references_of(module, block).iter().any(is_single_resource)
        }
        _ => true,
    };
    module.declarations().iter().filter(|block| !is_exempt(block) && !waits(block)).collect()
}

pub fn is_gate(referent: &Referent<'_>) -> bool {
    matches!(referent, Referent::Variable(name) if *name == ORDERING_INPUT)
}

/// The references of `block` that order it, which `ignore_changes` and its like do not.
pub fn others_in<'a>(module: &'a Module, block: &'a Declaration) -> Vec<Reference<'a>> {
    let lifecycle = block.block().body.blocks_of("lifecycle").next();
    let settings = lifecycle.iter().flat_map(|lifecycle| &lifecycle.body.attributes);
    let mut references = references_of(module, block);
    references.retain(|reference| {
        !matches!(reference.referent, Referent::Block(it) if it.index == block.index)
            && !settings.clone().any(|setting| setting.span.contains(reference.expr.span))
    });
    references
}

/// The entries of a block's `depends_on`.
pub fn listed<'a>(module: &'a Module, block: &'a Declaration) -> Vec<Reference<'a>> {
    block
        .argument("depends_on")
        .map(|list| Reference::dependencies(module, list.value()))
        .unwrap_or_default()
}

/// What everything inside a called module comes after.
pub fn before_call<'a>(module: &'a Module, call: &'a Declaration) -> Vec<Reference<'a>> {
    let repetition = ["count", "for_each"].into_iter().filter_map(|name| call.argument(name));
    repetition
        .flat_map(|argument| Reference::all_in(module, argument.value()))
        .chain(listed(module, call))
        .collect()
}

/// Gates the data sources of `check` blocks, which nothing outside their block can use.
pub fn gate_checks(changes: &mut ChangeSet, module: &Module) {
    for check in module.declarations_of("check") {
        for data in check.block().body.blocks_of("data") {
            let list = data.body.attribute("depends_on");
            if !list.is_some_and(|list| check.file.slice(list.span).contains(GATE)) {
                add_dependencies(changes, &check.file, data, &[GATE]);
            }
        }
    }
}

pub fn add_dependencies(
    changes: &mut ChangeSet,
    file: &Arc<SourceFile>,
    block: &Block,
    entries: &[&str],
) {
    match block.body.attribute("depends_on").map(|list| &list.value) {
        Some(list) if matches!(list.unwrapped().kind, ExprKind::Tuple(_)) => {
            entries.iter().for_each(|entry| changes.append_item(file, list, entry));
        }
        _ => changes.add_argument(
            file,
            block,
            "depends_on",
            &format!("[{}]", entries.join(", ")),
            None,
        ),
    }
}

/// Removes an argument, and leaves the comments inside it in its place.
pub fn remove_but_comments(changes: &mut ChangeSet, Argument { file, attribute }: Argument<'_>) {
    let code = file.slice(attribute.span);
    let kept: Vec<&str> = comments(code).iter().map(|span| code[span.range()].trim_end()).collect();
    if kept.is_empty() {
        changes.remove_item(file, attribute.span);
    } else {
        changes.replace(file, attribute.span, kept.join("\n"));
    }
}
