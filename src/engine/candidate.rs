//! Asks the codemods for fixes, and joins what they propose for each caller and root.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::detect::{DiagnosticSource, FindingKey, describe_assumption, for_each_finding};
use super::log::Log;
use super::scenario::{Scenario, Scenarios};
use super::{Options, Risk, vendor};
use crate::edit::ChangeSet;
use crate::eval::value::Cause;
use crate::eval::{Fault, Inputs};
use crate::rewrite::{Attempt, Decline, OldKeys, Proposal, add_new};
use crate::workspace::{ModuleId, Tree};

/// A scenario with most of the findings shares them out among threads, each of which needs a plan
/// of its own.
const MOST_SHARES: usize = 4;
const SMALLEST_SHARE: usize = 8;

/// What the codemods have to say about one finding.
#[derive(Clone, Default)]
pub struct Answer {
    /// Best first.
    pub candidates: Vec<Candidate>,
    /// The codemods whose kind of fault it is.
    pub codemods: Vec<&'static str>,
    /// Why there is no candidate, for some root or for all.
    pub notes: Vec<String>,
}

/// A fix that has not been verified.
#[derive(Clone)]
pub struct Candidate {
    pub codemod: &'static str,
    pub proposal: Proposal,
    /// The files that its further steps edit.
    pub later_paths: Vec<PathBuf>,
    /// The scenarios that it is to repair.
    pub repairs: BTreeSet<usize>,
    /// Why the plan might not fail at all. Nothing if it does for some scenario.
    pub doubt: Option<Risk>,
}

impl Candidate {
    pub fn risks(&self) -> impl Iterator<Item = &Risk> {
        self.doubt.iter().chain(&self.proposal.risks)
    }

    /// Whether it changes keys that only state can tell.
    pub fn needs_state(&self) -> bool {
        let mut rekeys = self.proposal.effects.rekeys.iter();
        rekeys.any(|rekey| rekey.old_keys != OldKeys::Static && rekey.block.address.is_managed())
    }

    /// Whether it means to change addresses that a plan knows today.
    pub fn moves_known_keys(&self) -> bool {
        let effects = &self.proposal.effects;
        !effects.renames.is_empty()
            || effects.rekeys.iter().any(|rekey| rekey.old_keys != OldKeys::ApplyTime)
    }

    /// Whether it declares new keys for a plan that somebody runs.
    pub fn rekeys_real_plan(&self, scenarios: &Scenarios) -> bool {
        !self.proposal.effects.rekeys.is_empty()
            && self.repairs.iter().any(|&it| scenarios.all[it].is_real())
    }

    /// The modules that it edits.
    pub fn modules(&self, tree: &Tree) -> BTreeSet<ModuleId> {
        let paths = self
            .proposal
            .changes
            .paths()
            .into_iter()
            .chain(self.later_paths.iter().map(|it| &**it));
        paths.flat_map(|path| tree.modules_with_file(path)).collect()
    }

    pub fn edits(&self, module: ModuleId, tree: &Tree) -> bool {
        self.modules(tree).contains(&module)
    }

    pub fn log(&self, log: Log<'_>, result: impl Display) {
        log.proposal(self.codemod, &self.proposal.summary, result);
    }

    /// Adds all of `other` but its edits.
    pub fn absorb(&mut self, other: &Candidate) {
        add_new(&mut self.proposal.risks, &other.proposal.risks);
        self.proposal.effects.add(&other.proposal.effects);
        self.repairs.extend(&other.repairs);
        self.doubt = self.doubt.take().filter(|_| other.doubt.is_some());
    }
}

