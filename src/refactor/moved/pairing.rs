//! Which instance that came is one that went. It never chooses between two that fit as well.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::arguments::Leaf;
use crate::rewrite::names::identifying_attributes;
use crate::workspace::{Address, BlockAddress, InstanceKey};

/// Arguments that people change along with a name, and that replace nothing.
const DESCRIPTIVE: [&str; 5] = ["description", "display_name", "labels", "tags", "tags_all"];

pub struct Candidate {
    pub address: Address,
    /// Only those of one kind are paired.
    pub kind: String,
    pub arguments: BTreeSet<Leaf>,
}

/// Places in `gone` and in `came`.
pub type Pairs = Vec<(usize, usize)>;

/// Those with the same arguments: places in `gone`, and in `came`.
type Class = (Vec<usize>, Vec<usize>);

pub struct Pairing<'a> {
    gone: &'a [Candidate],
    came: &'a [Candidate],
    /// What went has all that a state has, and not only what was configured.
    is_from_state: bool,
    classes: Vec<Class>,
}

impl<'a> Pairing<'a> {
    pub fn new(gone: &'a [Candidate], came: &'a [Candidate], is_from_state: bool) -> Self {
        let (mut alike, mut having) =
            (BTreeMap::<_, Vec<usize>>::new(), FxHashMap::<_, Vec<usize>>::default());
        for (place, it) in came.iter().enumerate() {
            alike.entry((&it.kind, &it.arguments)).or_default().push(place);
        }
        for (place, it) in gone.iter().enumerate() {
            let leaves = it.arguments.iter().map(Some).chain([None]);
            leaves.for_each(|leaf| having.entry((&it.kind, leaf)).or_default().push(place));
        }
        let class = |((kind, arguments), came): ((&String, &BTreeSet<Leaf>), Vec<usize>)| {
            let each =
                arguments.iter().map(Some).chain([None]).map(|leaf| having.get(&(kind, leaf)));
            let fewest = each.min_by_key(|it| it.map_or(0, Vec::len))??;
            let is_same = |old: &BTreeSet<Leaf>| {
                (is_from_state || old.len() == arguments.len()) && arguments.is_subset(old)
            };
            let gone =
                Vec::from_iter(fewest.iter().copied().filter(|&it| is_same(&gone[it].arguments)));
            (!gone.is_empty()).then_some((gone, came))
        };
        Self { gone, came, is_from_state, classes: alike.into_iter().filter_map(class).collect() }
    }

    /// The surest that are left. Calls come first, as they take their contents along. `read_alike`
    /// gives the addresses that something which stayed reads in the same place, before and after.
    pub fn surest(&self, read_alike: impl FnOnce() -> Vec<(Address, Address)>) -> Pairs {
        let by_readers = std::cell::LazyCell::new(|| self.by_readers(&read_alike()));
        let rules: [&dyn Fn() -> Pairs; 5] = [
            &|| self.by_arguments(),
            &|| by_readers.clone(),
            &|| self.by_module(),
            &|| self.by_address(),
            &|| self.by_name(),
        ];
        let is_call =
            |place: usize| matches!(self.gone[place].address.last(), BlockAddress::Module(_));
        let of_kind = |calls: bool| {
            rules.iter().map(move |rule| {
                Vec::from_iter(rule().into_iter().filter(|it| is_call(it.0) == calls))
            })
        };
        let mut pairs = [true, false]
            .into_iter()
            .flat_map(of_kind)
            .find(|it| !it.is_empty())
            .unwrap_or_default();
        let (olds, news): (BTreeSet<_>, BTreeSet<_>) = pairs
            .iter()
            .map(|&(old, new)| (&self.gone[old].address, &self.came[new].address))
            .unzip();
        pairs.retain(|&(old, new)| {
            !self.gone[old].address.calls().any(|it| olds.contains(&it))
                && !self.came[new].address.calls().any(|it| news.contains(&it))
        });
        pairs
    }

