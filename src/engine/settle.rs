//! Takes drafts to proved fixes: all at once where that holds, and otherwise one by one.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;

use super::draft::{self, Draft, add_new, why_not_writable};
use super::proof::{Consequences, DeployedAt, moved_blocks};
use super::subject::Subjects;
use super::survey::{Site, Survey};
use super::verify::Verified;
use super::work::{Work, file_changes};
use super::{Fix, Level, Move, Options, Risk};
use crate::edit::{ChangeSet, FileChange};
use crate::workspace::Tree;

/// The most steps that one fix may take, and the most drafts tried for it.
const MOST_STEPS: usize = 6;
const MOST_TRIES: usize = 24;

/// One version of the tree, and what is known of each subject in it.
pub struct Bench<'a> {
    /// As it was read.
    pub original: &'a Tree,
    pub tree: &'a Arc<Tree>,
    pub subjects: &'a Subjects,
    pub standings: &'a [Standing],
    pub options: &'a Options,
}

#[derive(Clone)]
pub struct Standing {
    pub survey: Arc<Survey>,
    pub deployed_at: DeployedAt,
}

/// Proved fixes, and the tree that they leave.
pub struct Settlement {
    pub fixes: Vec<(Site, Fix)>,
    pub changes: Vec<FileChange>,
    /// Those of the subjects that the changes reach.
    pub standings: BTreeMap<usize, Standing>,
    /// Other inputs tell the new code from the old.
    differs: bool,
}

type Surveys = BTreeMap<usize, Survey>;

