//! The `moved` blocks that a state has yet to be taken through.

use std::collections::{BTreeMap, BTreeSet};

use super::{State, StateInstance};
use crate::workspace::{Moves, Root, Tree};

impl State {
    /// This state as a plan of `root` sees it.
    pub fn after_moves(&self, tree: &Tree, root: &Root) -> State {
        let moves = Moves::of(tree, root, &[]);
        let moved = |instance: &StateInstance| StateInstance {
            address: moves.destination(&instance.address),
            attributes: instance.attributes.clone(),
        };
        let (stay, go): (Vec<_>, Vec<_>) = (self.instances.values())
            .map(|instance| (instance, moved(instance)))
            .partition(|(old, new)| old.address == new.address);
        let made = go.iter().flat_map(|(old, _)| moves.follow(&old.address).1);
        let pending_moves = BTreeSet::from_iter(made.cloned());
        let mut instances = BTreeMap::new();
        for (old, mut new) in stay.into_iter().chain(go) {
            // Terraform leaves an object where it is if its destination is taken.
            if instances.contains_key(&new.address.to_string()) {
                new.address = old.address.clone();
            }
            instances.insert(new.address.to_string(), new);
        }
        let (path, secrets) = (self.path.clone(), self.secrets.clone());
        State { path, instances, secrets, pending_moves, ..*self }
    }
}
