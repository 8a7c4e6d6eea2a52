//! Follows the instances of one deployment to the code as it is now.
//!
//! The results of an instance follow it to its successor, which may in turn show what the instances
//! made from those have become. So the search repeats until it finds no new pair.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::arguments::Leaf;
use super::pairing::{Candidate, Pairing};
use super::pass::Pass;
use crate::engine::has_secret_key;
use crate::eval::{Plan, covers};
use crate::refactor::instances::{Certainty, Planned};
use crate::refactor::versions::{OldAddresses, Version};
use crate::rewrite::Risk;
use crate::workspace::{Address, MovedBlock, Moves};

const MOST_PASSES: usize = 60;

/// An instance as it was.
pub struct Old {
    pub address: Address,
    pub certainty: Certainty,
    /// It is a call whose own instances are known too.
    pub has_contents: bool,
    pub is_secret: bool,
}

/// What the code is compared with. Old instances are known by their places in [`Past::instances`].
pub trait Past {
    const IS_STATE: bool;

    /// Each call comes before what is in it.
    fn instances(&self) -> &[Old];

    fn plan(&self, after: &Version, old_addresses: OldAddresses) -> Plan;

    /// The kind and the arguments of each of `pass.gone` and `pass.came`, in which what one of
    /// them gives counts as much as what any other would.
    fn describe(&self, pass: &Pass<'_>) -> [Vec<(String, BTreeSet<Leaf>)>; 2];

    /// For each place where an instance that stayed reads another than it did: the old and the new.
    fn read_alike(&self, pass: &Pass<'_>) -> Vec<(usize, Address)>;

    /// Why `new` may not be the same object, as a clause about it.
    fn difference(&self, old: usize, new: &Planned<'_>) -> Option<(String, Option<&'static str>)>;
}

/// A move from the root's point of view.
pub struct Pair {
    pub from: Address,
    pub to: Address,
    /// An instance that it takes, at its first address.
    pub start: Address,
    pub is_secret: bool,
    /// Its blocks have no instance here.
    pub is_switched_off: bool,
    pub doubt: Option<Risk>,
}

/// An instance that went, and has no pair.
pub struct Unpaired {
    pub address: Address,
    pub is_secret: bool,
    pub certainty: Certainty,
    pub rivals: Vec<Address>,
    /// Its block is still there, with keys that tffix cannot tell.
    pub has_unknown_keys: bool,
}

#[derive(Default)]
pub struct Found {
    pub pairs: Vec<Pair>,
    pub unpaired: Vec<Unpaired>,
    /// Each instance that a pair takes: where it starts, and where it must end.
    pub journeys: Vec<(Address, Address)>,
    pub declared: FxHashSet<Address>,
    /// The blocks and calls that tffix could not compare.
    pub unclear: BTreeSet<Address>,
}

pub fn search<P: Past>(past: &P, after: &Version) -> Found {
    let (olds, removed) = (past.instances(), removed_blocks(after));
    let block = |from, to| MovedBlock { dir: after.module().dir.clone(), from, to };
    let (mut learned, mut is_last) = (Vec::<MovedBlock>::new(), false);
    for round in 0.. {
        let mut moves = Moves::of(&after.tree, after.root(), &[]);
        learned.iter().for_each(|it| moves.add(&[], it.clone()));
        let ends = Vec::from_iter(olds.iter().map(|it| moves.destination(&it.address)));
        let moved = olds.iter().zip(&ends).filter(|(old, end)| old.address != **end);
        let plan = past.plan(
            after,
            moved.map(|(old, end)| (end.to_string(), old.address.to_string())).collect(),
        );
        let mut pass = Pass::new(olds, ends, (after, &plan), P::IS_STATE);
        let is_removed = |&old: &usize| {
            removed
                .iter()
                .find(|it| covers(&it.0, &pass.ends[old].0.without_keys().to_string()))
                .map(|it| it.1)
        };
        let removals = Vec::from_iter(pass.gone.iter().map(is_removed));
        let meant = Vec::from_iter(
            pass.gone.iter().zip(&removals).filter(|it| *it.1 == Some(true)).map(|it| *it.0),
        );
        pass.gone =
            pass.gone.iter().zip(removals).filter(|it| it.1.is_none()).map(|it| *it.0).collect();

        let from = |old: usize| moves.follow(&olds[old].address).0;
        let [gone, came] = candidates(past, &pass, from);
        let pairing = Pairing::new(&gone, &came, P::IS_STATE);
        if is_last || learned.is_empty() && (gone.is_empty() || came.is_empty()) {
            let unpaired = pass.gone.iter().enumerate().map(|(at, &old)| {
                (old, if came.is_empty() { Vec::new() } else { pairing.rivals(at) })
            });
            let unpaired = unpaired.chain(meant.into_iter().map(|old| (old, Vec::new())));
            return pass.conclude(past, &moves, &learned, unpaired.collect());
        }
        let read_alike =
            || past.read_alike(&pass).into_iter().map(|(old, new)| (from(old), new)).collect();
        let pairs = pairing.surest(read_alike);
        is_last = pairs.is_empty() || round == MOST_PASSES;
        learned.extend(
            pairs
                .into_iter()
                .map(|(old, new)| block(gone[old].address.clone(), came[new].address.clone())),
        );
        if is_last {
            learned = whole_blocks(learned, olds, &pass.news);
        }
    }
    Found::default()
}

fn candidates<P: Past>(
    past: &P,
    pass: &Pass<'_>,
    from: impl Fn(usize) -> Address,
) -> [Vec<Candidate>; 2] {
    if pass.gone.is_empty() || pass.came.is_empty() {
        return Default::default();
    }
    let candidate = |(address, (kind, arguments))| Candidate { address, kind, arguments };
    let [gone, came] = past.describe(pass);
    [
        pass.gone.iter().map(|&old| from(old)).zip(gone).map(candidate).collect(),
        pass.came
            .iter()
            .map(|&new| pass.news[new].address.clone())
            .zip(came)
            .map(candidate)
            .collect(),
    ]
}

/// The `from` of each `removed` block, and whether that destroys.
fn removed_blocks(version: &Version) -> Vec<(String, bool)> {
    let mut found = Vec::new();
    version.tree.for_each_call_path(version.root(), &mut |path, module| {
        for removed in module.declarations_of("removed") {
            let prefix = String::from_iter(path.iter().flat_map(|name| ["module.", name, "."]));
            let mut settings = removed.nested_blocks().into_iter().filter_map(|(file, it)| {
                Some(file.slice(it.body.attribute("destroy")?.value.span))
            });
            let from = removed.argument("from").and_then(|it| Address::from_expr(it.value()));
            found.extend(
                from.map(|from| (format!("{prefix}{from}"), settings.next() != Some("false"))),
            );
        }
    });
    found
}

/// One move in place of those that take all of a block to a new one, each instance under its own key.
fn whole_blocks(learned: Vec<MovedBlock>, olds: &[Old], news: &[Planned<'_>]) -> Vec<MovedBlock> {
    let declared = FxHashSet::from_iter(news.iter().map(|it| it.address.without_last_key()));
    let was_declared = FxHashSet::from_iter(olds.iter().map(|it| it.address.without_last_key()));
    let (mut targets, mut sources) =
        (BTreeMap::<_, BTreeSet<_>>::new(), BTreeMap::<_, BTreeSet<_>>::new());
    for MovedBlock { from, to, .. } in &learned {
        targets
            .entry(from.without_last_key())
            .or_default()
            .insert((from.key() == to.key()).then(|| to.without_last_key()));
        sources.entry(to.without_last_key()).or_default().insert(from.without_last_key());
    }
    let mut seen = BTreeSet::new();
    let widened = learned.into_iter().map(|it| {
        let (from, to) = (it.from.without_last_key(), it.to.without_last_key());
        let is_whole = targets[&from].iter().eq([&Some(to.clone())]) && sources[&to].len() == 1;
        if is_whole && !declared.contains(&from) && !was_declared.contains(&to) {
            MovedBlock { from, to, ..it }
        } else {
            it
        }
    });
    widened.filter(|it| seen.insert(it.clone())).collect()
}

impl Pass<'_> {
    fn conclude<P: Past>(
        &self,
        past: &P,
        moves: &Moves<'_>,
        learned: &[MovedBlock],
        unpaired: Vec<(usize, Vec<&Address>)>,
    ) -> Found {
        let (olds, mut found) = (past.instances(), Found::default());
        let places = BTreeMap::from_iter(learned.iter().zip(0..));
        let mut pairs: Vec<Option<Pair>> = learned.iter().map(|_| None).collect();
        for (place, (old, (end, new))) in
            olds.iter().zip(&self.ends).enumerate().filter(|(_, it)| it.0.address != it.1.0)
        {
            let Some(new) = new.map(|it| &self.news[it]).filter(|it| it.address.is_managed())
            else {
                continue;
            };
            let made = Vec::from_iter(
                moves.follow(&old.address).1.into_iter().filter_map(|it| places.get(it).copied()),
            );
            found.journeys.extend((!made.is_empty()).then(|| (old.address.clone(), end.clone())));
            for &at in &made {
                let MovedBlock { from, to, .. } = learned[at].clone();
                let (start, is_switched_off) =
                    (old.address.clone(), old.certainty == Certainty::SwitchedOff);
                let pair = pairs[at].get_or_insert(Pair {
                    from,
                    to,
                    start,
                    is_secret: false,
                    is_switched_off,
                    doubt: None,
                });
                if pair.start == old.address {
                    pair.is_secret = old.is_secret || has_secret_key(new.scope, &new.instance);
                }
                if made.last() == Some(&at)
                    && pair.doubt.is_none()
                    && !(old.has_contents && new.has_contents())
                {
                    pair.doubt = past.difference(place, new).map(|(why, flag)| Risk {
                        reason: format!(
                            "`{}` seems to have become `{}`, but {why}.",
                            old.address.without_keys(),
                            end.without_keys()
                        ),
                        resolved_by_flag: flag.map(str::to_owned),
                    });
                }
            }
        }
        found.pairs = pairs.into_iter().flatten().collect();
        let blocks = FxHashMap::from_iter(
            self.news.iter().map(|it| (it.address.without_last_key(), it.certainty)),
        );
        for (old, rivals) in unpaired
            .into_iter()
            .filter(|(old, _)| !olds[*old].has_contents && olds[*old].address.is_managed())
        {
            let (Old { certainty, is_secret, .. }, address) =
                (&olds[old], moves.follow(&olds[old].address).0);
            let has_unknown_keys = blocks
                .get(&address.without_last_key())
                .is_some_and(|now| *certainty != Certainty::Exact || *now == Certainty::Synthetic);
            let rivals = rivals.into_iter().cloned().collect();
            found.unpaired.push(Unpaired {
                address,
                is_secret: *is_secret,
                certainty: *certainty,
                rivals,
                has_unknown_keys,
            });
        }
        let unseen = self
            .came
            .iter()
            .map(|&it| &self.news[it])
            .filter(|it| it.block.kind() == "module" && it.is_on() && !it.has_contents());
        let unseen = unseen.map(|it| &it.address).filter(|_| !found.unpaired.is_empty());
        let unclear = self.unclear.iter().map(|&old| &self.ends[old].0).chain(unseen);
        found.unclear = unclear.filter(|it| it.is_managed()).map(Address::without_keys).collect();
        found.declared =
            self.news.iter().filter(|it| it.is_on()).map(|it| it.address.clone()).collect();
        found
    }
}
