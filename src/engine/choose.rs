//! Chooses the candidates that become fixes: all at once if they pass verification, or else one by one.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use rayon::prelude::*;

use super::candidate::{self, Candidate, why_not_writable};
use super::detect::{FindingKey, ScenarioFindings};
use super::edited_tree::{EditedTree, file_changes};
use super::log::{Log, reasons};
use super::scenario::Scenario;
use super::verify::{Consequences, ScenarioStatus, Verification, Verifier, moved_blocks};
use super::{Fix, Level, Move, Risk};
use crate::edit::{ChangeSet, FileChange};
use crate::rewrite::add_new;
use crate::workspace::{Module, Tree};

/// The most steps that one fix may take, and the most candidates tried for it.
const MOST_STEPS: usize = 6;
const MOST_TRIES: usize = 24;

const STILL_FAILS: &str = "the plan would still fail";

/// Verified fixes, and the tree that they leave.
pub struct VerifiedFixes {
    pub fixes: Vec<(FindingKey, Fix)>,
    pub changes: Vec<FileChange>,
    /// Those of the scenarios that the changes reach.
    pub statuses: BTreeMap<usize, ScenarioStatus>,
    /// Other inputs tell the new code from the old, or it has another risk that may be avoided.
    is_last_resort: bool,
}

/// Why candidates cannot be verified together.
pub struct BatchFailure {
    /// Empty where there is no telling which.
    pub blamed: Vec<FindingKey>,
    /// A clause.
    pub why: String,
    /// They only stand in the way of others.
    pub is_conflict: bool,
}

impl From<String> for BatchFailure {
    fn from(why: String) -> Self {
        Self { blamed: Vec::new(), why, is_conflict: false }
    }
}

type FindingsByScenario = BTreeMap<usize, ScenarioFindings>;
/// The findings that each scenario is to lose.
type Repairs = BTreeMap<usize, BTreeSet<FindingKey>>;

