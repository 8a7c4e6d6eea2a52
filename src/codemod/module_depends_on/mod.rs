//! Turns a module call's `depends_on` into an input, so that data sources in it read while planning.
//!
//! `early` decides which of them must, and whether they safely can. `rewrite` then converts
//! each call on the way to them (`argument`) and makes all else in the modules wait (`gates`).

mod argument;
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
use crate::rewrite::{Attempt, Decline, Settings};
use early::Blocker;

pub static CODEMOD: Codemod = Codemod {
    name: "module-depends-on",
    summary: "Pass a module call's `depends_on` as an input, so its data sources read while planning",
    manual: include_str!("../../../codemods/module-depends-on/README.md"),
    opt_in: false,
    repair: Some(repair),
    inspection: Some(Inspection { detect: inspection::detect, propose: inspection::propose }),
};

fn repair(fault: &Fault<'_>, _: Settings) -> Attempt {
    match early::blocker(fault.scope().plan, &fault.origin) {
        None => Err(Decline::NotApplicable),
        Some(Blocker::Own(source)) => Ok(vec![own_dependency::propose(&source)?]),
        Some(Blocker::Condition(source)) => Err(Decline::Because(format!(
            "`{}` has a precondition or a postcondition, so it waits for every resource upstream of it. \
             Move the condition to a block that uses it.",
            source.block.address()
        ))),
        Some(Blocker::Calls(sources)) => Ok(vec![early::for_fault(fault, &sources)?.proposal()?]),
    }
}
