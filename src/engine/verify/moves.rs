//! Turns a changed key into a `moved` block, or into the reason why none can be written.

use base64::Engine;

use super::comparison::Pair;
use super::coverage::Consequences;
use super::scenario_check::ScenarioCheck;
use crate::engine::candidate::Candidate;
use crate::engine::{Invocation, Move};
use crate::eval::{Instance, Scope};
use crate::rewrite::address_change::MOVED_BLOCKS;
use crate::workspace::{
    Address, Declaration, Deployment, InstanceKey, Module, Root, SourceAddress, State, Tree,
    Version,
};

/// Before this, a `moved` block could not name an object inside a remote module.
const MOVES_INTO_PACKAGES: Version = Version::new(1, 3, 0);

/// Moves the instances of one deployment, for one candidate.
pub struct MoveBuilder<'a> {
    check: &'a ScenarioCheck<'a>,
    candidate: &'a Candidate,
    state: Option<&'a State>,
    invocation: Invocation,
}

impl<'a> MoveBuilder<'a> {
    pub fn new(
        check: &'a ScenarioCheck<'a>,
        deployment: &Deployment,
        candidate: &'a Candidate,
        state: Option<&'a State>,
    ) -> Self {
        Self { check, candidate, state, invocation: Invocation::of(deployment) }
    }

    pub fn add(&self, pair: &Pair, found: &mut Consequences) -> Result<(), String> {
        let (tree, root) = (self.check.edit.after, self.check.scenario.root());
        let along = tree.blocks_along(root, &pair.to);
        if let Some(depth) = first_remote_call(tree, root, &pair.to)
            && along[depth + 1..].iter().any(|(module, _)| self.candidate.edits(module.id, tree))
        {
            found.risk(format!(
                "`{}` gets the new keys only with a new version of its source, and the `moved` blocks must land with that.",
                along[depth].1.address()
            ), None);
        }
        let is_secret = pair.secret || is_secret_key(pair.from.key(), self.state);
        let obstacle = why_no_moved_block(tree, root, (&pair.from, &pair.to), is_secret);
        let (from, to) = (pair.from.clone(), pair.to.clone());
        let entry = Move { invocation: self.invocation.clone(), from, to };
        if let Some(obstacle) = obstacle {
            found.risk(obstacle, None);
            found.secret_moves.push(entry);
        } else if contradicts_existing_move(self.check.edit.before.module(root.module), &entry) {
            let block = pair.to.without_keys();
            return Err(format!("a `moved` block already names an instance of `{block}`"));
        } else {
            found.moves.push(entry);
        }
        Ok(())
    }
}

/// Its depth, among the calls above the last block of `address`.
fn first_remote_call(tree: &Tree, root: &Root, address: &Address) -> Option<usize> {
    let mut calls = tree.blocks_along(root, address).into_iter().take(address.0.len() - 1);
    calls.position(|(_, it)| it.source().and_then(SourceAddress::parse).is_some())
}

/// Why `root` cannot have a `moved` block for this move, and what to do instead. A sentence.
pub fn why_no_moved_block(
    tree: &Tree,
    root: &Root,
    (from, to): (&Address, &Address),
    is_secret: bool,
) -> Option<String> {
    let is_index = matches!(from.key(), InstanceKey::Index(_));
    let obstacle = if is_secret {
        "An old key holds a secret"
    } else if root.version < MOVED_BLOCKS {
        "`moved` blocks need Terraform 1.1"
    } else if root.version < MOVES_INTO_PACKAGES && first_remote_call(tree, root, to).is_some() {
        "A `moved` block that reaches into a remote module needs Terraform 1.3"
    } else if is_index && !tree.callers(root.module).is_empty() {
        "A root is also called as a module, where its `moved` blocks would apply to other keys"
    } else {
        return None;
    };
    let program = root.program().name();
    Some(format!(
        "{obstacle}, so instances must be moved with `{program} state mv` before the next apply."
    ))
}

/// Terraform rejects two sources for one target, two targets for one source, and a cycle.
fn contradicts_existing_move(root: &Module, new: &Move) -> bool {
    let mut existing = root.declarations_of("moved").filter_map(Declaration::moved_ends);
    existing.any(|(from, to)| from == new.from || from == new.to || to == new.to)
}

/// Whether its key, or that of a call above it, was computed from a sensitive value.
pub fn has_secret_key(scope: Scope<'_>, instance: &Instance) -> bool {
    instance.has_secret_key()
        || scope.caller().is_some_and(|it| has_secret_key(it.scope, &it.instance))
}

/// By what it looks like.
pub fn is_secret_key(key: &InstanceKey, state: Option<&State>) -> bool {
    let InstanceKey::Name(key) = key else { return false };
    let holds = |secret: &str| {
        key.contains(secret)
            || key.contains(&base64::engine::general_purpose::STANDARD.encode(secret))
    };
    let is_secret_kind = |line: &str| {
        let line: String = line
            .chars()
            .filter(|character| !matches!(character, '"' | '\'' | ' ' | '\t'))
            .collect();
        line.contains("kind:Secret")
    };
    key.contains("PRIVATE KEY-----")
        || key.lines().any(is_secret_kind)
        || state.is_some_and(|state| state.telling_secrets().any(holds))
}
