//! Calls by a remote address that the `sources` setting maps to a folder.
//!
//! tffix reads the folder, but Terraform fetches the version that the call names.

use super::impact::Impact;
use super::scenario_check::ScenarioCheck;
use crate::workspace::{Declaration, Module, ModuleId, SourceAddress, Target};

/// Such a call may use nothing that its version lacks. Gives the risks that it does; an error is a clause.
pub fn check_calls(
    check: &ScenarioCheck<'_>,
    impact: &Impact,
    edited: impl Iterator<Item = ModuleId>,
) -> Result<Vec<String>, String> {
    let mut risks = Vec::new();
    let (before, after) = (check.edit.before, check.edit.after);
    for caller in edited.filter(|&module| impact.has_module(module)) {
        for call in after.module(caller).declarations_of("module") {
            let Some(source) = call.source().and_then(SourceAddress::parse) else { continue };
            let target = after.target(check.scenario.root(), caller, &[call.name()]);
            let Target::Module(called) = target else { continue };
            let Some(old_call) = before.module(caller).declaration("module", &[call.name()]) else {
                continue;
            };
            let (was, is) = (before.module(called), after.module(called));
            let Some((name, is_new)) =
                newly_used(old_call, call, was, is).filter(|_| !is.downloaded)
            else {
                continue;
            };
            let is_pinned = source.reference.is_some() || call.argument("version").is_some();
            let call = call.address();
            let reason = match (is_pinned, is_new) {
                (true, true) => {
                    return Err(format!(
                        "`{call}` is pinned to a version that has no `{name}`. Release the module with `--preventive` first"
                    ));
                }
                (true, false) => {
                    format!("`{call}` is pinned to a version that may have no `{name}`.")
                }
                (false, true) => {
                    format!("`{call}` fails until its source is published with `{name}`.")
                }
                (false, false) => continue,
            };
            risks.push(reason);
        }
    }
    Ok(risks)
}

/// An input or an output that the call did not use, and whether the module has only now gained it.
fn newly_used<'a>(
    old_call: &Declaration,
    call: &'a Declaration,
    was: &Module,
    is: &'a Module,
) -> Option<(&'a str, bool)> {
    let inputs = call.arguments().into_iter().map(|argument| argument.name());
    let inputs = inputs.filter(|name| old_call.argument(name).is_none());
    let inputs = inputs.filter(|name| is.declaration("variable", &[name]).is_some());
    let inputs = inputs.map(|name| (name, was.declaration("variable", &[name]).is_none()));
    let outputs = is.declarations_of("output").map(Declaration::name);
    let outputs = outputs.filter(|name| was.declaration("output", &[name]).is_none());
    inputs.chain(outputs.map(|name| (name, true))).max_by_key(|&(_, is_new)| is_new)
}
