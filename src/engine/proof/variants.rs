//! One set of `moved` blocks serves a root whichever of its `.tfvars` files it is planned with.

use rustc_hash::FxHashMap;

use super::Trial;
use super::comparison::{Comparison, compare};
use super::reach::Reach;
use crate::codemod::{OldKeys, Rename};
use crate::eval::{Stage, World};

/// Adds to `all` the moves of static keys that the root's other value files call for.
pub fn add_moves(
    trial: &Trial<'_>,
    renames: &[&Rename],
    reach: &Reach<'_>,
    all: &mut Comparison,
) -> Result<(), String> {
    let mut rekeys = trial.drafts.iter().flat_map(|draft| &draft.proposal.rekeys);
    if !trial.subject.is_real() || !rekeys.any(|rekey| rekey.old_keys == OldKeys::Static) {
        return Ok(());
    }
    let root = &trial.subject.root;
    let ends = || all.moves.iter().map(|moved| (moved.from.clone(), moved.to.clone()));
    let mut other_ends: FxHashMap<String, String> =
        ends().chain(ends().map(|(from, to)| (to, from))).collect();
    for (path, variant) in root.variants(trial.before.module(root.module)) {
        let name = path.strip_prefix(&root.dir).unwrap_or(&path).display();
        let variant =
            variant.map_err(|_| format!("`{name}`, which may set other keys, cannot be read"))?;
        let world = World::at(Stage::Rehearsed { reversed: false });
        let found = compare(trial, &variant, world, renames, reach)
            .map_err(|why| format!("with `{name}`, {why}"))?;
        all.unverified.extend(found.unverified);
        for moved in found.moves.into_iter().filter(|moved| !moved.block.1.starts_with("data.")) {
            let target = other_ends.insert(moved.from.clone(), moved.to.clone());
            let source = other_ends.insert(moved.to.clone(), moved.from.clone());
            match (target, source) {
                (None, None) => all.moves.push(moved),
                (Some(target), _) if target == moved.to => {}
                _ => {
                    return Err(format!(
                        "with `{name}` the indexes of `{}` stand for other keys, and one set of `moved` blocks cannot serve both",
                        moved.block.1
                    ));
                }
            }
        }
    }
    Ok(())
}
