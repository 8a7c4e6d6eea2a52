//! Which instances went and which came, given the moves that are known so far.

use std::mem::discriminant;

use rustc_hash::{FxHashMap, FxHashSet};

use super::search::Old;
use crate::eval::Plan;
use crate::eval::value::placeholders_in;
use crate::refactor::instances::{Certainty, Planned, instances};
use crate::refactor::versions::Version;
use crate::workspace::{Address, BlockAddress};

pub struct Pass<'a> {
    pub after: &'a Version,
    pub plan: &'a Plan,
    pub news: Vec<Planned<'a>>,
    /// Where each old instance is, and the place in `news` of what is declared there.
    pub ends: Vec<(Address, Option<usize>)>,
    pub gone: Vec<usize>,
    pub came: Vec<usize>,
    /// Those of which tffix cannot tell whether they are still declared.
    pub unclear: Vec<usize>,
}

impl<'a> Pass<'a> {
    /// A data source counts only against a state, which is where its results come from.
    pub fn new(
        olds: &[Old],
        ends: Vec<Address>,
        (after, plan): (&'a Version, &'a Plan),
        is_state: bool,
    ) -> Self {
        let news = instances(plan);
        let places = FxHashMap::from_iter(news.iter().map(|it| &it.address).zip(0..));
        let with_place = |end: Address| {
            let place = places.get(&end).copied();
            (end, place)
        };
        let ends = ends.into_iter().map(with_place).collect();
        let (gone, came, unclear) = Default::default();
        let mut pass = Self { after, plan, news, ends, gone, came, unclear };
        let closed = pass.find_gone(olds, is_state);
        pass.find_came(olds, closed, is_state);
        pass
    }

    /// Gives the calls of whose contents one side or the other knows nothing.
    fn find_gone(&mut self, olds: &[Old], is_state: bool) -> FxHashSet<Address> {
        let news = &self.news;
        let blocks =
            FxHashMap::from_iter(news.iter().map(|it| (it.address.without_last_key(), it)));
        let blurred = FxHashSet::from_iter(news.iter().filter_map(|it| blurred(&it.address)));
        // A `moved` block may take an instance into a module that tffix cannot see.
        let unseen = news
            .iter()
            .filter(|it| it.block.kind() == "module" && it.is_on() && !it.has_contents());
        let unseen = FxHashSet::from_iter(unseen.map(|it| &it.address));
        let (mut closed, mut gone_calls) = (FxHashSet::default(), FxHashSet::default());
        for (place, (old, (end, new))) in olds.iter().zip(&self.ends).enumerate() {
            let (is_exact, new) = (old.certainty == Certainty::Exact, new.map(|it| &news[it]));
            let is_under = |calls: &FxHashSet<Address>| {
                !calls.is_empty() && end.calls().any(|it| calls.contains(&it))
            };
            let is_blurred = self::blurred(end).is_some_and(|it| blurred.contains(&it));
            let is_gone = match (new, blocks.get(&end.without_last_key())) {
                _ if !old.address.is_managed() && !is_state || is_under(&closed) => continue,
                _ if old.certainty == Certainty::SwitchedOff && is_under(&gone_calls) => continue,
                (Some(new), _) if old.has_contents && new.has_contents() => continue,
                (Some(new), _) => is_exact && !new.is_on(),
                (None, Some(other)) if has_like_key(end, &other.address) => {
                    is_exact && other.certainty != Certainty::Synthetic && !is_blurred
                }
                (None, _) => !end.calls().any(|call| unseen.contains(&call)),
            };
            let is_unseen = new.is_none_or(|_| old.has_contents) && !is_blurred;
            self.gone.extend(is_gone.then_some(place));
            self.unclear.extend((!is_gone && is_exact && is_unseen).then_some(place));
            if matches!(end.last(), BlockAddress::Module(_)) {
                if is_gone { &mut gone_calls } else { &mut closed }.insert(end.clone());
            }
        }
        closed
    }

    fn find_came(&mut self, olds: &[Old], mut closed: FxHashSet<Address>, is_state: bool) {
        let all = || self.ends.iter().zip(olds);
        let reached = FxHashSet::from_iter(
            all().filter(|it| it.1.certainty != Certainty::SwitchedOff).filter_map(|it| it.0.1),
        );
        let blocks = FxHashMap::from_iter(
            all().map(|((end, _), old)| (end.without_last_key(), (end, old.certainty))),
        );
        let blurred = FxHashSet::from_iter(self.ends.iter().filter_map(|(end, _)| blurred(end)));
        for (place, new) in self.news.iter().enumerate() {
            if reached.contains(&place) || !new.address.is_managed() && !is_state {
                continue;
            }
            let is_exact = new.certainty == Certainty::Exact;
            let may_have_been =
                blocks.get(&new.address.without_last_key()).is_some_and(|(old, certainty)| {
                    has_like_key(old, &new.address)
                        && (*certainty == Certainty::Synthetic || !is_exact)
                });
            if may_have_been
                || is_state && !is_exact
                || self::blurred(&new.address).is_some_and(|it| blurred.contains(&it))
            {
                closed.insert(new.address.clone());
            } else if !new.address.calls().any(|call| closed.contains(&call)) {
                self.came.push(place);
            }
        }
    }
}

fn has_like_key(left: &Address, right: &Address) -> bool {
    discriminant(left.key()) == discriminant(right.key())
}

/// Its text without its placeholders, if it has any. Two that differ only in those may be the same.
fn blurred(address: &Address) -> Option<String> {
    let text = address.to_string();
    let blurred = placeholders_in(&text).fold(text.clone(), |rest, it| rest.replace(it, ""));
    (blurred != text).then_some(blurred)
}
