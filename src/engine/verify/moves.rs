//! Turns a changed key into a `moved` block, or into the reason why none can be written.

use base64::Engine;

use super::comparison::Pair;
use super::coverage::Consequences;
use super::scenario_check::ScenarioCheck;
use crate::engine::candidate::Candidate;
use crate::engine::{Invocation, Move};
use crate::workspace::{Address, Deployment, InstanceKey, Module, SourceAddress, State, Version};

const MOVED_BLOCKS: Version = Version::new(1, 1, 0);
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
        let calls = &along[..along.len().min(pair.to.0.len() - 1)];
        let remote =
            calls.iter().position(|(_, it)| it.source().and_then(SourceAddress::parse).is_some());
        if let Some(depth) = remote
            && along[depth + 1..].iter().any(|(module, _)| self.candidate.edits(module.id, tree))
        {
            found.risk(format!(
                "`{}` gets the new keys only with a new version of its source, and the `moved` blocks must land with that.",
                along[depth].1.address()
            ), None);
        }
        let module = tree.module(root.module);
        let is_index = matches!(pair.from.key(), InstanceKey::Index(_));
        let obstacle = if is_secret(pair, self.state) {
            Some("An old key holds a secret")
        } else if root.version < MOVED_BLOCKS {
            Some("`moved` blocks need Terraform 1.1")
        } else if root.version < MOVES_INTO_PACKAGES && remote.is_some() {
            Some("A `moved` block that reaches into a remote module needs Terraform 1.3")
        } else if is_index && !tree.callers(module.id).is_empty() {
            Some(
                "A root is also called as a module, where its `moved` blocks would apply to other keys",
            )
        } else {
            None
        };
        let (from, to) = (pair.from.clone(), pair.to.clone());
        let entry = Move { invocation: self.invocation.clone(), from, to };
        if let Some(obstacle) = obstacle {
            let program = self.invocation.program.name();
            found.risk(format!("{obstacle}, so instances must be moved with `{program} state mv` before the next apply."), None);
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

/// Terraform rejects two sources for one target, two targets for one source, and a cycle.
fn contradicts_existing_move(root: &Module, new: &Move) -> bool {
    root.declarations_of("moved").any(|moved| {
        let end = |name| Address::from_expr(moved.argument(name)?.value());
        end("from").is_some_and(|from| from == new.from || from == new.to)
            || end("to").is_some_and(|to| to == new.to)
    })
}

/// By where its keys came from, and else by what they look like.
fn is_secret(pair: &Pair, state: Option<&State>) -> bool {
    let InstanceKey::Name(key) = pair.from.key() else { return pair.secret };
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
    pair.secret
        || key.contains("PRIVATE KEY-----")
        || key.lines().any(is_secret_kind)
        || state.is_some_and(|state| state.telling_secrets().any(holds))
}
