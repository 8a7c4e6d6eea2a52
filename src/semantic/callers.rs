//! Who calls a module.

use std::collections::BTreeSet;

use crate::eval::Scope;
use crate::workspace::{Declaration, Module, ModuleId, Tree};

/// The calls that lead to `module` at any depth, each with the module that it is written in.
pub fn calls_reaching(tree: &Tree, module: ModuleId) -> Vec<(&Module, &Declaration)> {
    let above: BTreeSet<ModuleId> = tree.modules_above([module]);
    let nearest_first = [module].into_iter().chain(above.into_iter().filter(|it| *it != module));
    nearest_first.flat_map(|called| tree.callers(called)).collect()
}

/// The calls that lead to `scope`, the nearest first, each with the scope that it is written in.
pub fn calls_above(scope: Scope<'_>) -> impl Iterator<Item = (Scope<'_>, &Declaration)> {
    let callers = std::iter::successors(scope.caller(), |caller| caller.scope.caller());
    callers.map(|caller| (caller.scope, caller.call))
}