impl Bench<'_> {
    /// Proves `drafts`, which do not conflict, with one evaluation of each subject. On failure,
    /// gives the sites that are to blame where it can tell.
    pub fn together(&self, drafts: &[(Site, Draft)]) -> Result<Settlement, Vec<Site>> {
        let mut merged = ChangeSet::default();
        let conflicting =
            drafts.iter().filter(|(_, draft)| merged.merge(&draft.proposal.changes).is_err());
        let conflicting: Vec<Site> = conflicting.map(|(site, _)| site.clone()).collect();
        if !conflicting.is_empty() {
            return Err(conflicting);
        }
        let work = Work::on(self.tree).with(&merged).map_err(|_| Vec::new())?;
        let surveys = self.surveys(&work);
        let uncured =
            drafts.iter().filter(|(site, draft)| !self.uncured(site, draft, &surveys).is_empty());
        let uncured: Vec<Site> = uncured.map(|(site, _)| site.clone()).collect();
        if !uncured.is_empty() || !self.gained(&surveys).is_empty() {
            return Err(uncured);
        }
        let plain: Vec<Draft> = drafts.iter().map(|(_, draft)| draft.clone()).collect();
        let (Verified { consequences, differing, .. }, standings) =
            self.prove(&work, &plain, surveys).map_err(|_| Vec::new())?;
        // Alone, each shows whether the difference is its own, and whether another draft avoids it.
        if !differing.is_empty() {
            let is_narrower = differing.len() < drafts.len();
            return Err(differing
                .iter()
                .filter(|_| is_narrower)
                .map(|&it| drafts[it].0.clone())
                .collect());
        }
        let changes = self
            .with_moves(&work, consequences.iter().flat_map(|found| &found.moves))
            .map_err(|_| Vec::new())?
            .changes();
        let alone = |((site, draft), consequences): (&(Site, Draft), Consequences)| {
            let mut changes = draft.proposal.changes.clone();
            changes
                .merge(&self.moves_in(self.tree, &consequences.moves))
                .map_err(|_| Vec::new())?;
            Ok((
                site.clone(),
                self.fix(
                    draft,
                    file_changes(self.tree, &changes).map_err(|_| Vec::new())?,
                    consequences,
                ),
            ))
        };
        let mut fixes: Vec<_> =
            drafts.par_iter().zip(consequences).map(alone).collect::<Result<_, Vec<Site>>>()?;
        share(&mut fixes);
        Ok(Settlement { fixes, changes, standings, differs: false })
    }

    /// The first of `drafts` that can be proved, with whatever further steps it takes. One that
    /// differs for other inputs is the last resort. An error is
    /// why the first could not.
    pub fn alone(&self, site: &Site, drafts: &[Draft]) -> Result<Settlement, String> {
        let mut tries = MOST_TRIES;
        self.first_proved(site, &Work::on(self.tree), None, drafts, (MOST_STEPS, &mut tries))
    }

    fn first_proved(
        &self,
        site: &Site,
        work: &Work,
        so_far: Option<&Draft>,
        drafts: &[Draft],
        (steps, tries): (usize, &mut usize),
    ) -> Result<Settlement, String> {
        let (mut first_failure, mut fallback, mut tried) = (None, None, Vec::new());
        for draft in drafts {
            if steps == 0 || *tries == 0 {
                break;
            }
            // Several rules may arrive at the same edit.
            let edited = work.with(&draft.proposal.changes);
            if let Ok(edited) = &edited {
                let effects = &draft.proposal.effects;
                if tried
                    .iter()
                    .any(|(other, declared)| edited.is_same(other) && effects == *declared)
                {
                    continue;
                }
                tried.push((edited.clone(), effects));
            }
            *tries -= 1;
            let whole = so_far.map_or_else(|| draft.clone(), |so_far| followed_by(so_far, draft));
            match edited.and_then(|work| self.finish(site, &work, whole, (steps - 1, tries))) {
                Ok(settlement) if settlement.differs => fallback = fallback.or(Some(settlement)),
                Ok(_) if fallback.is_some() && !draft.proposal.risks.is_empty() => break,
                Ok(settlement) => return Ok(settlement),
                Err(why) => first_failure = first_failure.or(Some(why)),
            }
        }
        fallback
            .ok_or_else(|| first_failure.unwrap_or_else(|| "the plan would still fail".to_owned()))
    }

    fn finish(
        &self,
        site: &Site,
        work: &Work,
        draft: Draft,
        budget: (usize, &mut usize),
    ) -> Result<Settlement, String> {
        let surveys = self.surveys(work);
        let mut open = self.uncured(site, &draft, &surveys);
        open.extend(self.gained(&surveys));
        if let Some((_, next)) = open.first() {
            let wanted = open
                .iter()
                .filter(|(_, site)| site == next)
                .map(|(subject, _)| (*subject, BTreeSet::from([next.clone()])));
            let offer =
                draft::offers(&work.tree, &self.subjects.all, &wanted.collect(), self.options)
                    .remove(next)
                    .unwrap_or_default();
            return self.first_proved(site, work, Some(&draft), &offer.drafts, budget).map_err(
                |why| match offer.notes.first() {
                    _ if next != site => format!("`{}` would then fail", next.address),
                    Some(note) if offer.drafts.is_empty() => {
                        format!("{why}. {}", note.trim_end_matches('.'))
                    }
                    _ => why,
                },
            );
        }
        let (mut verified, standings) = self.prove(work, std::slice::from_ref(&draft), surveys)?;
        let consequences = verified.consequences.pop().unwrap_or_default();
        let changes = self.with_moves(work, &consequences.moves)?.changes();
        Ok(Settlement {
            fixes: vec![(site.clone(), self.fix(&draft, changes.clone(), consequences))],
            changes,
            standings,
            differs: !verified.differing.is_empty(),
        })
    }

    fn surveys(&self, work: &Work) -> Surveys {
        let survey =
            |index: usize| (index, Survey::of(&self.subjects.all[index], &work.tree, self.options));
        self.subjects.reaching(&work.tree, work.paths()).into_par_iter().map(survey).collect()
    }

    /// The subjects that `draft` was to cure of `site` and has not.
    fn uncured(&self, site: &Site, draft: &Draft, surveys: &Surveys) -> Vec<(usize, Site)> {
        let still_wrong = |subject: &&usize| {
            surveys.get(subject).is_none_or(|survey| survey.sightings.contains_key(site))
        };
        draft.cures.iter().filter(still_wrong).map(|&subject| (subject, site.clone())).collect()
    }

    /// Failures that a subject did not have before.
    fn gained(&self, surveys: &Surveys) -> Vec<(usize, Site)> {
        let mut gained = Vec::new();
        for (&subject, survey) in surveys {
            let before = &self.standings[subject].survey.sightings;
            let failing = survey
                .sightings
                .iter()
                .filter(|(_, sighting)| sighting.diagnostic.level >= Level::Warning);
            gained.extend(
                failing
                    .filter(|(site, _)| !before.contains_key(site))
                    .map(|(site, _)| (subject, site.clone())),
            );
        }
        gained
    }

    fn prove(
        &self,
        work: &Work,
        drafts: &[Draft],
        surveys: Surveys,
    ) -> Result<(Verified, BTreeMap<usize, Standing>), String> {
        if let Some(exceeded) = surveys.values().find_map(|survey| survey.exceeded.as_ref()) {
            return Err(format!("tffix cannot evaluate all of `{}`", exceeded.path.display()));
        }
        let mut verified = self.verify(work, drafts)?;
        let standing = |(index, survey): (usize, Survey)| {
            let deployed_at = verified.deployed_at.remove(&index).unwrap_or_default();
            (index, Standing { survey: Arc::new(survey), deployed_at })
        };
        let standings = surveys.into_iter().map(standing).collect();
        Ok((verified, standings))
    }

    fn with_moves<'m>(
        &self,
        work: &Work,
        moves: impl IntoIterator<Item = &'m Move>,
    ) -> Result<Work, String> {
        let blocks = self.moves_in(&work.tree, moves);
        match why_not_writable(&work.tree, &blocks) {
            Some(why) => Err(format!("it needs `moved` blocks. {}", why.trim_end_matches('.'))),
            None if blocks.is_empty() => Ok(work.clone()),
            None => work.with(&blocks),
        }
    }

    fn moves_in<'m>(&self, tree: &Tree, moves: impl IntoIterator<Item = &'m Move>) -> ChangeSet {
        let mut by_module: BTreeMap<_, Vec<&Move>> = BTreeMap::new();
        for entry in moves {
            let module = self.subjects.module_of(&entry.invocation.deployment.root);
            module.into_iter().for_each(|module| by_module.entry(module).or_default().push(entry));
        }
        let mut changes = ChangeSet::default();
        for (module, moves) in by_module {
            let blocks = moved_blocks(moves.iter().map(|entry| (&entry.from, &entry.to)));
            changes.add_moved_blocks(tree.module(module), &blocks);
        }
        changes
    }

    fn fix(&self, draft: &Draft, changes: Vec<FileChange>, consequences: Consequences) -> Fix {
        let reached =
            self.subjects.reaching(self.tree, changes.iter().map(|change| change.path.as_path()));
        let subjects = reached.into_iter().map(|index| &self.subjects.all[index]);
        let roots: BTreeSet<_> = subjects
            .filter(|subject| subject.is_real())
            .map(|subject| subject.root().dir.clone())
            .collect();
        let mut risks: Vec<Risk> = draft.risks().cloned().collect();
        add_new(&mut risks, &consequences.risks);
        Fix {
            id: 0,
            codemod: draft.codemod,
            summary: draft.proposal.summary.clone(),
            risks,
            changes,
            roots: roots.into_iter().collect(),
            moves: consequences.moves,
            secret_moves: consequences.secret_moves,
            deployments: consequences.deployments,
            unlisted: BTreeSet::from_iter(consequences.unlisted).into_iter().collect(),
            accepted: false,
        }
    }
}

/// Numbers `fixes`. Those that make the same edit are one fix, with the risks of all.
fn share(fixes: &mut [(Site, Fix)]) {
    let mut ids = rustc_hash::FxHashMap::default();
    let mut risks = vec![Vec::new(); fixes.len()];
    for (place, (_, fix)) in fixes.iter_mut().enumerate() {
        let edit = |it: &FileChange| (it.path.clone(), it.splice().0, it.splice().1.to_owned());
        fix.id = *ids.entry(Vec::from_iter(fix.changes.iter().map(edit))).or_insert(place);
        add_new(&mut risks[fix.id], &fix.risks);
    }
    fixes.iter_mut().for_each(|(_, fix)| fix.risks.clone_from(&risks[fix.id]));
}

fn followed_by(first: &Draft, next: &Draft) -> Draft {
    let mut whole = first.clone();
    whole.absorb(next);
    whole.later_paths.extend(next.proposal.changes.paths().into_iter().map(Into::into));
    whole.doubt.clone_from(&first.doubt);
    whole.cures.clone_from(&first.cures);
    if !whole.proposal.summary.contains(&next.proposal.summary) {
        whole.proposal.summary =
            format!("{}, and {}", first.proposal.summary, next.proposal.summary);
    }
    whole
}
