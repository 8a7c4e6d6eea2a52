//! The rounds of one attempt: find the matches, take those that fit together, and look again.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use rustc_hash::{FxHashMap, FxHashSet};

use super::edited::EditedSources;
use super::loops::{History, Loop};
use super::origin::Origins;
use super::{RuleOutcome, Run, check};
use crate::edit::ChangeSet;
use crate::engine::candidate::why_not_writable;
use crate::engine::{Finding, Fix, Grounds, Invocation, Level, Move, Risk};
use crate::rewrite::add_new;
use crate::rules::{Check, Edit, Fit, Match, Rule, RuleIndex, Safety, Versions};
use crate::syntax::{Location, Span};
use crate::workspace::{ModuleId, address_of};

/// A rule, and a place in a file as it was read.
type MatchKey = (*const Rule, PathBuf, Span);

pub struct Rounds<'a> {
    run: Run<'a>,
    index: RuleIndex,
    sources: EditedSources<'a>,
    versions: Versions<'a>,
    asks: bool,
    /// No more fixes are being accepted.
    holding_back: bool,
    /// What the check has found against single matches. An error is a clause.
    verdicts: FxHashMap<MatchKey, Result<Risk, String>>,
    skipped: FxHashSet<MatchKey>,
    origins: Origins,
    history: History,
    outcome: RuleOutcome,
}

/// A match that is wanted, and has an edit that may be written.
struct Proposed {
    key: MatchKey,
    rule: &'static Rule,
    module: ModuleId,
    finding: Finding,
    edit: Edit,
    risks: Vec<Risk>,
}

impl<'a> Rounds<'a> {
    pub fn new(run: Run<'a>, index: RuleIndex, sources: EditedSources<'a>, asks: bool) -> Self {
        let (verdicts, skipped, origins, history, outcome) = Default::default();
        let versions = Versions::of(run.group);
        Self {
            run,
            index,
            sources,
            versions,
            asks,
            holding_back: false,
            verdicts,
            skipped,
            origins,
            history,
            outcome,
        }
    }

    pub fn finish(mut self) -> Result<RuleOutcome, Loop> {
        let (mut proposed, mut unfixed) = self.look();
        loop {
            let may_take = |it: &Proposed| {
                it.risks.is_empty() || self.holding_back || self.run.options.unsafe_fixes
            };
            let due = Vec::from_iter(proposed.extract_if(.., |it| may_take(it)));
            if due.is_empty() {
                if !self.holding_back {
                    self.outcome.changes = self.sources.changes();
                }
                // Unsafe fixes are worked out all the same, so that the report can show them.
                self.holding_back = true;
                if proposed.is_empty() {
                    break;
                }
            } else {
                let batch = self.checked(fitting_together(due));
                self.take(batch)?;
                (proposed, unfixed) = self.look();
            }
        }
        // Of several rules about one place the first speaks, and a report adds its advice.
        unfixed.sort_by_key(|(rule, _)| rule.advice().is_some());
        let mut by_place = BTreeMap::new();
        for (rule, finding) in unfixed {
            let place = (finding.location.file.path.clone(), finding.location.span, rule.codemod);
            let advise = |first: &mut Finding| first.notes.extend(rule.advice().map(str::to_owned));
            by_place.entry(place).and_modify(advise).or_insert(finding);
        }
        self.outcome.findings.extend(by_place.into_values());
        Ok(self.outcome)
    }

