//! Tracks each finding through the rounds: where it was seen, and its fix or why it has none.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::candidate::Answer;
use super::detect::{FindingKey, ScenarioDiagnostic};
use super::log::{Log, reasons};
use super::scenario::Scenarios;
use super::targets::TargetSequence;
use super::verify::ScenarioStatus;
use super::{BlockedFix, Finding, Fix, Invocation, Level, Observer, Unattended};
use crate::codemod::Diagnostic;
use crate::rewrite::add_new;
use crate::workspace::{Root, Tree};

const MOST_OBSTACLES: usize = 3;
const NO_REWRITE: &str = "No enabled codemod can tell from the source what the instances will be, so they must come from an earlier apply.";

pub struct FindingTracker<'a> {
    /// As it was read.
    tree: Arc<Tree>,
    scenarios: &'a Scenarios,
    observer: &'a dyn Observer,
    entries: BTreeMap<FindingKey, Entry>,
    next_fix_id: usize,
}

#[derive(Clone)]
struct Entry {
    finding: Finding,
    /// The scenarios that it was first seen in, the one that it is described by first.
    seen_in: Vec<usize>,
    /// Whether the user wants it, once the observer has been asked.
    wanted: Option<bool>,
    closed: bool,
    /// Why a root has no fix.
    obstacles: Vec<String>,
}

impl<'a> FindingTracker<'a> {
    pub fn new(tree: &Arc<Tree>, scenarios: &'a Scenarios, observer: &'a dyn Observer) -> Self {
        Self {
            tree: Arc::clone(tree),
            scenarios,
            observer,
            entries: BTreeMap::new(),
            next_fix_id: 0,
        }
    }