impl Verifier<'_> {
    /// Verifies `candidates` with one evaluation of each scenario.
    pub fn verify_together(
        &self,
        candidates: &[(FindingKey, Candidate)],
    ) -> Result<VerifiedFixes, BatchFailure> {
        let blame = |blamed, why: &str| Err(BatchFailure { blamed, ..why.to_owned().into() });
        let conflict = |blamed, why: &str| {
            Err(BatchFailure { blamed, why: why.to_owned(), is_conflict: true })
        };
        let mut merged = ChangeSet::default();
        let conflicting = candidates
            .iter()
            .filter(|(_, candidate)| merged.merge(&candidate.proposal.changes).is_err());
        let conflicting: Vec<FindingKey> = conflicting.map(|(key, _)| key.clone()).collect();
        if !conflicting.is_empty() {
            return conflict(conflicting, "the edits conflict");
        }
        // A format hides from the comparison the deployed values that old keys are made from.
        let formatting =
            candidates.iter().filter(|(_, it)| !it.proposal.effects.formatted.is_empty());
        let formatting = Vec::from_iter(formatting.map(|(key, _)| key.clone()));
        if !formatting.is_empty() && candidates.iter().any(|(_, it)| it.needs_state()) {
            return conflict(formatting, "another needs the state");
        }
        let edited_tree = EditedTree::on(self.tree).with(&merged)?;
        let repairs = repairs_of(candidates.iter().map(|(key, candidate)| (key, candidate)));
        let mut findings_after = self.detect_repaired(&edited_tree, &repairs);
        let unrepaired = candidates.iter().filter(|(key, candidate)| {
            !self.unrepaired(key, candidate, &findings_after).is_empty()
        });
        let unrepaired: Vec<FindingKey> = unrepaired.map(|(key, _)| key.clone()).collect();
        if !unrepaired.is_empty() {
            return blame(unrepaired, STILL_FAILS);
        }
        findings_after.extend(self.detect_elsewhere(&edited_tree, &repairs));
        if !self.new_failures(&findings_after).is_empty() {
            return blame(Vec::new(), STILL_FAILS);
        }
        let plain: Vec<Candidate> =
            candidates.iter().map(|(_, candidate)| candidate.clone()).collect();
        let (Verification { consequences, differing, .. }, statuses) =
            self.verify_with_statuses(&edited_tree, &plain, findings_after)?;
        // Alone, each shows whether the difference is its own, and whether another candidate avoids it.
        if !differing.is_empty() {
            let blamed = differing.iter().filter(|_| differing.len() < candidates.len());
            let blamed = blamed.map(|&it| candidates[it].0.clone()).collect();
            return blame(blamed, "the result differs for other inputs");
        }
        let moves = consequences.iter().flat_map(|found| &found.moves);
        let changes = self.with_moves(&edited_tree, moves)?.changes();
        let alone = |((key, candidate), consequences): (&(FindingKey, Candidate), Consequences)| {
            let mut changes = candidate.proposal.changes.clone();
            let moves = self.moves_in(self.tree, &consequences.moves);
            changes.merge(&moves).map_err(|_| "its edits conflict with its `moved` blocks")?;
            let changes = file_changes(self.tree, &changes)?;
            Ok((key.clone(), self.fix(candidate, &edited_tree.tree, changes, consequences)))
        };
        let fixes = candidates.par_iter().zip(consequences).map(alone);
        let mut fixes = fixes.collect::<Result<Vec<_>, String>>()?;
        number_fixes(&mut fixes);
        Ok(VerifiedFixes { fixes, changes, statuses, is_last_resort: false })
    }

    /// The first of `candidates` that can be verified, with whatever further steps it takes. One that
    /// differs for other inputs is the last resort. An error is why the first could not.
    pub fn verify_alone(
        &self,
        key: &FindingKey,
        candidates: &[Candidate],
    ) -> Result<VerifiedFixes, String> {
        let mut tries = MOST_TRIES;
        self.first_verified(
            key,
            &EditedTree::on(self.tree),
            None,
            candidates,
            (MOST_STEPS, &mut tries),
        )
    }

    fn first_verified(
        &self,
        key: &FindingKey,
        edited_tree: &EditedTree,
        so_far: Option<&Candidate>,
        candidates: &[Candidate],
        (steps, tries): (usize, &mut usize),
    ) -> Result<VerifiedFixes, String> {
        let (mut first_failure, mut fallback, mut tried) = (None, None, Vec::new());
        let log = Log::of(self.tree, key);
        for candidate in candidates {
            if steps == 0 || *tries == 0 {
                candidate.log(log, "dropped, with those after it: too many steps or tries");
                break;
            }
            // Several rules may arrive at the same edit.
            let next_tree = edited_tree.with(&candidate.proposal.changes);
            if let Ok(next_tree) = &next_tree {
                let effects = &candidate.proposal.effects;
                if tried
                    .iter()
                    .any(|(other, declared)| next_tree.is_same(other) && effects == *declared)
                {
                    candidate.log(log, "dropped: an earlier proposal made the same edit");
                    continue;
                }
                tried.push((next_tree.clone(), effects));
            }
            *tries -= 1;
            let whole =
                so_far.map_or_else(|| candidate.clone(), |so_far| followed_by(so_far, candidate));
            match next_tree.and_then(|edited_tree| {
                self.verify_or_continue(key, &edited_tree, whole, (steps - 1, tries))
            }) {
                Ok(verified) if verified.is_last_resort => {
                    let why = reasons(&verified.fixes[0].1.risks);
                    candidate.log(log, format_args!("last resort: {why}"));
                    fallback = fallback.or(Some(verified));
                }
                Ok(_) if fallback.is_some() && !candidate.proposal.risks.is_empty() => {
                    candidate.log(log, "dropped: it is unsafe too, and the last resort came first");
                    break;
                }
                Ok(verified) => return Ok(verified),
                Err(why) => {
                    candidate.log(log, format_args!("dropped: failed verification: {why}"));
                    first_failure = first_failure.or(Some(why));
                }
            }
        }
        fallback.ok_or_else(|| first_failure.unwrap_or_else(|| STILL_FAILS.to_owned()))
    }

    fn verify_or_continue(
        &self,
        key: &FindingKey,
        edited_tree: &EditedTree,
        candidate: Candidate,
        budget: (usize, &mut usize),
    ) -> Result<VerifiedFixes, String> {
        let repairs = repairs_of([(key, &candidate)]);
        let mut findings_after = self.detect_repaired(edited_tree, &repairs);
        let mut open = self.unrepaired(key, &candidate, &findings_after);
        if open.is_empty() {
            findings_after.extend(self.detect_elsewhere(edited_tree, &repairs));
        }
        open.extend(self.new_failures(&findings_after));
        if let Some((_, next)) = open.first() {
            let log = Log::of(self.tree, key);
            candidate.log(log, format_args!("needs a further step: `{}` fails", next.address));
            let wanted = open
                .iter()
                .filter(|(_, key)| key == next)
                .map(|(scenario, _)| (*scenario, BTreeSet::from([next.clone()])));
            let answer = candidate::ask_codemods(
                &edited_tree.tree,
                &self.scenarios.all,
                &wanted.collect(),
                self.options,
            )
            .remove(next)
            .unwrap_or_default();
            return self
                .first_verified(key, edited_tree, Some(&candidate), &answer.candidates, budget)
                .map_err(|why| match answer.notes.first() {
                    _ if next != key => format!("`{}` would then fail", next.address),
                    Some(note) if answer.candidates.is_empty() => {
                        format!("{why}. {}", note.trim_end_matches('.'))
                    }
                    _ => why,
                });
        }
        let (mut verification, statuses) = self.verify_with_statuses(
            edited_tree,
            std::slice::from_ref(&candidate),
            findings_after,
        )?;
        let consequences = verification.consequences.pop().unwrap_or_default();
        let changes = self.with_moves(edited_tree, &consequences.moves)?.changes();
        let is_last_resort = consequences.is_last_resort || !verification.differing.is_empty();
        Ok(VerifiedFixes {
            fixes: vec![(
                key.clone(),
                self.fix(&candidate, &edited_tree.tree, changes.clone(), consequences),
            )],
            changes,
            statuses,
            is_last_resort,
        })
    }

    fn detect_repaired(&self, edited_tree: &EditedTree, repairs: &Repairs) -> FindingsByScenario {
        self.in_each_reached(edited_tree, |index, scenario| {
            let (keys, tree) = (repairs.get(&index)?, &edited_tree.tree);
            Some(ScenarioFindings::after_repair(keys, scenario, tree, self.options))
        })
    }

    fn detect_elsewhere(&self, edited_tree: &EditedTree, repairs: &Repairs) -> FindingsByScenario {
        self.in_each_reached(edited_tree, |index, scenario| {
            let findings = || ScenarioFindings::of(scenario, &edited_tree.tree, self.options);
            (!repairs.contains_key(&index)).then(findings)
        })
    }

    /// Each thread starts with the scenarios that it has evaluated before.
    fn in_each_reached(
        &self,
        edited_tree: &EditedTree,
        detect: impl Fn(usize, &Scenario) -> Option<ScenarioFindings> + Sync,
    ) -> FindingsByScenario {
        let reached = self.scenarios.reaching(&edited_tree.tree, edited_tree.paths());
        let (count, waiting) = (reached.len(), Mutex::new(Vec::from_iter(reached)));
        let take = |_| {
            let (mut waiting, thread) = (waiting.lock().ok()?, rayon::current_thread_index());
            let own = waiting.iter().position(|&it| self.statuses[it].findings.thread == thread);
            own.map(|place| waiting.remove(place)).or_else(|| waiting.pop())
        };
        let each = |index: usize| Some((index, detect(index, &self.scenarios.all[index])?));
        (0..count).into_par_iter().with_max_len(1).filter_map(take).filter_map(each).collect()
    }

    /// The scenarios that `candidate` was to repair, and that still have the finding.
    fn unrepaired(
        &self,
        key: &FindingKey,
        candidate: &Candidate,
        findings_after: &FindingsByScenario,
    ) -> Vec<(usize, FindingKey)> {
        let still_fails = |scenario: &&usize| {
            findings_after
                .get(scenario)
                .is_none_or(|findings| findings.diagnostics.contains_key(key))
        };
        candidate
            .repairs
            .iter()
            .filter(still_fails)
            .map(|&scenario| (scenario, key.clone()))
            .collect()
    }

    /// Failures that a scenario did not have before.
    fn new_failures(&self, findings_after: &FindingsByScenario) -> Vec<(usize, FindingKey)> {
        let mut new_failures = Vec::new();
        for (&scenario, findings) in findings_after {
            let before = &self.statuses[scenario].findings.diagnostics;
            let failing = findings
                .diagnostics
                .iter()
                .filter(|(_, found)| found.diagnostic.level >= Level::Warning);
            new_failures.extend(
                failing
                    .filter(|(key, _)| !before.contains_key(key))
                    .map(|(key, _)| (scenario, key.clone())),
            );
        }
        new_failures
    }

    fn verify_with_statuses(
        &self,
        edited_tree: &EditedTree,
        candidates: &[Candidate],
        findings_after: FindingsByScenario,
    ) -> Result<(Verification, BTreeMap<usize, ScenarioStatus>), String> {
        if let Some(exceeded) =
            findings_after.values().find_map(|findings| findings.exceeded.as_ref())
        {
            return Err(format!("tffix cannot evaluate all of `{}`", exceeded.path.display()));
        }
        let mut verification = self.verify(edited_tree, candidates)?;
        let status = |(index, findings): (usize, ScenarioFindings)| {
            let deployed_at = verification.deployed_at.remove(&index).unwrap_or_default();
            (index, ScenarioStatus { findings: Arc::new(findings), deployed_at })
        };
        let statuses = findings_after.into_iter().map(status).collect();
        Ok((verification, statuses))
    }

    fn with_moves<'m>(
        &self,
        edited_tree: &EditedTree,
        moves: impl IntoIterator<Item = &'m Move>,
    ) -> Result<EditedTree, String> {
        let blocks = self.moves_in(&edited_tree.tree, moves);
        match why_not_writable(&edited_tree.tree, &blocks) {
            Some(why) => Err(format!("it needs `moved` blocks. {}", why.trim_end_matches('.'))),
            None if blocks.is_empty() => Ok(edited_tree.clone()),
            None => edited_tree.with(&blocks),
        }
    }

    fn moves_in<'m>(&self, tree: &Tree, moves: impl IntoIterator<Item = &'m Move>) -> ChangeSet {
        let mut by_module: BTreeMap<_, Vec<&Move>> = BTreeMap::new();
        for entry in moves {
            let module = self.scenarios.module_of(&entry.invocation.deployment.root);
            module.into_iter().for_each(|module| by_module.entry(module).or_default().push(entry));
        }
        let mut changes = ChangeSet::default();
        for (module, moves) in by_module {
            let blocks = moved_blocks(moves.iter().map(|entry| (&entry.from, &entry.to)));
            changes.add_moved_blocks(tree.module(module), &blocks);
        }
        changes
    }

    fn fix(
        &self,
        candidate: &Candidate,
        after: &Tree,
        changes: Vec<FileChange>,
        consequences: Consequences,
    ) -> Fix {
        let reached =
            self.scenarios.reaching(self.tree, changes.iter().map(|change| change.path.as_path()));
        let scenarios = reached.into_iter().map(|index| &self.scenarios.all[index]);
        let roots: BTreeSet<_> = scenarios
            .filter(|scenario| scenario.is_real())
            .map(|scenario| scenario.root().dir.clone())
            .collect();
        let mut risks: Vec<Risk> = candidate.risks().cloned().collect();
        add_new(&mut risks, &consequences.risks);
        let interface = |module: &Module| {
            module.declarations_of("variable").chain(module.declarations_of("output")).count()
        };
        let edited = candidate.modules(self.tree).into_iter().map(|id| self.tree.module(id));
        let grown = edited.filter(|module| interface(after.module(module.id)) > interface(module));
        Fix {
            notes: grown.flat_map(|module| self.tree.to_regenerate(module)).collect(),
            codemod: candidate.codemod,
            summary: candidate.proposal.summary.clone(),
            risks,
            changes,
            roots: roots.into_iter().collect(),
            moves: consequences.moves,
            secret_moves: consequences.secret_moves,
            deployments: consequences.deployments,
            unlisted: BTreeSet::from_iter(consequences.unlisted).into_iter().collect(),
            ..Fix::default()
        }
    }
}

