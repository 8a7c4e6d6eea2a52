//! Why calls that look alike cannot become one. Each reason is a sentence.

use std::collections::BTreeSet;

use super::dependencies::CallDependencies;
use super::likeness::{line_count, same_value};
use crate::eval::{Referent, Scope, references_of};
use crate::rewrite::address_change::why_pinned;
use crate::rewrite::{Code, Kind, Risk, make};
use crate::syntax::{Dialect, ExprKind};
use crate::workspace::{Argument, Declaration, Target};

/// A longer default is not worth repeating at the call.
const MOST_DEFAULT_LINES: usize = 3;

/// What keeps `call` from being merged with any other.
pub fn alone(
    scope: Scope<'_>,
    call: &Declaration,
    dependencies: &CallDependencies,
) -> Option<String> {
    let address = call.address();
    if let Some(meta) = ["count", "for_each"].into_iter().find(|it| call.argument(it).is_some()) {
        Some(format!("`{address}` already has a `{meta}`."))
    } else if let Some((_, nested)) = call.nested_blocks().first() {
        Some(format!(
            "`{address}` has a `{}` block, which would apply to every instance.",
            nested.kind
        ))
    } else if dependencies.waits_for(call, call) {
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
        (Some(left), Some(right)) => !same_value(left, right),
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
    left.inputs().chain(right.inputs()).filter(|it| differs(it.name())).find_map(|input| {
        let name = input.name();
        let is_optional = left.argument(name).is_none() || right.argument(name).is_none();
        let absent = is_optional.then(|| default_argument(scope, left, name).err()).flatten();
        absent.or_else(|| {
            is_ephemeral(scope, left, name)
                .then(|| format!("`{name}` is ephemeral, which a `for_each` may not be."))
        })
    })
}

/// The code to pass for the input `name` that means the same as leaving it out.
pub fn default_argument<'p>(
    scope: Scope<'p>,
    call: &'p Declaration,
    name: &str,
) -> Result<Code, String> {
    let only_some = |why: &str| format!("Only some of them set `{name}`, {why}.");
    let variable = variable(scope, call, name)
        .ok_or_else(|| only_some("and tffix cannot see its default in the module"))?;
    let default = variable.argument("default").ok_or_else(|| only_some("which is required"))?;
    let code = Code::of_argument(default);
    if variable.flag("nullable") == Some(false) || *code.kind() == Kind::Null {
        return Ok(make::null());
    }
    let is_plain = default.file.dialect == Dialect::Native && !has_heredoc(default);
    if is_plain && line_count(default) <= MOST_DEFAULT_LINES {
        Ok(code)
    } else {
        Err(only_some(
            "whose default is too long to repeat; `nullable = false` would let null stand for it",
        ))
    }
}

/// No other string in a default can span lines.
fn has_heredoc(default: Argument<'_>) -> bool {
    let mut found = false;
    default.value().walk(&mut |expr, _| {
        found |= matches!(expr.kind, ExprKind::String(_) | ExprKind::Template(_))
            && default.file.slice(expr.span).lines().count() > 1;
        !found
    });
    found
}

fn variable<'p>(scope: Scope<'p>, call: &'p Declaration, name: &str) -> Option<&'p Declaration> {
    let Target::Module(called) = scope.target(call) else { return None };
    scope.plan.tree.module(called).declaration("variable", &[name])
}

/// Only an ephemeral input takes an ephemeral value. Where tffix cannot see the module, the call tells.
fn is_ephemeral<'p>(scope: Scope<'p>, call: &'p Declaration, name: &str) -> bool {
    if let Some(variable) = variable(scope, call, name) {
        return variable.flag("ephemeral") == Some(true);
    }
    let module = scope.module();
    references_of(module, call).iter().any(|reference| match reference.referent {
        Referent::Block(block) => block.kind() == "ephemeral",
        Referent::Variable(name) => module
            .declaration("variable", &[name])
            .is_some_and(|it| it.flag("ephemeral") == Some(true)),
        _ => false,
    })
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
                if let Some(provider) = module.configured_providers().next().map(Declaration::name)
                {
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