    /// Adds the findings that are new, and concern the paths that the user named.
    pub fn record<'s>(&mut self, statuses: impl Iterator<Item = (usize, &'s ScenarioStatus)>) {
        let mut new: BTreeMap<&FindingKey, Vec<(usize, &ScenarioDiagnostic)>> = BTreeMap::new();
        for (scenario, status) in statuses {
            let diagnostics = status
                .findings
                .diagnostics
                .iter()
                .filter(|(key, _)| !self.entries.contains_key(key));
            let root = self.scenarios.all[scenario].root();
            for (key, found) in diagnostics.filter(|(key, it)| self.is_requested(key, it, root)) {
                new.entry(key).or_default().push((scenario, found));
            }
        }
        for (key, mut diagnostics) in new {
            diagnostics.sort_by_key(|(_, found)| std::cmp::Reverse(found.diagnostic.level));
            let seen_in: Vec<usize> = diagnostics.iter().map(|(scenario, _)| *scenario).collect();
            let finding = self.describe(key, diagnostics[0].1, &seen_in);
            self.entries.insert(
                key.clone(),
                Entry { finding, seen_in, wanted: None, closed: false, obstacles: Vec::new() },
            );
        }
    }

    /// A finding counts where it is written and, unless it is latent, wherever its cause is. One that
    /// fails a plan counts for its root and each call on the way too, unless its file is excluded.
    fn is_requested(&self, key: &FindingKey, found: &ScenarioDiagnostic, root: &Root) -> bool {
        let Diagnostic { location, trace, level, .. } = &found.diagnostic;
        let causes = trace.iter().map(|step| &step.location).filter(|_| !key.latent);
        let places = std::iter::once(location).chain(&found.own_location).chain(causes);
        let fails = || {
            *level >= Level::Warning
                && (self.tree.module(key.module).downloaded
                    || !self.tree.is_excluded(&location.file.path))
        };
        let unit = root.terragrunt.iter().filter_map(|unit| unit.files.last());
        let files = found.calls.iter().map(|call| &call.file).chain(unit);
        let mut above = files.map(|file| &*file.path).chain([&*root.dir]);
        places.map(|it| &it.file.path).any(|path| self.tree.is_requested(path))
            || above.any(|path| self.tree.is_requested(path)) && fails()
    }

    fn describe(&self, key: &FindingKey, found: &ScenarioDiagnostic, seen_in: &[usize]) -> Finding {
        let diagnostic = &found.diagnostic;
        let roots: BTreeSet<_> = seen_in
            .iter()
            .map(|&scenario| self.scenarios.all[scenario].root().dir.clone())
            .collect();
        let (location, message) = (diagnostic.location.clone(), diagnostic.message.clone());
        Finding {
            own_location: found.own_location.clone(),
            roots: roots.into_iter().collect(),
            trace: diagnostic.trace.clone(),
            notes: diagnostic.notes.clone(),
            codemod: key.detector,
            codemods: Vec::from_iter(key.detector),
            ..Finding::new(
                diagnostic.level,
                location,
                found.address.clone(),
                PathBuf::new(),
                message,
            )
        }
    }

    /// The failures that are wanted, and have no fix of any kind.
    pub fn unfixed(&self) -> Vec<FindingKey> {
        let is_unfixed = |Entry { finding, wanted, .. }: &Entry| {
            *wanted == Some(true)
                && finding.level >= Level::Warning
                && finding.fix.is_none()
                && finding.blocked_fix.is_none()
        };
        self.entries.iter().filter(|(_, it)| is_unfixed(it)).map(|(key, _)| key.clone()).collect()
    }

    /// For when more files may be edited.
    pub fn reopen_unfixed(&mut self) {
        for key in self.unfixed() {
            self.entries.entry(key).and_modify(|entry| entry.closed = false);
        }
    }

    /// One in which only the unfixed failures are open, and that asks nobody.
    pub fn fork(&self) -> Self {
        let (tree, entries) = (Arc::clone(&self.tree), self.entries.clone());
        let mut fork = Self { tree, entries, observer: &Unattended, ..*self };
        fork.entries.values_mut().for_each(|entry| entry.closed = true);
        fork.reopen_unfixed();
        fork
    }

    pub fn block(&mut self, key: &FindingKey, blocked: BlockedFix) {
        if let Some(Entry { finding, .. }) = self.entries.get_mut(key) {
            finding.codemod = Some(blocked.fix.codemod);
            finding.blocked_fix = Some(blocked);
        }
    }

    pub fn finding(&self, key: &FindingKey) -> Option<&Finding> {
        Some(&self.entries.get(key)?.finding)
    }

    pub fn is_open(&self, key: &FindingKey) -> bool {
        self.entries.get(key).is_some_and(|entry| !entry.closed)
    }

    /// Whether `answer` is worth verifying. If not, the finding is closed.
    pub fn record_answer(&mut self, key: &FindingKey, answer: &Answer) -> bool {
        let Some(entry) = self.entries.get_mut(key) else { return false };
        let best = answer.candidates.first().map(|candidate| candidate.codemod);
        entry.finding.codemod = best.or(answer.codemods.first().copied());
        entry.finding.codemods.clone_from(&answer.codemods);
        entry.obstacles.clone_from(&answer.notes);
        let is_wanted = entry.is_wanted(self.observer);
        if !is_wanted {
            Log::of(&self.tree, key)
                .say("left out by an ignore comment, the baseline or --changed-since");
        }
        entry.closed = !is_wanted || answer.candidates.is_empty();
        !entry.closed
    }

    pub fn reject(&mut self, key: &FindingKey, why: &str) {
        if let Some(entry) = self.entries.get_mut(key) {
            let codemod = entry.finding.codemod.unwrap_or("a");
            entry.obstacles.push(format!("The `{codemod}` fix is not offered, because {why}."));
            entry.closed = true;
        }
    }

    /// Gives each finding its fix, and each that was `repaired` along the way a fix that reaches its root.
    pub fn attach(&mut self, mut fixes: Vec<(FindingKey, Fix)>, repaired: &[(usize, FindingKey)]) {
        let first_id = self.next_fix_id;
        self.next_fix_id += fixes.len();
        for (key, fix) in &mut fixes {
            fix.id += first_id;
            let result = match (fix.accepted, fix.is_safe()) {
                (true, _) => "accepted".to_owned(),
                (false, true) => "skipped in review".to_owned(),
                (false, false) => format!("held back as unsafe: {}", reasons(&fix.risks)),
            };
            Log::of(&self.tree, key).proposal(fix.codemod, &fix.summary, result);
            if let Some(entry) = self.entries.get_mut(key) {
                entry.set_fix(fix);
            }
        }
        let repaired_set: BTreeSet<(usize, &FindingKey)> =
            repaired.iter().map(|(scenario, key)| (*scenario, key)).collect();
        for (scenario, key) in repaired {
            let Some(entry) = self.entries.get_mut(key).filter(|entry| entry.awaits_fix()) else {
                continue;
            };
            let root = &self.scenarios.all[*scenario].root().dir;
            let nearest = fixes.iter().rev().max_by_key(|(other, fix)| {
                (other.module == key.module, fix.roots.contains(root), !fix.is_safe())
            });
            // A finding that other roots still have stays open for a fix of its own.
            if let Some((_, fix)) = nearest
                .filter(|_| entry.seen_in.iter().all(|seen| repaired_set.contains(&(*seen, key))))
            {
                entry.set_fix(fix);
            }
        }
    }

    /// `standings` are those after every fix, and `accepted` the tree that will be written.
    pub fn into_findings(
        mut self,
        statuses: &[ScenarioStatus],
        accepted: &Arc<Tree>,
    ) -> Vec<Finding> {
        let real: BTreeMap<_, _> = (self.entries.iter().filter(|(key, _)| !key.latent))
            .map(|(key, entry)| {
                ((key.module, key.address.clone()), entry.finding.fix.as_ref().map(|fix| fix.id))
            })
            .collect();
        // What fails today is not latent as well, unless the latent case took a fix of its own.
        self.entries.retain(|key, entry| match real.get(&(key.module, key.address.clone())) {
            Some(id) if key.latent => {
                entry.finding.fix.as_ref().is_some_and(|fix| Some(fix.id) != *id)
            }
            _ => true,
        });
        self.entries.retain(|_, entry| entry.is_wanted(self.observer));
        let sequences: Vec<OnceLock<TargetSequence>> =
            self.scenarios.all.iter().map(|_| OnceLock::new()).collect();
        let sequence = |scenario: usize| {
            sequences[scenario].get_or_init(|| {
                TargetSequence::of(accepted, &self.scenarios.all[scenario].deployment)
            })
        };
        let unfixed = |key: &FindingKey, entry: &Entry, mut finding: Finding, scenario: usize| {
            let (shown, more) = entry.obstacles.split_at(entry.obstacles.len().min(MOST_OBSTACLES));
            add_new(&mut finding.notes, shown);
            finding.notes.extend(
                (!more.is_empty())
                    .then(|| format!("Further reasons, from other calls: {}.", more.len())),
            );
            if finding.level >= Level::Warning && key.detector.is_none() {
                let is_unexplained = entry.obstacles.is_empty() && finding.blocked_fix.is_none();
                finding.notes.extend(is_unexplained.then(|| NO_REWRITE.to_owned()));
                finding.targets = sequence(scenario).applies_before(key);
                finding.invocation = Invocation::of(&self.scenarios.all[scenario].deployment);
                // The targets are for the root that comes first.
                finding.roots.sort_by_key(|dir| *dir != self.scenarios.all[scenario].root().dir);
            }
            finding
        };
        let finish = |(key, entry): (&FindingKey, &Entry)| {
            let still_seen = |&scenario: &usize| {
                Some((scenario, statuses[scenario].findings.diagnostics.get(key)?))
            };
            let failing: Vec<(usize, &ScenarioDiagnostic)> =
                entry.seen_in.iter().filter_map(still_seen).collect();
            let mut finding = entry.finding.clone();
            let is_repaired_in_part =
                finding.fix.is_some() && (1..entry.seen_in.len()).contains(&failing.len());
            if !is_repaired_in_part {
                return vec![if finding.fix.is_some() {
                    finding
                } else {
                    unfixed(key, entry, finding, entry.seen_in[0])
                }];
            }
            let seen_in: Vec<usize> = failing.iter().map(|(scenario, _)| *scenario).collect();
            let rest = Finding {
                location: finding.location.clone(),
                codemod: finding.codemod,
                ..self.describe(key, failing[0].1, &seen_in)
            };
            let repaired = entry.seen_in.iter().filter(|scenario| !seen_in.contains(scenario));
            let repaired: BTreeSet<_> =
                repaired.map(|&it| &self.scenarios.all[it].root().dir).collect();
            finding.roots.retain(|root| repaired.contains(root));
            vec![finding, unfixed(key, entry, rest, seen_in[0])]
        };
        self.entries
            .par_iter()
            .flat_map_iter(finish)
            .filter(|finding| !finding.roots.is_empty())
            .collect()
    }
}

impl Entry {
    fn is_wanted(&mut self, observer: &dyn Observer) -> bool {
        *self.wanted.get_or_insert_with(|| observer.wants(&self.finding))
    }

    /// A refactor that was declined stays so, even once the blocks that it resembled are gone.
    fn awaits_fix(&self) -> bool {
        self.finding.fix.is_none() && !(self.closed && self.finding.level == Level::Note)
    }

    fn set_fix(&mut self, fix: &Fix) {
        self.finding.codemod = Some(fix.codemod);
        self.finding.fix = Some(fix.clone());
        add_new(&mut self.finding.notes, &fix.notes);
        self.closed = true;
    }
}
