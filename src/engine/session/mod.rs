//! Fixes one group of modules, in rounds, until nothing changes.

mod blocked;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Weak};

use rayon::prelude::*;

use super::candidate::{self, Answer, Candidate};
use super::choose::{BatchFailure, VerifiedFixes};
use super::detect::{FindingKey, ScenarioFindings};
use super::edited_tree::EditedTree;
use super::log::{Log, reasons};
use super::scenario::Scenarios;
use super::tracker::FindingTracker;
use super::verify::{ScenarioStatus, Verifier};
use super::{Fix, Observer, Options, Outcome, Risk, rules, vendor};
use crate::workspace::{Group, Reach, Tree};

/// Once may be for a fault behind it, which the batch has since repaired.
const BLAMES_UNTIL_ALONE: usize = 2;

pub fn run(group: &Group, options: &Options, observer: &dyn Observer) -> Outcome {
    let scenarios = Scenarios::of(group, options.preventive);
    let tree = Arc::new(group.tree.clone());
    let status = |scenario| ScenarioStatus {
        findings: Arc::new(ScenarioFindings::of(scenario, &tree, options)),
        deployed_at: Arc::default(),
    };
    let statuses: Vec<ScenarioStatus> =
        scenarios.all.par_iter().with_max_len(1).map(status).collect();
    let unfollowed: BTreeSet<_> =
        statuses.iter().flat_map(|status| &status.findings.unfollowed_calls).collect();
    let unfollowed_calls = unfollowed.len();
    let mut with_statuses = scenarios.all.iter().zip(&statuses);
    let downloader = with_statuses.find(|(_, status)| !status.findings.unfollowed_calls.is_empty());
    let downloader = downloader.map(|(it, _)| it.root().program());
    let mut problems: Vec<_> =
        statuses.iter().filter_map(|status| status.findings.exceeded.clone()).collect();

    let mut session = Session {
        tracker: FindingTracker::new(&tree, &scenarios, observer),
        original: &tree,
        edited_tree: EditedTree::on(&tree),
        scenarios: &scenarios,
        options,
        observer,
        statuses,
        holding_back: false,
        unsafe_findings: BTreeSet::new(),
        blames: BTreeMap::new(),
        answers: Default::default(),
    };
    session.tracker.record(session.statuses.iter().enumerate());
    session.fix_within_reach();
    let (accepted, accepted_statuses) = (session.edited_tree.clone(), session.statuses.clone());
    session.hold_back();
    session.fix_within_reach();
    session.find_blocked_fixes(&accepted.tree, &accepted_statuses);

    problems.extend(
        scenarios.all.iter().filter_map(|scenario| scenario.deployment.state_problem().cloned()),
    );
    let mut findings = session.tracker.into_findings(&session.statuses, &accepted.tree);
    let free_id = findings.iter().filter_map(|it| Some(it.fix.as_ref()?.id + 1)).max();
    let mut ruled =
        rules::apply((group, &scenarios), &accepted, (options, observer), free_id.unwrap_or(0));
    findings.append(&mut ruled.findings);
    problems.append(&mut ruled.problems);
    let mut changes = ruled.changes;
    let vendored = vendor::copies(&accepted.tree, &mut changes, &mut findings);
    let unfollowed_units = 0;
    Outcome {
        findings,
        changes,
        vendored,
        problems,
        unfit: ruled.unfit,
        unfollowed_calls,
        unfollowed_units,
        downloader,
    }
}

struct Session<'a> {
    scenarios: &'a Scenarios,
    options: &'a Options,
    observer: &'a dyn Observer,
    tracker: FindingTracker<'a>,
    original: &'a Tree,
    edited_tree: EditedTree,
    statuses: Vec<ScenarioStatus>,
    /// No more fixes are being accepted.
    holding_back: bool,
    /// Findings that wait until unsafe fixes are worked out.
    unsafe_findings: BTreeSet<FindingKey>,
    /// How often each finding has spoilt a batch.
    blames: BTreeMap<FindingKey, usize>,
    /// The codemods are asked only once about each version of the tree.
    answers: (Weak<Tree>, BTreeMap<FindingKey, Answer>),
}

/// Findings whose first candidates reach the same scenarios.
type Batch = Vec<(FindingKey, Vec<Candidate>)>;

/// A finding for which no candidate passed verification.
struct Rejection {
    key: FindingKey,
    /// A clause.
    why: String,
}

