//! Why calls that look alike cannot become one. Each reason is a sentence.

use std::collections::BTreeSet;

use super::likeness::{SETTINGS, code};
use super::reach::Reach;
use crate::codemod::code::same_code;
use crate::codemod::refactor::why_pinned;
use crate::eval::{Referent, Scope, references_of};
use crate::rewrite::Risk;
use crate::syntax::ExprKind;
use crate::workspace::{Declaration, Module, Target};

/// A longer default is not worth repeating at the call.
const MOST_DEFAULT_LINES: usize = 3;

/// What keeps `call` from being merged with any other.
pub fn alone(scope: Scope<'_>, call: &Declaration, reach: &Reach) -> Option<String> {
    let address = call.address();
    if let Some(meta) = ["count", "for_each"].into_iter().find(|it| call.argument(it).is_some()) {
        Some(format!("`{address}` already has a `{meta}`."))
    } else if let Some((_, nested)) = call.nested_blocks().first() {
        Some(format!(
            "`{address}` has a `{}` block, which would apply to every instance.",
            nested.kind
        ))
    } else if reach.leads(call, call) {
        Some(format!(
            "An argument of `{address}` comes from one of its own outputs, which in a `for_each` is a cycle."
        ))
    } else {
        why_pinned(&scope.plan.tree, scope.module(), call)
    }
}

pub fn between<'p>(
    scope: Scope<'p>,
    left: &'p Declaration,
    right: &'p Declaration,
) -> Option<String> {
    let differs = |name: &str| match (left.argument(name), right.argument(name)) {
        (Some(left), Some(right)) => !same_code(code(left), code(right)),
        (left, right) => left.is_some() != right.is_some(),
    };
    let source = |call: &'p Declaration| call.source().map(|it| it.trim_end_matches('/'));
    if source(left) != source(right) || differs("version") {
        return Some("They call different versions of the module.".to_owned());
    }
    if let Some(setting) = ["providers", "depends_on"].into_iter().find(|name| differs(name)) {
        return Some(format!(
            "Their `{setting}` differ, and all instances of a call have the same."
        ));
    }
    let arguments = left.arguments().into_iter().chain(right.arguments());
    arguments.filter(|it| !SETTINGS.contains(&it.name()) && differs(it.name())).find_map(|input| {
        let name = input.name();
        let is_optional = left.argument(name).is_none() || right.argument(name).is_none();
        let absent = is_optional.then(|| stand_in(scope, left, name).err()).flatten();
        absent.or_else(|| {
            is_ephemeral(scope, left, name)
                .then(|| format!("`{name}` is ephemeral, which a `for_each` may not be."))
        })
    })
}

/// The code to pass for the input `name` that means the same as leaving it out.
pub fn stand_in<'p>(
    scope: Scope<'p>,
    call: &'p Declaration,
    name: &str,
) -> Result<&'p str, String> {
    let only_some = |why: &str| format!("Only some of them set `{name}`, {why}.");
    let variable = variable(scope, call, name)
        .ok_or_else(|| only_some("and tffix cannot see its default in the module"))?;
    let default = variable.argument("default").ok_or_else(|| only_some("which is required"))?;
    if is_set_to(variable, "nullable", false) || matches!(default.value().kind, ExprKind::Null) {
        return Ok("null");
    }
    let text = code(default);
    let is_plain = !text.contains("<<") && default.file.dialect == crate::syntax::Dialect::Native;
    if is_plain && text.lines().count() <= MOST_DEFAULT_LINES {
        Ok(text)
    } else {
        Err(only_some(
            "whose default is too long to repeat; `nullable = false` would let null stand for it",
        ))
    }
}

fn variable<'p>(scope: Scope<'p>, call: &'p Declaration, name: &str) -> Option<&'p Declaration> {
    let Target::Module(called) = scope.target(call) else { return None };
    scope.plan.tree.module(called).declaration("variable", &[name])
}

/// Only an ephemeral input takes an ephemeral value. Where the module is unseen, the call tells.
fn is_ephemeral<'p>(scope: Scope<'p>, call: &'p Declaration, name: &str) -> bool {
    if let Some(variable) = variable(scope, call, name) {
        return is_set_to(variable, "ephemeral", true);
    }
    let module = scope.module();
    references_of(module, call).iter().any(|reference| match reference.referent {
        Referent::Block(block) => block.kind() == "ephemeral",
        Referent::Variable(name) => module
            .declaration("variable", &[name])
            .is_some_and(|it| is_set_to(it, "ephemeral", true)),
        _ => false,
    })
}

fn is_set_to(variable: &Declaration, setting: &str, wanted: bool) -> bool {
    variable
        .argument(setting)
        .is_some_and(|it| matches!(it.value().kind, ExprKind::Bool(set) if set == wanted))
}

/// Terraform refuses `for_each` on a module that configures a provider, at any depth.
pub fn check_providers<'p>(
    scope: Scope<'p>,
    call: &'p Declaration,
) -> Result<Option<Risk>, String> {
    let (tree, root) = (&scope.plan.tree, &scope.plan.deployment.root);
    let mut path = scope.call_path();
    path.push(call.name());
    let (mut waiting, mut seen, mut risk) =
        (vec![(scope.module().id, path)], BTreeSet::new(), None);
    while let Some((caller, path)) = waiting.pop() {
        match tree.target(root, caller, &path) {
            Target::Module(id) if seen.insert(id) => {
                let module = tree.module(id);
                if let Some(provider) = configured_provider(module) {
                    return Err(format!(
                        "The module configures the provider `{provider}`, so Terraform refuses a `for_each` on it."
                    ));
                }
                let calls = module.declarations_of("module");
                waiting.extend(calls.map(|inner| (id, [&path[..], &[inner.name()]].concat())));
            }
            Target::Module(_) => {}
            Target::Remote | Target::Unreadable => {
                let reason = "Terraform refuses a `for_each` on a module that configures a provider, and tffix cannot see all of this one until `terraform get` has run.";
                risk = Some(Risk::new(reason));
            }
        }
    }
    Ok(risk)
}

fn configured_provider(module: &Module) -> Option<&str> {
    let is_configured = |provider: &&Declaration| {
        !provider.nested_blocks().is_empty()
            || provider.arguments().iter().any(|it| it.name() != "alias")
    };
    module.declarations_of("provider").find(is_configured).map(Declaration::name)
}
