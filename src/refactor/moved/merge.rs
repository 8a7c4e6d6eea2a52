//! One set of `moved` blocks for all the deployments, and what is left without one.

use std::collections::{BTreeMap, BTreeSet};

use super::placement::{Place, Placed, UNKNOWN_KEYS, is_made_up};
use crate::edit::ChangeSet;
use crate::engine::{Consequences, moved_blocks};
use crate::refactor::instances::Certainty;
use crate::refactor::{Destroyed, Outcome, Refactoring, Repository, Undecided};
use crate::rewrite::add_new;
use crate::rewrite::address_change::in_words;
use crate::workspace::{Address, Declaration, Module, MovedBlock, Moves};

const CONFLICT: &str =
    "Another `moved` block, or another deployment, contradicts the one that it needs.";
const AMBIGUOUS: &str =
    "Several instances have the same arguments, and nothing that reads them tells them apart.";

pub fn merge(repository: &Repository<'_>, all: Vec<Placed>) -> Result<Outcome, String> {
    let (mut blocks, mut commands) =
        (BTreeMap::<&MovedBlock, (u8, Consequences)>::new(), Consequences::default());
    for placed in &all {
        for (pair, place) in placed.found.pairs.iter().zip(&placed.places) {
            // A deployment that has the instance knows more than a module by itself.
            let weight =
                u8::from(!pair.is_switched_off) * (1 + u8::from(placed.version.scenario.is_real()));
            match place {
                Place::Block(block, own) => match blocks.entry(block).or_default() {
                    known if known.0 < weight => *known = (weight, own.clone()),
                    (known, consequences) if *known == weight => consequences.append(own.clone()),
                    _ => {}
                },
                Place::Command(own) => commands.append(own.clone()),
                Place::Nowhere(_) => {}
            }
        }
    }
    let mut written = Vec::from_iter(blocks.keys().copied().cloned());
    while let contradicted = contradicted(&all, &written)
        && !contradicted.is_empty()
    {
        written.retain(|it| !contradicted.contains(it));
    }

    let mut outcome = Outcome::default();
    all.iter()
        .filter(|it| it.version.scenario.is_real())
        .for_each(|it| add_leftovers(repository, it, &written, &mut outcome));
    outcome.destroyed = BTreeSet::from_iter(outcome.destroyed).into_iter().collect();
    outcome.undecided = BTreeSet::from_iter(outcome.undecided).into_iter().collect();
    let (accepted, held_back): (Vec<_>, Vec<_>) = written
        .into_iter()
        .partition(|it| repository.unsafe_fixes || blocks[it].1.risks.is_empty());
    let refactoring = |moved: Vec<MovedBlock>, mut consequences: Consequences| {
        moved.iter().for_each(|it| consequences.append(blocks[it].1.clone()));
        let count = moved.len() + consequences.secret_moves.len();
        (count > 0).then(|| write(repository, moved, consequences)).transpose()
    };
    let (own, others) = if repository.unsafe_fixes {
        (commands, Default::default())
    } else {
        (Default::default(), commands)
    };
    (outcome.accepted, outcome.held_back) =
        (refactoring(accepted, own)?, refactoring(held_back, others)?);
    Ok(outcome)
}

/// Those of `blocks` that move a declared instance, or take one elsewhere than it has to go.
fn contradicted(all: &[Placed], blocks: &[MovedBlock]) -> BTreeSet<MovedBlock> {
    let (new, mut found) = (BTreeSet::from_iter(blocks), BTreeSet::new());
    for Placed { version, found: own, .. } in all.iter().filter(|_| !blocks.is_empty()) {
        let moves = Moves::of(&version.tree, version.root(), blocks);
        let journeys = own
            .journeys
            .iter()
            .map(|(start, end)| (start, end))
            .chain(own.declared.iter().map(|it| (it, it)));
        for (start, end) in journeys {
            let (reached, made) = moves.follow(start);
            // One that is only part of the way lacks a block, and has no wrong one.
            let is_wrong = reached != *end
                && (start == end
                    || own.declared.contains(&reached)
                    || made.len() > 1 && reached == *start);
            found.extend(made.into_iter().filter(|it| is_wrong && new.contains(it)).cloned());
        }
        // Terraform rejects a cycle.
        let closes_cycle = |it: &&MovedBlock| {
            it.dir == version.module().dir && moves.follow(&it.to).1.contains(it)
        };
        found.extend(blocks.iter().filter(closes_cycle).cloned());
    }
    let pairs =
        blocks.windows(2).filter(|it| (&it[0].dir, &it[0].from) == (&it[1].dir, &it[1].from));
    found.extend(pairs.flatten().cloned());
    found
}