/// An answer for each finding that is wanted of a scenario, if the scenario still has it.
pub fn ask_codemods(
    tree: &Arc<Tree>,
    scenarios: &[Scenario],
    wanted: &BTreeMap<usize, BTreeSet<FindingKey>>,
    options: &Options,
) -> BTreeMap<FindingKey, Answer> {
    let mut by_key: BTreeMap<FindingKey, Vec<(usize, Answer)>> = BTreeMap::new();
    let is_own = |index: usize, key: &FindingKey| key.module == scenarios[index].root().module;
    let mut without_fix = FxHashSet::default();
    // A module comes before its callers, who need not be asked about what it cannot repair.
    for are_callers in [false, true] {
        let due = wanted.iter().map(|(&index, keys)| {
            let is_due = |key: &&FindingKey| (key.latent && !is_own(index, key)) == are_callers;
            (index, Vec::from_iter(keys.iter().filter(is_due)))
        });
        let each = |(index, keys): (usize, BTreeSet<FindingKey>)| {
            (index, ask_in(tree, (&scenarios[index], index), &keys, &without_fix, options))
        };
        let shares = shares(Vec::from_iter(due)).into_par_iter().with_max_len(1);
        for (index, answers) in Vec::from_par_iter(shares.map(each)) {
            for (key, answer) in answers {
                without_fix
                    .extend((key.latent && answer.candidates.is_empty()).then(|| key.clone()));
                by_key.entry(key).or_default().push((index, answer));
            }
        }
    }
    // A refactor repairs no failure, so one root's reason against it outweighs the others.
    let whole = |(key, mut roots): (FindingKey, Vec<(usize, Answer)>)| {
        roots.sort_by_key(|(index, _)| *index);
        let is_refactor =
            options.codemods.iter().any(|it| it.opt_in && key.detector == Some(it.name));
        let join = if is_refactor { unanimous } else { joined };
        let answer =
            join(roots.into_iter().map(|(_, answer)| answer).collect(), Log::of(tree, &key));
        (key, answer)
    };
    by_key.into_iter().map(whole).collect()
}

fn shares(wanted: Vec<(usize, Vec<&FindingKey>)>) -> Vec<(usize, BTreeSet<FindingKey>)> {
    let total: usize = wanted.iter().map(|(_, keys)| keys.len()).sum();
    let size = total.div_ceil(MOST_SHARES).max(SMALLEST_SHARE);
    let split = wanted.iter().flat_map(|(index, keys)| keys.chunks(size).map(|it| (*index, it)));
    split.map(|(index, keys)| (index, keys.iter().copied().cloned().collect())).collect()
}

fn ask_in(
    tree: &Arc<Tree>,
    (scenario, index): (&Scenario, usize),
    keys: &BTreeSet<FindingKey>,
    without_fix: &FxHashSet<FindingKey>,
    options: &Options,
) -> Vec<(FindingKey, Answer)> {
    let plan = scenario.plan(tree);
    let mut asked = FxHashSet::default();
    let mut by_key: BTreeMap<FindingKey, Vec<Answer>> = BTreeMap::new();
    for_each_finding(scenario, &plan, options, Some(keys), &mut |key, source| {
        if !keys.contains(&key) {
            return;
        }
        let (mut answer, log) = (Answer::default(), Log::of(tree, &key));
        let mut add = |codemod, attempt, doubt: Option<&Risk>| {
            log.answer(codemod, &scenario.root().dir, &attempt);
            answer.add(codemod, attempt, index, doubt, tree, log);
            !answer.candidates.is_empty()
        };
        match source {
            DiagnosticSource::Inspection(codemod, scope, block, _) => {
                let attempt = codemod
                    .inspection
                    .as_ref()
                    .map_or(Err(Decline::NotApplicable), |found| (found.propose)(scope, block));
                add(codemod.name, attempt, None);
            }
            DiagnosticSource::Fault(fault)
                if without_fix.contains(&key) && is_from_future_input(&fault) => {}
            DiagnosticSource::Fault(fault)
                if asked.insert((key.clone(), fault.scope().call_path())) =>
            {
                let doubt = doubt_of(&fault).filter(|_| scenario.inputs == Inputs::Given);
                let enabled = options.codemods.iter().filter(|it| it.rules.is_none());
                let mut has_candidates = false;
                for codemod in enabled.clone() {
                    let attempt = codemod.repair.map_or(Err(Decline::NotApplicable), |repair| {
                        repair(&fault, options.settings)
                    });
                    has_candidates = add(codemod.name, attempt, doubt.as_ref());
                }
                for codemod in enabled.filter(|_| !has_candidates) {
                    if let Some(fallback) = codemod.fallback {
                        add(codemod.name, fallback(&fault, options.settings), doubt.as_ref());
                    }
                }
            }
            DiagnosticSource::Fault(_) => return,
        }
        answer.candidates.sort_by_key(|candidate| {
            let Proposal { risks, is_preferred, .. } = &candidate.proposal;
            (!risks.is_empty(), candidate.needs_state(), !is_preferred)
        });
        by_key.entry(key).or_default().push(answer);
    });
    // One call left failing fails the plan, so within a root it is every call or none.
    let whole = |(key, calls)| {
        let answer = unanimous(calls, Log::of(tree, &key));
        (key, answer)
    };
    by_key.into_iter().map(whole).collect()
}