    /// The matches in the sources as they now are, and the findings that have no fix.
    fn look(&mut self) -> (Vec<Proposed>, Vec<(&'static Rule, Finding)>) {
        let (mut proposed, mut unfixed) = (Vec::new(), Vec::new());
        let matches =
            self.sources.with_sources(|sources| self.index.matches(sources, &|_, _| true));
        for found in matches {
            let fit = self.fit(&found);
            if !self.run.group.tree.is_requested(&found.location.file.path) {
                continue;
            } else if let Fit::None(why) = &fit {
                self.outcome.unfit.insert(found.rule.codemod, why.clone());
                continue;
            }
            let mut finding = self.describe(&found);
            let key = (
                std::ptr::from_ref(found.rule),
                finding.location.file.path.clone(),
                finding.location.span,
            );
            if self.skipped.contains(&key) || !self.run.observer.wants(&finding) {
                continue;
            }
            match self.judged(&key, found.rule, found.edit, fit) {
                Ok((edit, risks)) => {
                    proposed.push(Proposed {
                        key,
                        rule: found.rule,
                        module: found.module,
                        finding,
                        edit,
                        risks,
                    });
                }
                Err(why) => {
                    finding.notes.splice(..0, why);
                    unfixed.push((found.rule, finding));
                }
            }
        }
        (proposed, unfixed)
    }

    /// That of every module which the match has a part in.
    fn fit(&self, found: &Match) -> Fit {
        let paths = found.edit.iter().flat_map(|edit| edit.changes.paths());
        let edited = paths.flat_map(|path| self.run.group.tree.modules_with_file(path));
        let modules = BTreeSet::from_iter(edited.chain([found.module]));
        self.versions.fit(&modules, &found.rule.versions).max(found.fit.clone())
    }

    /// The edit with its risks, or else why there is none.
    fn judged(
        &self,
        key: &MatchKey,
        rule: &Rule,
        edit: Result<Edit, Option<String>>,
        fit: Fit,
    ) -> Result<(Edit, Vec<Risk>), Option<String>> {
        if let (Fit::Some(why), Ok(_) | Err(Some(_))) = (fit, &edit) {
            return Err(Some(format!("The rule is not applied, as {why}.")));
        }
        let edit = edit?;
        if let Some(why) = why_not_writable(&self.sources.edited.tree, &edit.changes) {
            return Err(Some(why));
        } else if ChangeSet::default().merge(&edit.changes).is_err() {
            return Err(Some("Its edits would overlap.".to_owned()));
        }
        let mut risks = edit.risks.clone();
        match self.verdicts.get(key) {
            Some(Ok(risk)) => add_new(&mut risks, std::slice::from_ref(risk)),
            Some(Err(why)) => return Err(Some(format!("The fix is not offered, because {why}."))),
            None => {}
        }
        risks.extend(match &rule.safety {
            Safety::Risk(reason) => Some(Risk::new(reason)),
            Safety::Unstated if !edit.is_proved => Some(Risk::new(format!(
                "tffix cannot prove that the values stay the same, and the rule at {} does not say `safe = true`.",
                rule.place
            ))),
            Safety::Unstated | Safety::Vouched => None,
        });
        Ok((edit, risks))
    }

    fn describe(&mut self, found: &Match) -> Finding {
        let location = match self.sources.original_of(&found.location.file.path) {
            Some(original) => self.origins.locate(&found.location, original),
            None => found.location.clone(),
        };
        let (module, address) = (self.run.group.tree.module(found.module), address_at(&location));
        let mut finding =
            Finding::new(Level::Note, location, address, module.dir.clone(), found.message.clone());
        let roots = self.versions.roots_reaching(module.id);
        if !roots.is_empty() {
            finding.roots = roots.iter().map(|root| root.dir.clone()).collect();
        }
        let (codemod, notes) = (found.rule.codemod, Vec::from_iter(found.rule.note.clone()));
        Finding { codemod: Some(codemod), codemods: vec![codemod], notes, ..finding }
    }

    /// Nothing where the check has found something against one of them, so that they are judged again.
    fn checked(&mut self, mut batch: Vec<Proposed>) -> Vec<Proposed> {
        // What is known to be unsafe goes by itself, so that it hides no risk of the others.
        let judged = Vec::from_iter(batch.extract_if(.., |it| self.verdicts.contains_key(&it.key)));
        if !judged.is_empty() {
            return judged;
        }
        let (known, open) =
            (self.verdicts.len(), batch.iter().filter(|it| it.edit.check != Check::Nothing));
        if self.is_sound(&Vec::from_iter(open)) {
            return batch;
        }
        // Where none is to blame alone, they go one by one.
        batch.truncate(usize::from(self.verdicts.len() == known));
        batch
    }

    /// If not, each that is to blame by itself gets a verdict.
    fn is_sound(&mut self, batch: &[&Proposed]) -> bool {
        let edits = Vec::from_iter(batch.iter().map(|it| (it.module, &it.edit)));
        let verdict =
            (!edits.is_empty()).then(|| check::risk_of(&edits, &self.sources, self.run.scenarios));
        match (verdict.and_then(Result::transpose), batch) {
            (None, _) => return true,
            (Some(verdict), [only]) => drop(self.verdicts.insert(only.key.clone(), verdict)),
            (Some(_), _) => {
                batch.chunks(batch.len().div_ceil(2)).for_each(|half| _ = self.is_sound(half))
            }
        }
        false
    }

    fn take(&mut self, batch: Vec<Proposed>) -> Result<(), Loop> {
        let (mut merged, mut applied) = (ChangeSet::default(), FxHashMap::<_, Vec<_>>::default());
        for one in batch {
            let mut fix = self.fix(&one);
            let Proposed { key, rule, mut finding, edit, .. } = one;
            let is_declined =
                self.asks && fix.accepted && !self.run.observer.accepts(&finding, &fix);
            if is_declined {
                fix.accepted = false;
                self.skipped.insert(key);
            } else if merged.merge(&edit.changes).is_ok() {
                for path in edit.changes.paths() {
                    applied
                        .entry(path.to_owned())
                        .or_default()
                        .push((rule, finding.location.clone()));
                }
            }
            finding.fix = Some(fix);
            self.outcome.findings.push(finding);
        }
        let changes = merged.apply().unwrap_or_default();
        let mut by_file =
            changes.iter().map(|it| (it, applied.get(&it.path).cloned().unwrap_or_default()));
        by_file.clone().try_for_each(|(change, applied)| self.history.record(change, applied))?;
        match self.sources.with(&changes) {
            Ok(next) => self.sources = next,
            Err(_) => {
                let broken =
                    by_file.find(|(it, _)| self.sources.with(std::slice::from_ref(it)).is_err());
                let what = ["writes code that does not parse", "write code that does not parse"];
                broken.map_or(Ok(()), |(_, applied)| Err(Loop::among(&applied, what)))?;
            }
        }
        Ok(())
    }

    fn fix(&self, Proposed { rule, edit, finding, risks, module, .. }: &Proposed) -> Fix {
        let mut risks = risks.clone();
        if self.holding_back && risks.is_empty() {
            risks.push(Risk::on_held_back_fix());
        }
        let roots = self.versions.roots_reaching(*module);
        let moves = edit.moved.iter().flat_map(|(from, to)| {
            let own = roots.iter().filter(|root| root.module == *module);
            own.map(|root| Move {
                invocation: Invocation::in_root(root),
                from: from.clone(),
                to: to.clone(),
            })
        });
        Fix {
            id: self.run.first_fix_id + self.outcome.findings.len(),
            codemod: rule.codemod,
            summary: rule.summary(),
            risks,
            grounds: if edit.is_proved {
                Grounds::Proof
            } else {
                Grounds::Author(rule.place.clone())
            },
            changes: edit.changes.apply().unwrap_or_default(),
            roots: finding.roots.clone(),
            moves: moves.collect(),
            accepted: !self.holding_back,
            ..Fix::default()
        }
    }
}

/// What conflicts with an earlier one is found again in the next round, if it still matches.
fn fitting_together(mut all: Vec<Proposed>) -> Vec<Proposed> {
    let (mut merged, mut claimed) = (ChangeSet::default(), FxHashSet::default());
    all.retain(|Proposed { edit, .. }| {
        let fits = !edit.claims.iter().any(|it| claimed.contains(it))
            && merged.merge(&edit.changes).is_ok();
        claimed.extend(edit.claims.iter().filter(|_| fits).cloned());
        fits
    });
    all
}

/// That of the block or the local which `location` is in.
fn address_at(Location { file, span }: &Location) -> String {
    let Some(block) = file.body.blocks.iter().find(|it| it.span.contains(*span)) else {
        return String::new();
    };
    let local =
        block.body.attributes.iter().find(|it| block.kind == "locals" && it.span.contains(*span));
    local.map_or_else(|| address_of(block), |local| format!("local.{}", local.name))
}