fn repairs_of<'a>(
    candidates: impl IntoIterator<Item = (&'a FindingKey, &'a Candidate)>,
) -> Repairs {
    let mut repairs = Repairs::new();
    for (key, candidate) in candidates {
        for &scenario in &candidate.repairs {
            repairs.entry(scenario).or_default().insert(key.clone());
        }
    }
    repairs
}

/// Numbers `fixes`. Those that make the same edit are one fix, with the risks of all.
fn number_fixes(fixes: &mut [(FindingKey, Fix)]) {
    let mut ids = rustc_hash::FxHashMap::default();
    let mut risks = vec![Vec::new(); fixes.len()];
    for (position, (_, fix)) in fixes.iter_mut().enumerate() {
        let edit = |it: &FileChange| (it.path.clone(), it.splice().0, it.splice().1.to_owned());
        fix.id = *ids.entry(Vec::from_iter(fix.changes.iter().map(edit))).or_insert(position);
        add_new(&mut risks[fix.id], &fix.risks);
    }
    fixes.iter_mut().for_each(|(_, fix)| fix.risks.clone_from(&risks[fix.id]));
}

fn followed_by(first: &Candidate, next: &Candidate) -> Candidate {
    let mut whole = first.clone();
    whole.absorb(next);
    whole.later_paths.extend(next.proposal.changes.paths().into_iter().map(Into::into));
    whole.doubt.clone_from(&first.doubt);
    whole.repairs.clone_from(&first.repairs);
    if !whole.proposal.summary.contains(&next.proposal.summary) {
        whole.proposal.summary =
            format!("{}, and {}", first.proposal.summary, next.proposal.summary);
    }
    whole
}