/// The answers joined, with no candidate unless each has one.
fn unanimous(answers: Vec<Answer>, log: Log<'_>) -> Answer {
    let complete = answers.iter().all(|answer| !answer.candidates.is_empty());
    let mut answer = joined(answers, log);
    if !complete {
        for candidate in answer.candidates.drain(..) {
            candidate.log(log, "dropped: another call or root has no proposal");
        }
    }
    answer
}

fn is_from_future_input(fault: &Fault<'_>) -> bool {
    fault.origin.cause == Cause::Hypothetical && fault.origin.owner.is_none()
}

fn doubt_of(fault: &Fault<'_>) -> Option<Risk> {
    let doubt = fault.doubt.as_ref()?;
    let is_variable = doubt.origin.cause == Cause::Input && doubt.origin.name.starts_with("var.");
    Some(Risk {
        reason: describe_assumption(doubt),
        resolved_by_flag: is_variable.then(|| "--var-file FILE".to_owned()),
    })
}

impl Answer {
    fn add(
        &mut self,
        codemod: &'static str,
        attempt: Attempt,
        scenario: usize,
        doubt: Option<&Risk>,
        tree: &Tree,
        log: Log<'_>,
    ) {
        let proposals = match attempt {
            Err(Decline::NotApplicable) => return,
            Err(Decline::Because(why)) => {
                self.notes.push(why);
                Vec::new()
            }
            Ok(proposals) => proposals,
        };
        add_new(&mut self.codemods, &[codemod]);
        for proposal in proposals {
            let (repairs, doubt) = ([scenario].into(), doubt.cloned());
            let mut candidate =
                Candidate { codemod, proposal, later_paths: Vec::new(), repairs, doubt };
            if candidate.proposal.changes.is_empty() {
                candidate.log(log, "dropped: it edits nothing");
            } else if let Some(why) = make_writable(tree, &mut candidate.proposal.changes) {
                candidate.log(log, format_args!("dropped: not writable: {why}"));
                add_new(&mut self.notes, &[why]);
            } else {
                self.candidates.push(candidate);
            }
        }
    }
}

/// Adds what it takes to edit a download. Gives the reason if `changes` cannot be written.
fn make_writable(tree: &Tree, changes: &mut ChangeSet) -> Option<String> {
    why_not_writable(tree, changes)
        .or_else(|| vendor::call_copies(tree, changes).err())
        .or_else(|| why_not_writable(tree, changes))
}

pub fn why_not_writable(tree: &Tree, changes: &ChangeSet) -> Option<String> {
    changes.paths().into_iter().find_map(|path| {
        let name: PathBuf =
            path.components().skip(path.components().count().saturating_sub(2)).collect();
        Some(format!(
            "A fix would have to edit `{}`, which {}.",
            name.display(),
            tree.why_not_editable(path)?
        ))
    })
}

/// The first candidates of all as one, then the second ones, and so on. A candidate that conflicts with
/// the others is left to a later step, which sees what they wrote.
fn joined(answers: Vec<Answer>, log: Log<'_>) -> Answer {
    let mut all = Answer::default();
    answers.iter().for_each(|answer| add_new(&mut all.codemods, &answer.codemods));
    for answer in answers.iter().filter(|answer| answer.candidates.is_empty()) {
        add_new(&mut all.notes, &answer.notes);
    }
    for rank in 0..answers.iter().map(|answer| answer.candidates.len()).max().unwrap_or(0) {
        let mut ranked = answers
            .iter()
            .filter_map(|answer| answer.candidates.get(rank).or(answer.candidates.first()));
        let Some(mut candidate) = ranked.next().cloned() else { continue };
        for other in ranked {
            match candidate.proposal.changes.merge(&other.proposal.changes) {
                Ok(()) => candidate.absorb(other),
                Err(_) => {
                    other.log(log, "postponed: it conflicts with that of another call or root");
                    candidate.repairs.extend(&other.repairs);
                }
            }
        }
        all.candidates.push(candidate);
    }
    all
}