impl Session<'_> {
    /// Unsafe fixes are worked out all the same, so that the report can show them.
    fn hold_back(&mut self) {
        self.holding_back = true;
        self.unsafe_findings.clear();
    }

    /// A download is copied only for what no fix of the user's own files repairs.
    fn fix_within_reach(&mut self) {
        self.fix_all();
        if self.options.vendors {
            self.edited_tree =
                self.edited_tree.with_reach(Reach { downloads: true, ..Reach::default() });
            self.tracker.reopen_unfixed();
            self.unsafe_findings.clear();
            self.fix_all();
            self.edited_tree = self.edited_tree.with_reach(Reach::default());
        }
    }

    fn fix_all(&mut self) {
        loop {
            let answers = self.answers();
            if answers.is_empty() {
                return;
            }
            let batches = self.batches(answers);
            let verifier = Verifier {
                original: self.original,
                tree: &self.edited_tree.tree,
                scenarios: self.scenarios,
                statuses: &self.statuses,
                options: self.options,
            };
            let verify = |batch| {
                let mut to_blame = Vec::new();
                (verify_batch(&verifier, batch, &mut to_blame), to_blame)
            };
            let (results, to_blame): (_, Vec<_>) = batches.par_iter().map(verify).unzip();
            for key in to_blame.into_iter().flatten() {
                *self.blames.entry(key).or_default() += 1;
            }
            self.apply(results);
        }
    }

    fn goes_alone(&self, key: &FindingKey) -> bool {
        self.blames.get(key).is_some_and(|&times| times >= BLAMES_UNTIL_ALONE)
    }

    fn wants_only_safe(&self) -> bool {
        !self.holding_back && !self.options.unsafe_fixes
    }

    /// What to verify in this round. Batches have no scenario in common.
    fn batches(&mut self, mut answers: Vec<(FindingKey, Answer)>) -> Vec<Batch> {
        answers.retain(|(key, answer)| self.tracker.record_answer(key, answer));
        let is_plainly_unsafe = |candidate: &Candidate| {
            let lacks_state = |&scenario: &usize| {
                let scenario = &self.scenarios.all[scenario];
                scenario.is_real() && matches!(scenario.state(self.original), Ok(None))
            };
            candidate.risks().next().is_some()
                || (candidate.needs_state() && candidate.repairs.iter().any(lacks_state))
        };
        if self.wants_only_safe() {
            let held = answers
                .extract_if(.., |(_, answer)| answer.candidates.iter().all(is_plainly_unsafe));
            for (key, answer) in Vec::from_iter(held) {
                for candidate in &answer.candidates {
                    let risk = candidate.risks().next();
                    let why = risk.map_or("Its old keys exist only in state.", |risk| &risk.reason);
                    let log = Log::of(self.original, &key);
                    candidate.log(log, format_args!("postponed as unsafe: {why}"));
                }
                self.unsafe_findings.insert(key);
            }
        }
        let reviewing = self.observer.reviews_fixes() && !self.holding_back;
        let (mut batches, mut batch_of): (Vec<Batch>, BTreeMap<usize, usize>) = Default::default();
        for (key, answer) in answers {
            let reached = self
                .scenarios
                .reaching(&self.edited_tree.tree, answer.candidates[0].proposal.changes.paths());
            let met: BTreeSet<usize> =
                reached.iter().filter_map(|scenario| batch_of.get(scenario).copied()).collect();
            let is_closed = |&position: &usize| {
                let first = batches[position].first();
                first.is_some_and(|(first, _)| first.latent != key.latent || self.goes_alone(first))
            };
            if !met.is_empty() && (reviewing || self.goes_alone(&key) || met.iter().any(is_closed))
            {
                continue;
            }
            let position = met.first().copied().unwrap_or(batches.len());
            batches.resize_with(batches.len().max(position + 1), Vec::new);
            if met.len() > 1 {
                let absorbed: Batch = met
                    .iter()
                    .skip(1)
                    .flat_map(|&other| std::mem::take(&mut batches[other]))
                    .collect();
                batches[position].extend(absorbed);
                batch_of
                    .values_mut()
                    .filter(|other| met.contains(other))
                    .for_each(|other| *other = position);
            }
            batch_of.extend(reached.into_iter().map(|scenario| (scenario, position)));
            batches[position].push((key, answer.candidates));
        }
        batches.retain(|batch| !batch.is_empty());
        batches
    }

    /// The open findings that may get their turn in this round, in order.
    fn due(&self) -> BTreeSet<&FindingKey> {
        let is_open = |key: &&FindingKey| {
            (self.options.preventive || !key.latent)
                && self.tracker.is_open(key)
                && !self.unsafe_findings.contains(key)
        };
        let mut due = BTreeSet::new();
        for status in &self.statuses {
            let open = status.findings.diagnostics.keys().filter(is_open);
            let (alone, others): (Vec<_>, Vec<_>) = open.partition(|key| self.goes_alone(key));
            due.extend(alone.into_iter().take(1).chain(others));
        }
        due
    }

    /// For those that are due.
    fn answers(&mut self) -> Vec<(FindingKey, Answer)> {
        let version = Arc::downgrade(&self.edited_tree.tree);
        if !self.answers.0.ptr_eq(&version) {
            self.answers = (version, BTreeMap::new());
        }
        let due = BTreeSet::from_iter(self.due().into_iter().cloned());
        let unasked = |(scenario, status): (usize, &ScenarioStatus)| {
            let keys = status.findings.diagnostics.keys();
            let keys = keys.filter(|key| due.contains(key) && !self.answers.1.contains_key(key));
            let keys = BTreeSet::from_iter(keys.cloned());
            (!keys.is_empty()).then_some((scenario, keys))
        };
        let wanted = self.statuses.iter().enumerate().filter_map(unasked).collect();
        let mut new = candidate::ask_codemods(
            &self.edited_tree.tree,
            &self.scenarios.all,
            &wanted,
            self.options,
        );
        self.answers.1.append(&mut new);
        let answer = |key| {
            let answer = self.answers.1.get(&key).cloned().unwrap_or_default();
            (key, answer)
        };
        due.into_iter().map(answer).collect()
    }

    fn apply(&mut self, results: Vec<Result<VerifiedFixes, Rejection>>) {
        let (mut changes, mut changed) = (Vec::new(), BTreeSet::new());
        for result in results {
            match result {
                Err(Rejection { key, why }) => self.tracker.reject(&key, &why),
                // Its later steps reached into another batch, so its verification is out of date.
                Ok(verified)
                    if verified.statuses.keys().any(|scenario| changed.contains(scenario)) =>
                {
                    for (key, fix) in &verified.fixes {
                        let result = "postponed: another fix has changed one of its roots";
                        Log::of(self.original, key).proposal(fix.codemod, &fix.summary, result);
                    }
                }
                Ok(mut verified) => {
                    if self.accept(&mut verified) {
                        changed.extend(verified.statuses.keys().copied());
                        changes.append(&mut verified.changes);
                        self.adopt(verified);
                    }
                }
            }
        }
        // Each file has been parsed in its verification.
        if !changed.is_empty()
            && let Ok(edited_tree) = self.edited_tree.with_files(&changes)
        {
            self.edited_tree = edited_tree;
        }
    }

    fn accept(&mut self, verified: &mut VerifiedFixes) -> bool {
        let mut risky = verified.fixes.iter().filter(|(_, fix)| !fix.is_safe()).peekable();
        if self.wants_only_safe() && risky.peek().is_some() {
            for (key, fix) in risky {
                let why = reasons(&fix.risks);
                let log = Log::of(self.original, key);
                log.proposal(fix.codemod, &fix.summary, format_args!("postponed as unsafe: {why}"));
                self.unsafe_findings.insert(key.clone());
            }
            return false;
        }
        if self.holding_back {
            verified
                .fixes
                .iter_mut()
                .filter(|(_, fix)| fix.is_safe())
                .for_each(|(_, fix)| fix.risks.push(Risk::on_held_back_fix()));
            return true;
        }
        let declined = |(key, fix): &(FindingKey, Fix)| {
            self.observer.reviews_fixes()
                && self
                    .tracker
                    .finding(key)
                    .is_some_and(|finding| !self.observer.accepts(finding, fix))
        };
        if verified.fixes.iter().any(declined) {
            self.tracker.attach(std::mem::take(&mut verified.fixes), &[]);
            return false;
        }
        verified.fixes.iter_mut().for_each(|(_, fix)| fix.accepted = true);
        true
    }

    fn adopt(&mut self, verified: VerifiedFixes) {
        let mut repaired = Vec::new();
        for (&scenario, status) in &verified.statuses {
            let before = std::mem::replace(&mut self.statuses[scenario], status.clone());
            let gone = before
                .findings
                .diagnostics
                .keys()
                .filter(|key| !status.findings.diagnostics.contains_key(key));
            repaired.extend(gone.map(|key| (scenario, key.clone())));
        }
        self.tracker.attach(verified.fixes, &repaired);
        self.tracker.record(verified.statuses.iter().map(|(&scenario, status)| (scenario, status)));
    }
}

