//! Turns a module call's `depends_on` into an input, so that data sources in it read while planning.
//!
//! `early` decides which of them must, and whether they safely can. `rewrite` then converts
//! each call on the way to them (`argument`) and makes all else in the modules wait (`gates`).

mod argument;
mod dropped;
mod early;
mod gates;
mod inspection;
mod own_dependency;
mod public;
mod rewrite;
#[cfg(test)]
mod tests;

use crate::codemod::definition::{Codemod, Inspection};
use crate::eval::Fault;
use crate::rewrite::{Attempt, Decline, Settings, any_proposal};
use early::Blocker;

pub static CODEMOD: Codemod = Codemod {
    name: "module-depends-on",
    summary: "Pass a module call's `depends_on` as an input, so its data sources read while planning",
    manual: include_str!("../../../codemods/module-depends-on/README.md"),
    opt_in: false,
    repair: Some(repair),
    fallback: None,
    inspection: Some(Inspection { detect: inspection::detect, propose: inspection::propose }),
    rules: None,
};

fn repair(fault: &Fault<'_>, _: Settings) -> Attempt {
    let plan = fault.scope().plan;
    // In the user's own module, an input can carry all of the ordering.
    let may_drop = plan.tree.is_read_only(fault.scope().module());
    match early::blocker(plan, &fault.origin) {
        None => Err(Decline::NotApplicable),
        Some(Blocker::Own(source)) => {
            let dropped = may_drop.then(|| dropped::from_source(&source));
            any_proposal([own_dependency::propose(&source)].into_iter().chain(dropped))
        }
        Some(Blocker::Condition(source)) => Err(Decline::Because(format!(
            "`{}` has a precondition or a postcondition, so it waits for every resource upstream of it. \
             Move the condition to a block that uses it.",
            source.block.address()
        ))),
        Some(Blocker::Calls(sources)) => {
            let passed = early::for_fault(fault, &sources).map_err(Decline::from);
            let passed = passed.and_then(|reads| reads.proposal());
            let dropped = (may_drop && passed.is_err()).then(|| dropped::from_calls(&sources));
            any_proposal([passed].into_iter().chain(dropped))
        }
    }
}
