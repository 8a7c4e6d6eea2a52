//! Matches the states that the user gives with deployments.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::{DeploymentId, Deployments};
use crate::problem::Problem;
use crate::workspace::{Address, Declaration, Root, State, Tree, Workspace};

pub(super) const ANOTHER_ROOTS: &str =
    "this is another root's state: most of its resources are not in the configuration";

/// Whose state a file is said to be.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum StateOwner {
    /// That of the only root which it fits.
    Unnamed,
    Root(PathBuf),
    Deployment(DeploymentId),
}

impl StateOwner {
    pub fn root(&self) -> Option<&PathBuf> {
        match self {
            Self::Unnamed => None,
            Self::Root(dir) | Self::Deployment(DeploymentId { root: dir, .. }) => Some(dir),
        }
    }
}

impl Workspace {
    /// Says who got it. It takes the place of one that a root's only deployment has.
    pub fn give_state(
        &mut self,
        owner: &StateOwner,
        state: State,
    ) -> Result<DeploymentId, Problem> {
        let problem = |cause: String| Problem::new(&state.path, cause);
        let deployments = self.root_of(owner, &state).map_err(problem)?;
        let is_only_one = deployments.all.len() == 1;
        let mut candidates = deployments.all.iter_mut().filter(|it| match owner {
            StateOwner::Deployment(id) => it.id == *id,
            _ => is_only_one || !it.has_given_state() && !it.is_new,
        });
        match (candidates.next(), candidates.next()) {
            (Some(deployment), None) => {
                deployment.set_state(Arc::new(state));
                Ok(deployment.id.clone())
            }
            _ => Err(problem(
                "its root has several deployments: name it as the `state` of its `[[deployment]]`"
                    .to_owned(),
            )),
        }
    }

    fn root_of(&mut self, owner: &StateOwner, state: &State) -> Result<&mut Deployments, String> {
        let mut roots: Vec<(&Tree, &mut Deployments)> = Vec::new();
        for group in &mut self.groups {
            let named = group.deployments.iter_mut();
            let named = named.filter(|it| owner.root().is_none_or(|dir| *dir == it.root.dir));
            roots.extend(named.map(|it| (&group.tree, it)));
        }
        roots.retain(|(tree, it)| fits(tree, &it.root, &state.after_moves(tree, &it.root)));
        // Where addresses have changed, it fits any root with its types, and its own best.
        let declared = |(tree, it): &(&Tree, &mut Deployments)| {
            let addresses = state.instances.values().map(|instance| &instance.address);
            let addresses = addresses.filter(|_| it.root.has_unmoved_states);
            addresses.filter(|address| tree.may_declare(&it.root, address)).count()
        };
        let most = roots.iter().map(declared).max();
        roots.retain(|it| Some(declared(it)) == most);
        if roots.iter().any(|(tree, it)| tree.is_requested(&it.root.dir)) {
            roots.retain(|(tree, it)| tree.is_requested(&it.root.dir));
        }
        match (roots.pop(), roots.len()) {
            (Some((_, only)), 0) => Ok(only),
            (None, _) => Err(ANOTHER_ROOTS.to_owned()),
            (_, others) => Err(format!(
                "this state fits {} roots; name its own with `--state ROOT=FILE`",
                others + 1
            )),
        }
    }
}

/// A state may hold resources that have since been removed, but not mostly.
pub(super) fn fits(tree: &Tree, root: &Root, state: &State) -> bool {
    let blocks: BTreeSet<Address> =
        state.instances.values().map(|instance| instance.address.without_keys()).collect();
    let mut types = BTreeSet::new();
    if root.has_unmoved_states {
        tree.for_each_call_path(root, &mut |_, module| {
            types.extend(module.declarations().iter().filter_map(Declaration::type_name));
        });
    }
    let may_have_moved = |it: &Address| it.last().type_name().is_some_and(|ty| types.contains(ty));
    let declared =
        blocks.iter().filter(|it| tree.may_declare(root, it) || may_have_moved(it)).count();
    declared * 2 >= blocks.len()
}
