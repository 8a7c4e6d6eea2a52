//! A data source that is deferred by what it refers to or depends on itself.

use super::gates::{awaited_by, before_call, is_gate, remove_but_comments, unquoted};
use crate::edit::LocalPlace;
use crate::eval::{ORDERING_INPUT, Reference, Referent, Source, is_single, step_name};
use crate::rewrite::{Code, Decline, Effects, FixBuilder, Proposal, Risk, names};
use crate::semantic::{
    ModuleGraph, Role, Usage, depends_on_entries, doubt_about_early_read, usages_in,
};
use crate::syntax::{ExprKind, Location};
use crate::workspace::{BlockId, Declaration, Module};

/// Whether the reference `at` would defer `source` under no module call's `depends_on`.
pub fn is_own(source: &Source<'_>, at: &Location) -> bool {
    let (module, data) = (source.scope.module(), source.block);
    let direct = resources_named(module, data).into_iter().map(|usage| usage.reference);
    depends_on_entries(module, data).into_iter().chain(direct).any(|it| it.expr.span == at.span)
}

/// The references to resources in a data source's arguments.
fn resources_named<'a>(module: &'a Module, data: &'a Declaration) -> Vec<Usage<'a>> {
    let is_resource = |referent: &Referent<'_>| matches!(referent, Referent::Block(it) if it.kind() == "resource");
    let usages = usages_in(module, data, is_resource).into_iter();
    usages.filter(|usage| usage.role() != Role::DependsOn).collect()
}

pub fn propose(source: &Source<'_>) -> Result<Proposal, Decline> {
    let (module, data) = (source.scope.module(), source.block);
    let (entries, direct) = (depends_on_entries(module, data), resources_named(module, data));
    let (address, mut fix) = (data.address(), FixBuilder::default());
    // Behind `module_depends_on` alone, it waits only as everything in the module does.
    let is_only_gated = direct.is_empty() && entries.iter().all(|entry| is_gate(&entry.referent));
    match doubt_about_early_read(source.scope.plan, source)? {
        None => {}
        Some(doubt) if is_only_gated => fix.risk(Risk::new(doubt)),
        Some(_) => {
            let how = if entries.is_empty() {
                "refers to a resource directly"
            } else {
                "has a `depends_on` of its own"
            };
            return Err(format!(
                "`{address}` {how}, and may look up something that is yet to be created. If it does not, \
                 list the dependency on the blocks that use it, and pass any value that it needs through a local."
            ).into());
        }
    }
    move_to_users(&mut fix, source, &entries)?;
    direct.iter().try_for_each(|usage| pass_through_local(&mut fix, source, usage))?;
    fix.finish(
        format!("read `{address}` while planning, and let what uses it wait instead"),
        Effects { early_reads: vec![BlockId::of(module, data)], ..Effects::default() },
    )
}

/// Moves the `depends_on` of `source` to the blocks that waited through it.
fn move_to_users<'p>(
    fix: &mut FixBuilder,
    source: &Source<'p>,
    entries: &[Reference<'p>],
) -> Result<(), String> {
    let (module, data) = (source.scope.module(), source.block);
    let Some(list) = data.argument("depends_on") else { return Ok(()) };
    let graph = ModuleGraph::at(source.scope);
    let from_data = graph.with_locals([data]);
    let is_user = |block: &&'p Declaration| {
        matches!(block.kind(), "resource" | "data" | "ephemeral" | "module" | "output")
            && from_data.include_any(&awaited_by(module, block))
    };
    let users: Vec<_> = module.declarations().iter().filter(is_user).collect();
    let from_user = graph.with_locals(users.iter().copied().filter(|it| it.kind() == "resource"));
    for user in users {
        let mut own = match user.kind() {
            "module" => before_call(module, user),
            "data" => depends_on_entries(module, user),
            _ => awaited_by(module, user),
        };
        if user.kind() != "data" && from_user.include_any(&own) {
            continue;
        }
        if let Some(passed) = user.argument(ORDERING_INPUT) {
            own.extend(Reference::all_in(module, passed.value()));
        }
        let is_lacking = |entry: &&Reference<'p>| !own.iter().any(|it| covers(it, entry));
        let lacking: Vec<_> = entries.iter().filter(is_lacking).collect();
        if user.kind() == "module" && lacking.iter().any(|entry| !is_gate(&entry.referent)) {
            let (data, user) = (data.address(), user.address());
            return Err(format!(
                "`{data}` is deferred by its own `depends_on`. Moving that to `{user}`, which uses it, would defer the data sources there."
            ));
        }
        let code = |entry: &&Reference<'p>| {
            unquoted(entry.expr, &Code::of(&source.scope.node(list).child(entry.expr)))
        };
        fix.add_dependencies(&user.file, user.block(), &Vec::from_iter(lacking.iter().map(code)));
    }
    remove_but_comments(fix, list);
    Ok(())
}

/// Whether `reference` waits for all that `entry` does.
fn covers(reference: &Reference<'_>, entry: &Reference<'_>) -> bool {
    match (reference.referent, entry.referent) {
        (Referent::Block(one), Referent::Block(other)) => {
            one.index == other.index
                && (reference.rest.is_empty()
                    || (one.kind() != "module" && reference.rest[0].attribute().is_some()))
        }
        (Referent::Variable(one), Referent::Variable(other))
        | (Referent::Local(one), Referent::Local(other)) => one == other,
        _ => false,
    }
}

/// A data source waits for a resource that it names itself, but not for one behind a local.
fn pass_through_local<'p>(
    fix: &mut FixBuilder,
    source: &Source<'p>,
    usage: &Usage<'p>,
) -> Result<(), String> {
    let (data, reference) = (source.block, usage.reference);
    let Referent::Block(resource) = reference.referent else { return Ok(()) };
    let mut is_portable = !data.is_overridden() && is_single(resource);
    reference.expr.walk(&mut |expr, _| {
        is_portable &= std::ptr::eq(expr, reference.expr)
            || matches!(expr.kind, ExprKind::Number(_) | ExprKind::String(_));
        true
    });
    if !is_portable {
        return Err(format!(
            "`{}` is deferred only because it refers to `{}` directly. Pass that value through a local.",
            data.address(),
            resource.address()
        ));
    }
    let name = names::identifier(&match reference.rest.iter().rev().find_map(step_name) {
        Some(attribute) => format!("{}_{attribute}", resource.name()),
        None => resource.name().to_owned(),
    });
    let comment =
        format!("Naming the resource in {} itself would defer that read.", data.address());
    let (node, place) =
        (source.scope.node(usage.argument).child(reference.expr), LocalPlace::Above(data));
    let local = fix.ensure_local(node.module(), place, &name, &Code::of(&node), Some(&comment));
    fix.replace(&node, &local);
    Ok(())
}
