//! Whether the lists that tffix sees are all that the module is deployed with.
//!
//! `moved` blocks name keys, so a deployment with another list gets none, or wrong ones.

use super::counted::Family;
use super::keys;
use crate::codemod::Risk;
use crate::codemod::uses::uses;
use crate::eval::{Inputs, Plan, Referent, Scope, World};
use crate::workspace::{Declaration, Module, SourceAddress};

/// Folders whose roots only show or test a module.
const SHOWCASES: [&str; 7] =
    ["example", "examples", "test", "tests", "fixtures", "wrappers", "samples"];

const FOR_OTHERS: &str = "The module looks like a library, and callers that tffix cannot see would get other addresses with no `moved` blocks.";

/// A module with examples or tests outside it is deployed by others too.
pub fn check_not_showcase(family: &Family<'_>) -> Result<(), String> {
    let (module, root) = (&family.list.module().dir, &family.list.scope.plan.root.dir);
    let shared = root.iter().zip(module).take_while(|(left, right)| left == right).count();
    let is_shown =
        root.iter().skip(shared).any(|folder| SHOWCASES.iter().any(|name| folder == *name));
    if is_shown { Err(FOR_OTHERS.to_owned()) } else { Ok(()) }
}

/// For a family whose keys are known in the plan that found it.
pub fn check(family: &Family<'_>) -> Result<Option<Risk>, String> {
    let scope = family.list.scope;
    let (plan, top) = (scope.plan, scope.plan.top().module());
    let open = Plan::new(&plan.tree, &plan.root, World::with_inputs(Inputs::Overridable));
    let rests_on_default = keys::choose(family, &open).is_err();
    let is_deployed = top.is_deployed_directly()
        || !plan.root.value_files.is_empty()
        || plan.root.terragrunt.is_some()
        || plan.root.dir.join("terraform.tfstate").exists();
    if !is_deployed && looks_published(top) && rests_on_default {
        return Err(FOR_OTHERS.to_owned());
    }
    let is_empty = || {
        keys::instances(family, plan)
            .into_iter()
            .all(|it| keys::has_instances(family, it) == Ok(false))
    };
    let reason = if is_called_by_address(scope) {
        "The module is also called by a remote address, and such a caller changes only when its version does, after the `moved` blocks."
    } else if rests_on_default && has_workspaces(top) {
        "The keys come from the default of an input, which a workspace may set otherwise; the `moved` blocks would then be wrong."
    } else if rests_on_default && is_empty() {
        "With the defaults of its inputs the block has no instances, so one that is deployed with other values gets no `moved` blocks."
    } else {
        return Ok(None);
    };
    Ok(Some(Risk {
        reason: reason.to_owned(),
        settled_by: rests_on_default.then(|| "--var-file FILE".to_owned()),
    }))
}

/// Of a module that nothing here calls, and that has no backend, provider, values or state.
fn looks_published(module: &Module) -> bool {
    let mut folders = module.dir.iter().rev().map(|folder| folder.to_string_lossy());
    folders.next().is_some_and(|own| own.starts_with("terraform-"))
        || folders.take(2).any(|folder| folder == "modules")
        || module.declarations_of("variable").any(|it| it.argument("default").is_none())
}

fn is_called_by_address(scope: Scope<'_>) -> bool {
    let mut callers = std::iter::successors(scope.caller(), |caller| caller.scope.caller());
    callers.any(|caller| caller.call.source().and_then(SourceAddress::parse).is_some())
}

fn has_workspaces(root: &Module) -> bool {
    let mut settings = root.declarations_of("terraform").flat_map(Declaration::nested_blocks);
    settings.any(|(_, block)| block.kind == "cloud" || block.labels.iter().eq(["remote"]))
        || root.dir.join("terraform.tfstate.d").is_dir()
        || !uses(root, |it| matches!(it, Referent::Builtin("terraform" | "tofu", "workspace")))
            .is_empty()
}
