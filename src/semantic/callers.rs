//! The calls above a module instance. [`crate::workspace::Tree::calls_reaching`] gives those of a module.

use crate::eval::Scope;
use crate::workspace::Declaration;

/// The calls that lead to `scope`, the nearest first, each with the scope that it is written in.
pub fn calls_above(scope: Scope<'_>) -> impl Iterator<Item = (Scope<'_>, &Declaration)> {
    let callers = std::iter::successors(scope.caller(), |caller| caller.scope.caller());
    callers.map(|caller| (caller.scope, caller.call))
}
