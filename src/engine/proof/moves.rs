//! Turns changed keys into `moved` blocks, or into the reason why they cannot be written.

use base64::Engine;

use super::Trial;
use super::comparison::{BlockId, Comparison, Moved};
use crate::codemod::{OldKeys, Risk};
use crate::edit::{ChangeSet, moved_block};
use crate::engine::Move;
use crate::engine::draft::add_new;
use crate::engine::states::without_keys;
use crate::eval::value::Value;
use crate::eval::{Referent, covers};
use crate::workspace::{InstanceKey, Module, State, Version};

/// What one draft means for deployed instances.
#[derive(Clone, Default)]
pub struct Consequences {
    pub risks: Vec<Risk>,
    pub moves: Vec<Move>,
    /// Those that cannot be written as `moved` blocks.
    pub secret_moves: Vec<Move>,
}

impl Consequences {
    fn risk(&mut self, reason: String, settled_by: Option<&str>) {
        add_new(&mut self.risks, &[Risk { reason, settled_by: settled_by.map(str::to_owned) }]);
    }
}

pub fn consequences(
    trial: &Trial<'_>,
    rehearsed: &Comparison,
    deployed: Option<&(&State, Comparison)>,
) -> Result<Vec<Consequences>, String> {
    let mut all = vec![Consequences::default(); trial.drafts.len()];
    let owner = |(module, address): &BlockId| match (trial.rekeying(*module, address), trial.drafts)
    {
        (Some(found), _) => Ok(found),
        // Keys that follow from those of a block that the draft named.
        (None, [only]) if !only.proposal.rekeys.is_empty() => {
            Ok((0, only.proposal.rekeys[0].old_keys))
        }
        _ => Err(format!("`{address}` would get other keys")),
    };
    let is_managed = |moved: &&Moved| {
        !moved.block.1.starts_with("data.") && !moved.block.1.starts_with("import.")
    };
    for moved in rehearsed.moves.iter().filter(is_managed) {
        let (draft, old_keys) = owner(&moved.block)?;
        match old_keys {
            _ if !trial.subject.is_real() => {}
            OldKeys::Static
                if Value::string(format!("{}{}", moved.from, moved.to)).holds_placeholder() =>
            {
                return Err(format!(
                    "the keys of `{}` depend on an input that has no value",
                    moved.block.1
                ));
            }
            OldKeys::Static => add_move(trial, moved, is_secret(moved, None), &mut all[draft])?,
            _ if deployed.is_none() => all[draft].risks.push(without_state()),
            _ => {}
        }
    }
    for (block, address) in &deployed.map_or(rehearsed, |(_, comparison)| comparison).unverified {
        let Some((draft, old_keys)) = trial.rekeying(block.0, &block.1) else { continue };
        if block.1.starts_with("data.") || !trial.subject.is_real() {
            continue;
        }
        match deployed {
            _ if old_keys == OldKeys::Static => {
                return Err(format!("tffix cannot tell the keys of `{}`", block.1));
            }
            None if trial.drafts[draft].cures.contains(&trial.index) => {
                all[draft].risks.push(without_state())
            }
            Some((state, _))
                if trial.drafts[draft].cures.contains(&trial.index)
                    && under(state, address).next().is_some() =>
            {
                let reason = format!(
                    "The state holds `{}`, but its keys rest on a value that tffix cannot read, so no `moved` blocks are written.",
                    block.1
                );
                all[draft].risk(reason, Some("--var-file FILE"));
            }
            _ => {}
        }
    }
    if let Some((state, comparison)) = deployed {
        for moved in comparison.moves.iter().filter(is_managed) {
            let (draft, old_keys) = owner(&moved.block)?;
            if old_keys != OldKeys::Static && under(state, &moved.deployed_at).next().is_some() {
                add_move(trial, moved, is_secret(moved, Some(state)), &mut all[draft])?;
                all[draft].risks.extend(other_workspaces(trial));
            }
        }
        for (address, (block, instances)) in
            comparison.expected.iter().filter(|(_, (block, _))| !block.1.starts_with("data."))
        {
            let is_expected = |found: &str| {
                instances.contains(found)
                    || instances.iter().any(|instance| covers(instance, found))
            };
            if !under(state, address).all(is_expected) {
                let reason = format!(
                    "The state holds instances of `{}` that the configuration does not make from it, and they get no `moved` block.",
                    block.1
                );
                all[owner(block)?.0].risk(reason, None);
            }
        }
    }
    Ok(all)
}

