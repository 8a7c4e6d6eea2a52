//! Sorts a module's calls into those that become one, and those that are left apart for a reason.
//!
//! Each call takes all the later ones that fit it. Merging one group then changes no other, so a
//! second run finds nothing new.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::dependencies::CallDependencies;
use super::likeness::{Inputs, Likeness, has_few_optional_inputs, source_key};
use super::obstacles;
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
    let by_source = candidates_by_source(scope.module());
    let mut dependencies =
        CallDependencies::of(scope, by_source.iter().flatten().map(|it| it.call));
    let mut verdicts = FxHashMap::default();
    for candidates in &by_source {
        let is_able = |candidate: &&Candidate<'_>| {
            obstacles::alone(scope, candidate.call, &dependencies).is_none()
        };
        let mut waiting: Vec<&Candidate<'_>> = candidates.iter().filter(is_able).collect();
        let mut merged = FxHashSet::default();
        while !waiting.is_empty() {
            let host = waiting.remove(0);
            let group = gather(scope, host, &waiting, &dependencies);
            if group.len() > 1 {
                dependencies.merge(&group);
                merged.extend(group.iter().copied());
                waiting.retain(|candidate| !merged.contains(&candidate.call.index));
                verdicts.insert(host.call.index, Verdict::Leads(group));
            }
        }
        for (place, candidate) in candidates.iter().enumerate() {
            if merged.contains(&candidate.call.index) {
                continue;
            }
            // Of two that stay apart, the later one carries the note.
            let later = candidates[place + 1..].iter().filter(|it| merged.contains(&it.call.index));
            let apart = candidates[..place].iter().chain(later).find_map(|other| {
                let why = why_apart(scope, candidate, other, &dependencies)?;
                Some(Verdict::Apart { from: other.call.index, why })
            });
            verdicts.extend(apart.map(|verdict| (candidate.call.index, verdict)));
        }
    }
    verdicts
}

struct Candidate<'p> {
    call: &'p Declaration,
    inputs: Inputs<'p>,
    /// Its file has other work, which the call belongs with.
    stays_in_file: bool,
}

impl Candidate<'_> {
    fn may_join(&self, host: &Self) -> bool {
        !self.stays_in_file || self.call.file.path == host.call.file.path
    }
}

/// The calls of each module that is called more than once, those that can leave their file last.
fn candidates_by_source(module: &Module) -> Vec<Vec<Candidate<'_>>> {
    let mut by_source: BTreeMap<String, Vec<&Declaration>> = BTreeMap::new();
    let folded = folded_calls(module);
    let mut work: FxHashMap<_, FxHashSet<Option<String>>> = FxHashMap::default();
    for block in
        module.declarations().iter().filter(|it| matches!(it.kind(), "resource" | "module"))
    {
        let source = source_key(block);
        work.entry(&block.file.path).or_default().insert(source.clone());
        if let Some(source) = source.filter(|_| !folded.contains(&block.index)) {
            by_source.entry(source).or_default().push(block);
        }
    }
    let repeated = by_source.into_values().filter(|calls| calls.len() > 1);
    repeated
        .map(|calls| {
            let candidates = calls.into_iter().map(|call| Candidate {
                call,
                inputs: Inputs::of(call),
                stays_in_file: work[&call.file.path].len() > 1,
            });
            let mut candidates: Vec<_> = candidates.collect();
            candidates.sort_by_key(|candidate| !candidate.stays_in_file);
            candidates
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
    host: &Candidate<'p>,
    others: &[&Candidate<'p>],
    dependencies: &CallDependencies,
) -> Vec<usize> {
    let mut group = vec![host];
    for other in others.iter().filter(|other| other.may_join(host)) {
        if Likeness::of(&host.inputs, &other.inputs).suits_a_table()
            && has_few_optional_inputs(group.iter().chain([other]).map(|it| it.call))
            && obstacles::between(scope, host.call, other.call).is_none()
            && group.iter().all(|it| dependencies.why_related(it.call, other.call).is_none())
        {
            group.push(other);
        }
    }
    if let [first, second] = group[..]
        && !Likeness::of(&first.inputs, &second.inputs).suits_a_pair()
    {
        group.pop();
    }
    group.iter().map(|it| it.call.index).collect()
}

/// Nothing if the two do not look like copies.
fn why_apart<'p>(
    scope: Scope<'p>,
    candidate: &Candidate<'p>,
    other: &Candidate<'p>,
    dependencies: &CallDependencies,
) -> Option<String> {
    let (call, sibling) = (candidate.call, other.call);
    if !(candidate.may_join(other) || other.may_join(candidate))
        || !Likeness::of(&candidate.inputs, &other.inputs).suits_a_pair()
    {
        return None;
    }
    obstacles::between(scope, call, sibling)
        .or_else(|| dependencies.why_related(call, sibling))
        .or_else(|| obstacles::alone(scope, call, dependencies))
        .or_else(|| obstacles::alone(scope, sibling, dependencies))
}
