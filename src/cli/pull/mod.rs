//! `--pull-state`: asks each root's own program for its workspaces and their states.
//!
//! Nothing else in tffix runs Terraform. A state goes from its output to memory, and to no file.

mod backend_client;
mod backend_only;

use std::collections::BTreeSet;

use anyhow::Result;
use rayon::prelude::*;

use self::backend_client::BackendClient;
use crate::engine::Outcome;
use crate::problem::Problem;
use crate::workspace::{Backend, DeploymentId, Deployments, Root, State, Tree, Workspace};

/// Pulls the states that the unsafe fixes of `outcome` rest on.
pub fn pull_needed(workspace: &mut Workspace, outcome: &Outcome) {
    let fixes = outcome.findings.iter().filter_map(|finding| finding.fix.as_ref());
    let covered = fixes.filter(|fix| !fix.is_safe()).flat_map(|fix| &fix.deployments);
    let needed: BTreeSet<_> = covered.map(|covered| &covered.id.root).collect();
    pull_where(workspace, |_, root| needed.contains(&root.dir));
}

/// A root whose states cannot be had gains a problem, and keeps its fixes held back.
pub fn pull_where(workspace: &mut Workspace, is_needed: impl Fn(&Tree, &Root) -> bool) {
    let mut roots = Vec::new();
    for group in &mut workspace.groups {
        let wanted = group.deployments.iter_mut().filter(|it| is_needed(&group.tree, &it.root));
        roots.extend(wanted.map(|deployments| (&group.tree, deployments)));
    }
    // Without its `-backend-config`, there is no telling which backend to ask.
    roots.retain(|(tree, it)| it.are_listed || Backend::of(tree, &it.root).why_partial().is_none());
    let pull = |(tree, deployments): (&Tree, &mut Deployments)| {
        let states =
            pull_root(tree, deployments).map(|states| deployments.set_pulled(tree, states));
        let problem = |error| {
            Problem::new(&deployments.root.dir, format!("cannot pull the state: {error:#}"))
        };
        states.err().map(problem)
    };
    let problems: Vec<_> = roots.into_par_iter().filter_map(pull).collect();
    workspace.problems.extend(problems);
}

/// The state of each workspace that has anything deployed, in each of the root's backends.
fn pull_root(tree: &Tree, deployments: &Deployments) -> Result<Vec<(DeploymentId, State)>> {
    let (mut states, mut asked) = (Vec::new(), BTreeSet::new());
    for deployment in deployments.all.iter().filter(|it| asked.insert(&it.id.backend_config)) {
        let client = BackendClient::start(tree, deployment)?;
        for workspace in client.workspaces()? {
            let state = client.state(workspace.as_deref())?.filter(|it| !it.instances.is_empty());
            states.extend(
                state.map(|state| (DeploymentId { workspace, ..deployment.id.clone() }, state)),
            );
        }
    }
    Ok(states)
}