fn verify_batch(
    verifier: &Verifier<'_>,
    batch: &Batch,
    to_blame: &mut Vec<FindingKey>,
) -> Result<VerifiedFixes, Rejection> {
    if let [(key, candidates)] = &batch[..] {
        return verifier
            .verify_alone(key, candidates)
            .map_err(|why| Rejection { key: key.clone(), why });
    }
    let mut firsts: Vec<(FindingKey, Candidate)> =
        batch.iter().map(|(key, candidates)| (key.clone(), candidates[0].clone())).collect();
    // What conflicts or needs another step waits for a later round. Halving finds what else is to blame.
    while firsts.len() > 1 {
        let BatchFailure { blamed, why, is_conflict } = match verifier.verify_together(&firsts) {
            Ok(verified) => return Ok(verified),
            Err(failure) => failure,
        };
        to_blame.extend(blamed.iter().filter(|_| !is_conflict).cloned());
        let postponed = match blamed.is_empty() {
            true => firsts.split_off(firsts.len() / 2),
            false => firsts.extract_if(.., |(key, _)| blamed.contains(key)).collect(),
        };
        for (key, candidate) in &postponed {
            let log = Log::of(verifier.tree, key);
            candidate.log(log, format_args!("postponed: together with other fixes, {why}"));
        }
    }
    let position = firsts
        .first()
        .and_then(|(first, _)| batch.iter().position(|(key, _)| key == first))
        .unwrap_or(0);
    verify_batch(verifier, &batch[position..=position].to_vec(), to_blame)
}