/// The addresses in state at or inside `address`.
fn under<'a>(state: &'a State, address: &'a str) -> impl Iterator<Item = &'a str> {
    let later = state.instances.range(address.to_owned()..).map(|(found, _)| found.as_str());
    later
        .take_while(move |found| found.starts_with(address))
        .filter(move |found| covers(address, found))
}

fn without_state() -> Risk {
    let reason = "Instance keys change, and the old ones exist only in state: without `moved` blocks, deployed instances are destroyed and created again.";
    Risk { reason: reason.to_owned(), settled_by: Some("--state FILE".to_owned()) }
}

/// One state cannot speak for the other workspaces of a root.
fn other_workspaces(trial: &Trial<'_>) -> Option<Risk> {
    let root = &trial.subject.root;
    let named = crate::codemod::uses::uses(trial.before.module(root.module), |referent| {
        matches!(referent, Referent::Builtin("terraform" | "tofu", "workspace"))
    });
    let reason = "The root has other workspaces, whose instances the `moved` blocks do not cover.";
    (!named.is_empty() || root.dir.join("terraform.tfstate.d").is_dir()).then(|| Risk::new(reason))
}

fn add_move(
    trial: &Trial<'_>,
    moved: &Moved,
    secret: bool,
    consequences: &mut Consequences,
) -> Result<(), String> {
    let root = &trial.subject.root;
    let entry = Move { root: root.dir.clone(), from: moved.from.clone(), to: moved.to.clone() };
    let obstacle = if secret {
        "An old key holds a secret"
    } else if root.version < Version::new(1, 1, 0) {
        "`moved` blocks need Terraform 1.1"
    } else if trial.subject.shares_module {
        "Several units plan this folder, each with its own keys"
    } else if contradicts_existing_move(trial.before.module(root.module), &entry) {
        return Err(format!(
            "a `moved` block already names an instance of `{}`",
            without_keys(&moved.to)
        ));
    } else {
        consequences.moves.push(entry);
        return Ok(());
    };
    consequences.risk(format!("{obstacle}, so instances must be moved with `terraform state mv` before the next apply."), None);
    consequences.secret_moves.push(entry);
    Ok(())
}

/// Terraform rejects two sources for one target, two targets for one source, and a cycle.
fn contradicts_existing_move(root: &Module, new: &Move) -> bool {
    root.declarations_of("moved").any(|moved| {
        let end = |name| moved.argument(name).map(|end| end.file.slice(end.value().span));
        [Some(&*new.from), Some(&*new.to)].contains(&end("from")) || end("to") == Some(&new.to)
    })
}

/// Secrets shorter than this would match by chance.
const SHORTEST_SECRET: usize = 4;

fn is_secret(moved: &Moved, state: Option<&State>) -> bool {
    let InstanceKey::Name(key) = &moved.old_key else { return false };
    let holds = |secret: &String| {
        secret.len() >= SHORTEST_SECRET
            && (key.contains(secret)
                || key.contains(&base64::engine::general_purpose::STANDARD.encode(secret)))
    };
    let is_secret_kind = |line: &str| {
        let line: String = line
            .chars()
            .filter(|character| !matches!(character, '"' | '\'' | ' ' | '\t'))
            .collect();
        line.contains("kind:Secret")
    };
    moved.secret
        || key.contains("PRIVATE KEY-----")
        || key.lines().any(is_secret_kind)
        || state.is_some_and(|state| state.secrets.iter().any(holds))
}

/// Adds `moves` to the file where `root` keeps its `moved` blocks.
pub fn moved_blocks(root: &Module, moves: &[&Move], changes: &mut ChangeSet) {
    let blocks: Vec<_> = moves.iter().map(|entry| moved_block(&entry.from, &entry.to)).collect();
    changes.add_moved_blocks(root, &blocks);
}
