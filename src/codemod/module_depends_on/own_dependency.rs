//! A data source that is deferred by what it refers to or depends on itself.

use super::gates::{
    Waiting, add_dependencies, before_call, is_gate, listed, others_in, remove_but_comments,
};
use super::lookups;
use crate::codemod::code::free_local;
use crate::edit::LocalPlace;
use crate::eval::{ORDERING_INPUT, Reference, Referent, Source, references_of, step_name};
use crate::rewrite::{Proposal, Risk};
use crate::syntax::{ExprKind, Location};
use crate::workspace::{BlockId, Declaration, Module};

/// Whether the reference `at` would defer `source` under no module call's `depends_on`.
pub fn is_own(source: &Source<'_>, at: &Location) -> bool {
    let module = source.scope.module();
    let mut own =
        listed(module, source.block).into_iter().chain(direct_references(module, source.block));
    own.any(|reference| reference.expr.span == at.span)
}

/// The references to resources in a data source's arguments.
fn direct_references<'a>(module: &'a Module, data: &'a Declaration) -> Vec<Reference<'a>> {
    let list = data.argument("depends_on").map(|list| list.value().span);
    let mut references = references_of(module, data);
    references.retain(|reference| {
        matches!(reference.referent, Referent::Block(block) if block.kind() == "resource")
            && !list.is_some_and(|list| list.contains(reference.expr.span))
    });
    references
}

pub fn propose(source: &Source<'_>) -> Result<Proposal, String> {
    let (module, data) = (source.scope.module(), source.block);
    let (entries, direct) = (listed(module, data), direct_references(module, data));
    let address = data.address();
    let mut proposal = Proposal::default();
    // Behind `module_depends_on` alone, it waits only as everything in the module does.
    let is_only_gated = direct.is_empty() && entries.iter().all(|entry| is_gate(&entry.referent));
    match lookups::doubt(source.scope.plan, source)? {
        None => {}
        Some(doubt) if is_only_gated => proposal.risks.push(Risk::new(doubt)),
        Some(_) => {
            let how = if entries.is_empty() {
                "refers to a resource directly"
            } else {
                "has a `depends_on` of its own"
            };
            return Err(format!(
                "`{address}` {how}, and may look up something that is yet to be created. If it does not, \
                 list the dependency on the blocks that use it, and pass any value that it needs through a local."
            ));
        }
    }
    proposal.summary =
        format!("read `{address}` while planning, and let what uses it wait instead");
    proposal.effects.early_reads.push(BlockId::of(module, data));
    move_to_users(&mut proposal, module, data, &entries)?;
    direct
        .iter()
        .try_for_each(|reference| pass_through_local(&mut proposal, module, data, reference))?;
    Ok(proposal)
}

/// Moves the `depends_on` of `data` to the blocks that waited through it.
fn move_to_users<'a>(
    proposal: &mut Proposal,
    module: &'a Module,
    data: &'a Declaration,
    entries: &[Reference<'a>],
) -> Result<(), String> {
    let Some(list) = data.argument("depends_on") else { return Ok(()) };
    let is_data =
        |referent: &Referent<'a>| matches!(referent, Referent::Block(it) if it.index == data.index);
    let from_data = Waiting::new(module, is_data);
    let can_wait = |block: &&Declaration| {
        matches!(block.kind(), "resource" | "data" | "ephemeral" | "module" | "output")
    };
    let users: Vec<_> = module
        .declarations()
        .iter()
        .filter(can_wait)
        .filter(|block| from_data.includes_any(&others_in(module, block)))
        .collect();
    let is_user = |block: &Declaration| users.iter().any(|user| user.index == block.index);
    let from_user = Waiting::new(
        module,
        |referent| matches!(referent, Referent::Block(it) if it.kind() == "resource" && is_user(it)),
    );
    for &user in &users {
        let mut own = if user.kind() == "module" {
            before_call(module, user)
        } else {
            others_in(module, user)
        };
        if user.kind() == "data" {
            own = listed(module, user);
        } else if from_user.includes_any(&own) {
            continue;
        }
        own.extend(
            user.argument(ORDERING_INPUT)
                .into_iter()
                .flat_map(|passed| Reference::all_in(module, passed.value())),
        );
        let code = |entry: &Reference<'a>| {
            entry.expr.as_str().unwrap_or_else(|| list.file.slice(entry.expr.span))
        };
        let lacking =
            entries.iter().filter(|entry| !own.iter().any(|reference| covers(reference, entry)));
        let lacking: Vec<&Reference<'a>> = lacking.collect();
        if user.kind() == "module" && lacking.iter().any(|entry| !is_gate(&entry.referent)) {
            let (data, user) = (data.address(), user.address());
            return Err(format!(
                "`{data}` is deferred by its own `depends_on`. Moving that to `{user}`, which uses it, would defer the data sources there."
            ));
        }
        if !lacking.is_empty() {
            let entries: Vec<&str> = lacking.into_iter().map(code).collect();
            add_dependencies(&mut proposal.changes, &user.file, user.block(), &entries);
        }
    }
    remove_but_comments(&mut proposal.changes, list);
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
fn pass_through_local(
    proposal: &mut Proposal,
    module: &Module,
    data: &Declaration,
    reference: &Reference<'_>,
) -> Result<(), String> {
    let Referent::Block(resource) = reference.referent else { return Ok(()) };
    let mut is_portable = !data.is_overridden();
    reference.expr.walk(&mut |expr, _| {
        is_portable &= std::ptr::eq(expr, reference.expr)
            || matches!(expr.kind, ExprKind::Number(_) | ExprKind::String(_));
        true
    });
    let (code, attribute) = if is_portable
        && resource.argument("count").or(resource.argument("for_each")).is_none()
    {
        (
            data.file.slice(reference.expr.span).to_owned(),
            reference.rest.iter().filter_map(step_name).next_back(),
        )
    } else {
        return Err(format!(
            "`{}` is deferred only because it refers to `{}` directly. Pass that value through a local.",
            data.address(),
            resource.address()
        ));
    };
    let base: Vec<&str> = [Some(resource.name()), attribute.map(|name| name.as_str())]
        .into_iter()
        .flatten()
        .collect();
    let name =
        free_local(module, &base.join("_").replace(|it: char| !it.is_ascii_alphanumeric(), "_"));
    let comment =
        format!("Naming the resource in {} itself would defer that read.", data.address());
    proposal.changes.add_local(module, LocalPlace::Above(data), &name, &code, Some(&comment));
    proposal.changes.replace(&data.file, reference.expr.span, format!("local.{name}"));
    Ok(())
}
