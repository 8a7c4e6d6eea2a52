//! Calls that the evaluator finds no fault with: those of public modules that it cannot follow,
//! and those that plan today.

use std::rc::Rc;

use super::early::{self, EarlyReads, path_of, path_to};
use super::gates::ordering_variable;
use super::public;
use crate::codemod::definition::{Diagnostic, Level};
use crate::eval::{Scope, TraceStep, Wait, one_line};
use crate::rewrite::{Attempt, Decline, Proposal, Risk};
use crate::semantic::{calls_above, depends_on_entries};
use crate::syntax::Location;
use crate::workspace::{Declaration, Target};

enum Found {
    /// A public module fails under this entry of a `depends_on`, its call's or one further up.
    Fails(Location, Rc<Wait>),
    /// The call has `depends_on`, though its module offers the variable.
    BypassesVariable,
    /// The called module offers the variable, and the calling one, which a caller orders, does not.
    HidesVariable,
}

fn find<'p>(scope: Scope<'p>, call: &'p Declaration) -> Option<Found> {
    if call.kind() != "module" {
        return None;
    }
    let versions = public::unfollowed(scope, call);
    let called = || match scope.target(call) {
        Target::Module(called) => Some(scope.plan.tree.module(called)),
        Target::Remote | Target::Unreadable => None,
    };
    if versions.is_some_and(|versions| versions.fails(scope, call)) {
        let calls = std::iter::once((scope, call)).chain(calls_above(scope));
        let waits = calls.filter_map(|(scope, call)| scope.call_waits_for(call));
        if let Some((entry, wait)) = waits.min_by_key(|(_, wait)| wait.doubt.is_some()) {
            return Some(Found::Fails(entry, wait));
        }
    }
    let offers =
        versions.map_or_else(|| called().and_then(ordering_variable).is_some(), |it| it.offers);
    if !offers {
        return None;
    }
    let found = if !depends_on_entries(scope.module(), call).is_empty() {
        Found::BypassesVariable
    } else if scope.lacks_ordering_input() {
        Found::HidesVariable
    } else {
        return None;
    };
    (!fails_inside(scope, call)).then_some(found)
}

/// Whether a `depends_on` makes something under `call` fail today, which is a finding of its own.
fn fails_inside<'p>(scope: Scope<'p>, call: &'p Declaration) -> bool {
    let mut fails = false;
    for child in scope.children(call) {
        child.for_each_scope(&mut |inner| {
            let is_failing = |block| {
                !early::blocked(inner, block).is_empty()
                    || matches!(find_public(inner, block), Some(Found::Fails(..)))
            };
            fails = fails || inner.module().declarations().iter().any(is_failing);
        });
    }
    fails
}

fn find_public<'p>(scope: Scope<'p>, block: &'p Declaration) -> Option<Found> {
    public::unfollowed(scope, block).and_then(|_| find(scope, block))
}

pub fn detect<'p>(scope: Scope<'p>, call: &'p Declaration) -> Option<Diagnostic> {
    let found = find(scope, call)?;
    let address = scope.static_address(call);
    let location =
        call.argument("depends_on").map_or_else(|| call.location(), |list| list.location());
    let latent = |message| Diagnostic::new(Level::Latent, location.clone(), message);
    Some(match found {
        Found::BypassesVariable => latent(format!(
            "`depends_on` can defer the data sources in `{address}`, which offers `module_depends_on`"
        )),
        Found::HidesVariable => {
            latent(format!("callers cannot reach the `module_depends_on` of `{address}`"))
        }
        Found::Fails(entry, wait) => {
            let source =
                call.argument("source").map_or_else(|| call.location(), |source| source.location());
            let deferring = format!(
                "the module call's `depends_on` entry `{}` defers the read",
                one_line(entry.text())
            );
            let trace = [
                (source, "a `count` in this module reads `data.external.env_override`".to_owned()),
                (entry, deferring),
                (wait.location.clone(), wait.describe()),
            ];
            let (level, how) = if wait.doubt.is_some() {
                (Level::Warning, "probably cannot")
            } else {
                (Level::Error, "cannot")
            };
            Diagnostic {
                level,
                location,
                message: format!("a `count` inside `{address}` {how} be determined until apply"),
                trace: trace
                    .into_iter()
                    .map(|(location, message)| TraceStep { location, message })
                    .collect(),
                notes: Vec::new(),
            }
        }
    })
}

pub fn propose<'p>(scope: Scope<'p>, call: &'p Declaration) -> Attempt {
    match find(scope, call) {
        None => Err(Decline::NotApplicable),
        Some(Found::Fails(..)) if public::called_by(call).is_some_and(|it| !it.offers) => {
            Err(Decline::Because(public::lacks_variable(call)))
        }
        Some(Found::Fails(..)) => Ok(vec![early::for_public_call(scope, call)?.proposal()?]),
        Some(Found::HidesVariable) => {
            let reads = early::ahead_of_need(scope.plan, scope.module(), path_of(scope), &[call])?;
            Ok(vec![reads.proposal()?])
        }
        Some(Found::BypassesVariable) => Ok(vec![convert_ahead_of_need(scope, call)?]),
    }
}

fn convert_ahead_of_need<'p>(scope: Scope<'p>, call: &'p Declaration) -> Result<Proposal, Decline> {
    let (plan, path) = (scope.plan, path_to(&path_of(scope), call));
    let mut reads = match scope.target(call) {
        Target::Module(id) => early::ahead_of_need(plan, plan.tree.module(id), path.clone(), &[])?,
        Target::Remote | Target::Unreadable => EarlyReads::new(plan),
    };
    if public::called_by(call).is_some_and(|versions| versions.waits_in_part) {
        let address = call.address();
        reads.risks.push(Risk::new(format!(
            "In `{address}` only the commands wait for `module_depends_on`; its other resources would no longer wait."
        )));
    }
    reads.library = None;
    reads.calls.insert(path);
    reads.proposal()
}
