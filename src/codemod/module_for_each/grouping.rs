//! Sorts a module's calls into those that become one, and those that are left apart for a reason.
//!
//! Each call takes all the later ones that fit it. Merging one group then changes no other, so a
//! second run finds nothing new.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::likeness::{Likeness, family, has_few_optional_inputs};
use super::obstacles;
use super::reach::Reach;
use crate::eval::{Referent, Scope};
use crate::semantic::usages_in;
use crate::workspace::{Declaration, Module};

/// Calls are named by their index among the module's declarations.
#[derive(Clone)]
pub enum Verdict {
    /// It is the first of these, which become one.
    Leads(Vec<usize>),
    Apart {
        from: usize,
        why: String,
    },
}

pub fn verdict(scope: Scope<'_>, call: &Declaration) -> Option<Verdict> {
    if call.kind() != "module" {
        return None;
    }
    scope.studied(|| verdicts(scope)).get(&call.index).cloned()
}

fn verdicts(scope: Scope<'_>) -> FxHashMap<usize, Verdict> {
    let families = families(scope.module());
    let mut reach = Reach::of(scope.module(), families.iter().flatten().map(|it| it.call));
    let mut verdicts = FxHashMap::default();
    for elements in &families {
        let is_able =
            |element: &&Member<'_>| obstacles::alone(scope, element.call, &reach).is_none();
        let mut waiting: Vec<&Member<'_>> = elements.iter().filter(is_able).collect();
        let mut merged = FxHashSet::default();
        while !waiting.is_empty() {
            let host = waiting.remove(0);
            let group = gather(scope, host, &waiting, &reach);
            if group.len() > 1 {
                reach.merge(&group);
                merged.extend(group.iter().copied());
                waiting.retain(|element| !merged.contains(&element.call.index));
                verdicts.insert(host.call.index, Verdict::Leads(group));
            }
        }
        for (place, element) in elements.iter().enumerate() {
            if merged.contains(&element.call.index) {
                continue;
            }
            // Of two that stay apart, the later one carries the note.
            let later = elements[place + 1..].iter().filter(|it| merged.contains(&it.call.index));
            let apart = elements[..place].iter().chain(later).find_map(|other| {
                let why = why_apart(scope, element, other, &reach)?;
                Some(Verdict::Apart { from: other.call.index, why })
            });
            verdicts.extend(apart.map(|verdict| (element.call.index, verdict)));
        }
    }
    verdicts
}

struct Member<'p> {
    call: &'p Declaration,
    /// Its file has other work, which the call belongs with.
    stays_in_file: bool,
}

impl Member<'_> {
    fn may_join(&self, host: &Self) -> bool {
        !self.stays_in_file || self.call.file.path == host.call.file.path
    }
}

/// The calls of each module that is called more than once, those that can leave their file last.
fn families(module: &Module) -> Vec<Vec<Member<'_>>> {
    let mut by_family: BTreeMap<String, Vec<&Declaration>> = BTreeMap::new();
    let folded = folded_calls(module);
    let mut work: FxHashMap<_, FxHashSet<Option<String>>> = FxHashMap::default();
    for block in
        module.declarations().iter().filter(|it| matches!(it.kind(), "resource" | "module"))
    {
        let family = family(block);
        work.entry(&block.file.path).or_default().insert(family.clone());
        if let Some(family) = family.filter(|_| !folded.contains(&block.index)) {
            by_family.entry(family).or_default().push(block);
        }
    }
    let repeated = by_family.into_values().filter(|calls| calls.len() > 1);
    repeated
        .map(|calls| {
            let elements = calls
                .into_iter()
                .map(|call| Member { call, stays_in_file: work[&call.file.path].len() > 1 });
            let mut elements: Vec<_> = elements.collect();
            elements.sort_by_key(|element| !element.stays_in_file);
            elements
        })
        .collect()
}

/// Calls with a `for_each` that others have been moved into.
fn folded_calls(module: &Module) -> FxHashSet<usize> {
    let ends = module.declarations_of("moved").flat_map(|moved| usages_in(module, moved, |_| true));
    ends.filter_map(|end| match end.reference.referent {
        Referent::Block(call) if call.argument("for_each").is_some() => Some(call.index),
        _ => None,
    })
    .collect()
}

/// `host`, and those of `others` that become one call with it.
fn gather<'p>(
    scope: Scope<'p>,
    host: &Member<'p>,
    others: &[&Member<'p>],
    reach: &Reach,
) -> Vec<usize> {
    let mut group = vec![host.call];
    for other in others.iter().filter(|other| other.may_join(host)) {
        if Likeness::of(host.call, other.call).suits_a_table()
            && has_few_optional_inputs(group.iter().copied().chain([other.call]))
            && obstacles::between(scope, host.call, other.call).is_none()
            && group.iter().all(|element| reach.why_related(element, other.call).is_none())
        {
            group.push(other.call);
        }
    }
    if let [first, second] = group[..]
        && !Likeness::of(first, second).suits_a_pair()
    {
        group.pop();
    }
    group.iter().map(|call| call.index).collect()
}

/// Nothing if the two do not look like copies.
fn why_apart<'p>(
    scope: Scope<'p>,
    element: &Member<'p>,
    other: &Member<'p>,
    reach: &Reach,
) -> Option<String> {
    let (call, sibling) = (element.call, other.call);
    if !(element.may_join(other) || other.may_join(element))
        || !Likeness::of(call, sibling).suits_a_pair()
    {
        return None;
    }
    obstacles::between(scope, call, sibling)
        .or_else(|| reach.why_related(call, sibling))
        .or_else(|| obstacles::alone(scope, call, reach))
        .or_else(|| obstacles::alone(scope, sibling, reach))
}