fn add_leftovers(
    repository: &Repository<'_>,
    placed: &Placed,
    blocks: &[MovedBlock],
    outcome: &mut Outcome,
) {
    let Placed { version, found, places } = placed;
    if found.pairs.is_empty() && found.unpaired.is_empty() && found.unclear.is_empty() {
        return;
    }
    let moves = Moves::of(&version.tree, version.root(), blocks);
    let shown = |address: &Address, hides_keys: bool| {
        if hides_keys || is_made_up(address) { address.without_keys() } else { address.clone() }
            .to_string()
    };
    let instance = |address: &Address, hides_keys| Destroyed {
        root: version.root().dir.clone(),
        address: shown(address, hides_keys),
    };
    let mut undecided = |instance, reason: &str, candidates| {
        outcome.undecided.push(Undecided { instance, reason: reason.to_owned(), candidates })
    };
    for (pair, place) in found.pairs.iter().zip(places) {
        let reason = match place {
            Place::Block(block, _) if blocks.binary_search(block).is_err() => CONFLICT,
            Place::Nowhere(reason) if reason != UNKNOWN_KEYS || !moves.name_block(&pair.from) => {
                reason
            }
            _ => continue,
        };
        undecided(
            instance(&pair.from, pair.is_secret),
            reason,
            vec![shown(&pair.to, pair.is_secret)],
        );
    }
    for it in
        found.unpaired.iter().filter(|it| !found.declared.contains(&moves.destination(&it.address)))
    {
        let instance = instance(&it.address, it.is_secret || it.certainty != Certainty::Exact);
        if it.has_unknown_keys && moves.name_block(&it.address) {
            continue;
        } else if it.has_unknown_keys {
            undecided(instance, UNKNOWN_KEYS, Vec::new());
        } else if !it.rivals.is_empty() {
            undecided(
                instance,
                AMBIGUOUS,
                it.rivals.iter().map(|rival| shown(rival, it.is_secret)).collect(),
            );
        } else {
            outcome.destroyed.push(instance);
        }
    }
    if !found.unclear.is_empty() {
        let (blocks, root) = (
            in_words(found.unclear.iter().map(Address::to_string)),
            repository.folder(&version.root().dir),
        );
        add_new(
            &mut outcome.notes,
            &[format!(
                "In {root}, tffix cannot tell the instances of {blocks}: that takes a download, or a value that it lacks."
            )],
        );
    }
}

fn write(
    repository: &Repository<'_>,
    moved: Vec<MovedBlock>,
    mut consequences: Consequences,
) -> Result<Refactoring, String> {
    let mut changes = ChangeSet::default();
    for own in moved.chunk_by(|left, right| left.dir == right.dir) {
        let (_, module) = repository.module_at(&own[0].dir)?;
        let ends = Vec::from_iter(own.iter().map(|it| (&it.from, start_of_chain(module, &it.to))));
        changes.add_moved_blocks(module, &moved_blocks(ends.iter().map(|(from, to)| (*from, to))));
    }
    let mut deployments = Vec::new();
    add_new(&mut deployments, &consequences.deployments);
    consequences.deployments = deployments;
    let summary = match moved.len() {
        0 => "move instances in the state".to_owned(),
        1 => "add 1 `moved` block".to_owned(),
        count => format!("add {count} `moved` blocks"),
    };
    let changes = changes.apply().map_err(|_| "the edits would overlap")?;
    Ok(Refactoring { summary, changes, moved, consequences })
}

/// Terraform rejects a second move to one address, and follows a chain.
fn start_of_chain(module: &Module, to: &Address) -> Address {
    let existing =
        Vec::from_iter(module.declarations_of("moved").filter_map(Declaration::moved_ends));
    let earlier = |end: &&Address| existing.iter().find(|(_, to)| to == *end).map(|(from, _)| from);
    std::iter::successors(Some(to), earlier).take(existing.len() + 1).last().unwrap_or(to).clone()
}
