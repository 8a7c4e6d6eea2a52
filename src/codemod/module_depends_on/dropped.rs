//! Drops a `depends_on` that defers what a download needs. The engine says what stops waiting.

use super::gates::remove_but_comments;
use crate::eval::{Inputs, Plan, Referent, Scope, Source, World};
use crate::rewrite::{Decline, Effects, FixBuilder, Proposal, Risk};
use crate::semantic::{calls_above, doubt_about_early_read, references_through_locals};
use crate::workspace::Declaration;

/// From each of the user's calls that defers one of `sources`.
pub fn from_calls(sources: &[Source<'_>]) -> Result<Proposal, Decline> {
    let mut calls = Vec::from_iter(sources.iter().flat_map(|source| calls_above(source.scope)));
    calls.retain(|(scope, call)| {
        !scope.plan.tree.is_read_only(scope.module()) && scope.call_waits_for(call).is_some()
    });
    let mut fix = FixBuilder::default();
    for &(scope, call) in &calls {
        drop_from(&mut fix, scope, call);
        doubts_under(scope, call).into_iter().for_each(|doubt| fix.risk(Risk::new(doubt)));
    }
    finish(fix, calls.first().ok_or(Decline::NotApplicable)?.1)
}

/// From the data source itself.
pub fn from_source(source: &Source<'_>) -> Result<Proposal, Decline> {
    source.block.argument("depends_on").ok_or(Decline::NotApplicable)?;
    let mut fix = FixBuilder::default();
    drop_from(&mut fix, source.scope, source.block);
    finish(fix, source.block)
}

fn finish(fix: FixBuilder, block: &Declaration) -> Result<Proposal, Decline> {
    let effects = Effects { drops_depends_on: true, ..Effects::default() };
    fix.finish(format!("drop the `depends_on` of `{}`", block.address()), effects)
}

fn drop_from<'p>(fix: &mut FixBuilder, scope: Scope<'p>, block: &'p Declaration) {
    let Some(list) = block.argument("depends_on") else { return };
    remove_but_comments(fix, list);
    // The graph shows only what today's callers pass.
    for entry in references_through_locals(scope.module(), list.value()) {
        if let Referent::Variable(name) = entry.referent
            && scope.caller().is_some()
        {
            let address = block.address();
            fix.risk(Risk::new(format!("`{address}` would no longer wait for `var.{name}`.")));
        }
    }
}

/// No data source under `call` is deferred by its `depends_on` any longer, in any later plan either.
fn doubts_under<'p>(scope: Scope<'p>, call: &'p Declaration) -> Vec<String> {
    let plan = scope.plan;
    let world = World::with_inputs(Inputs::Overridable);
    let with_any_inputs = Plan::new(&plan.tree, &plan.deployment.without_inputs(), world);
    let path = [&scope.call_path()[..], &[call.name()]].concat();
    let (mut seen, mut doubts) = (Vec::new(), Vec::new());
    for plan in [plan, &with_any_inputs] {
        let seen_before = seen.len();
        for called in plan.top().instances_at(&path) {
            called.for_each_scope(&mut |scope| {
                for block in scope.module().declarations_of("data") {
                    let address = scope.static_address(block);
                    if seen[..seen_before].contains(&address) {
                        continue;
                    }
                    for instance in scope.expansion(block).instances.clone() {
                        let source = Source { scope, block, instance };
                        doubts.extend(doubt_about_early_read(plan, &source).unwrap_or_else(Some));
                        seen.push(address.clone());
                    }
                }
            });
        }
    }
    doubts
}