    /// For one that went: those that came with its arguments.
    pub fn rivals(&self, place: usize) -> Vec<&'a Address> {
        let classes = self.classes.iter().filter(|(gone, _)| gone.binary_search(&place).is_ok());
        classes.flat_map(|(_, came)| came).map(|&it| &self.came[it].address).collect()
    }

    fn by_arguments(&self) -> Pairs {
        one_to_one(self.classes.iter().flat_map(|(gone, came)| all_pairs(gone, came)))
    }

    /// Among those with the same arguments: the only one in the same instance of the same module.
    fn by_module(&self) -> Pairs {
        let pairs = self.classes.iter().flat_map(|class| self.split_by_module(class));
        one_to_one(pairs.flat_map(|(gone, came)| all_pairs(&gone, &came)))
    }

    fn split_by_module(&self, (gone, came): &Class) -> Vec<Class> {
        let module = |it: &'a Candidate| &it.address.0[..it.address.0.len() - 1];
        let mut parts = BTreeMap::<_, Class>::new();
        gone.iter().for_each(|&old| parts.entry(module(&self.gone[old])).or_default().0.push(old));
        came.iter().for_each(|&new| parts.entry(module(&self.came[new])).or_default().1.push(new));
        parts.into_values().collect()
    }

    fn by_readers(&self, read_alike: &[(Address, Address)]) -> Pairs {
        let places = |all: &'a [Candidate]| {
            FxHashMap::from_iter(all.iter().map(|it| &it.address.0[..]).zip(0..))
        };
        let (gone, came, mut pairs) = (places(self.gone), places(self.came), Vec::new());
        for (old, new) in read_alike {
            // What is read in the same place inside two calls speaks for those too.
            let shared = old
                .0
                .iter()
                .rev()
                .zip(new.0.iter().rev())
                .take_while(|(old, new)| old == new)
                .count();
            for below in 0..=shared {
                let [old, new] = [old, new].map(|it| &it.0[..it.0.len() - below]);
                pairs.extend(gone.get(old).copied().zip(came.get(new).copied()));
            }
        }
        let mut pairs = one_to_one(
            pairs.into_iter().filter(|&(old, new)| self.gone[old].kind == self.came[new].kind),
        );
        pairs.retain(|&(old, new)| !self.has_other_name(&self.gone[old], &self.came[new]));
        pairs
    }

    /// Among those with the same arguments: by the name of the block and the key or, where all are
    /// of one block on each side, by the key.
    fn by_address(&self) -> Pairs {
        let key = |it: &Candidate| match it.address.key() {
            InstanceKey::None => "0".to_owned(),
            InstanceKey::Index(index) => index.to_string(),
            InstanceKey::Name(name) => name.to_string(),
        };
        let is_one_block = |all: &[Candidate], places: &[usize]| {
            places.windows(2).all(|it| {
                all[it[0]].address.without_last_key() == all[it[1]].address.without_last_key()
            })
        };
        let mut pairs = Vec::new();
        let parts =
            Vec::from_iter(self.classes.iter().flat_map(|class| self.split_by_module(class)));
        for (gone, came) in self.classes.iter().chain(&parts) {
            let is_by_key = gone.len() == came.len()
                && is_one_block(self.gone, gone)
                && is_one_block(self.came, came);
            let mark = |it: &'a Candidate| (key(it), (!is_by_key).then(|| it.address.last()));
            let mut marked = FxHashMap::<_, Vec<usize>>::default();
            came.iter().for_each(|&new| marked.entry(mark(&self.came[new])).or_default().push(new));
            let alike = |&old: &usize| {
                marked.get(&mark(&self.gone[old])).into_iter().flatten().map(move |&new| (old, new))
            };
            pairs.extend(gone.iter().flat_map(alike));
        }
        one_to_one(pairs.into_iter())
    }

    /// Those whose arguments differ, but that have the same name at their provider, or differ only
    /// in what describes them.
    fn by_name(&self) -> Pairs {
        let mut having = FxHashMap::<_, Vec<usize>>::default();
        let marks = |it: &'a Candidate| {
            let rest = Vec::from_iter(
                it.arguments.iter().filter(|leaf| !DESCRIPTIVE.contains(&&*leaf.argument)),
            );
            let has_more =
                rest.iter().any(|leaf| leaf.argument != "provider") && !self.is_from_state;
            let names = rest
                .iter()
                .filter(|leaf| is_name(leaf) && !leaf.argument.ends_with("id"))
                .map(|&leaf| vec![leaf]);
            Vec::from_iter(names.chain(has_more.then(|| rest.clone())).map(|mark| (&it.kind, mark)))
        };
        for (place, it) in self.gone.iter().enumerate() {
            marks(it).into_iter().for_each(|mark| having.entry(mark).or_default().push(place));
        }
        let alike = |(new, it): (usize, &'a Candidate)| {
            let olds = marks(it).into_iter().filter_map(|mark| having.get(&mark)).flatten();
            Vec::from_iter(
                olds.filter(|&&old| !self.has_other_name(&self.gone[old], it))
                    .map(|&old| (old, new)),
            )
        };
        one_to_one(self.came.iter().enumerate().flat_map(alike))
    }

    /// With another name, an object is replaced whether it moves or not.
    fn has_other_name(&self, old: &Candidate, new: &Candidate) -> bool {
        let mut changed = new.arguments.difference(&old.arguments).filter(|it| is_name(it));
        changed.any(|leaf| old.arguments.iter().any(|it| it.is_beside(leaf)))
    }
}

fn is_name(leaf: &Leaf) -> bool {
    let name = SmolStr::new(&leaf.argument);
    leaf.path.is_empty()
        && !DESCRIPTIVE.contains(&&*name)
        && (name.ends_with("identifier") || !identifying_attributes([&name].into_iter()).is_empty())
}

/// Each with two partners at most, which is enough to rule it out.
fn all_pairs(gone: &[usize], came: &[usize]) -> Pairs {
    let olds = gone.iter().flat_map(|&old| came.iter().take(2).map(move |&new| (old, new)));
    olds.chain(came.iter().flat_map(|&new| gone.iter().take(2).map(move |&old| (old, new))))
        .collect()
}

/// Those in which neither has another partner.
fn one_to_one(pairs: impl Iterator<Item = (usize, usize)>) -> Pairs {
    let (pairs, mut partners) = (BTreeSet::from_iter(pairs), FxHashMap::<_, usize>::default());
    let ends = |&(old, new): &(usize, usize)| [(false, old), (true, new)];
    pairs.iter().flat_map(ends).for_each(|end| *partners.entry(end).or_default() += 1);
    pairs.into_iter().filter(|pair| ends(pair).iter().all(|end| partners[end] == 1)).collect()
}
