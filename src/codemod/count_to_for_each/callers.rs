//! Declines a library: `moved` blocks name keys, so a caller with another list would get none.

use super::counted::Family;
use super::keys;
use crate::eval::{Inputs, Plan, World};

const FOR_OTHERS: &str = "The module looks like a library, and callers that tffix cannot see would get other addresses with no `moved` blocks.";

/// A module with examples outside it is deployed by others too.
pub fn check_not_showcase(family: &Family<'_>) -> Result<(), String> {
    let is_shown = family.list.module().is_shown_by(&family.list.scope.plan.deployment.root);
    if is_shown { Err(FOR_OTHERS.to_owned()) } else { Ok(()) }
}

/// For a family whose keys are known in the plan that found it.
pub fn check_not_published(family: &Family<'_>) -> Result<(), String> {
    let plan = family.list.scope.plan;
    let (deployment, top) = (&plan.deployment, plan.top().module());
    let is_deployed = || deployment.is_known_to_exist(&plan.tree);
    let rests_on_default = || {
        let open = Plan::new(&plan.tree, deployment, World::with_inputs(Inputs::Overridable));
        keys::choose(family, &open).is_err()
    };
    match top.looks_published() && !is_deployed() && rests_on_default() {
        true => Err(FOR_OTHERS.to_owned()),
        false => Ok(()),
    }
}
