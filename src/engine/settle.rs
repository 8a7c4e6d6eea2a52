//! Takes drafts to proved fixes: all at once where that holds, and otherwise one by one.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;

use super::draft::{self, Draft, add_new, why_not_writable};
use super::proof::{Consequences, DeployedAt, Trial, moved_blocks};
use super::subject::Subjects;
use super::survey::{Site, Survey};
use super::work::Work;
use super::{Fix, Level, Move, Options, Risk};
use crate::edit::{ChangeSet, FileChange};
use crate::workspace::Tree;

/// The most steps that one fix may take, and the most drafts tried for it.
const MOST_STEPS: usize = 6;
const MOST_TRIES: usize = 24;

/// One version of the tree, and what is known of each subject in it.
pub struct Bench<'a> {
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
        let (consequences, standings) =
            self.prove(&work, &plain, surveys).map_err(|_| Vec::new())?;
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
                self.fix(draft, changes.apply().map_err(|_| Vec::new())?, consequences),
            ))
        };
        let fixes =
            drafts.par_iter().zip(consequences).map(alone).collect::<Result<_, Vec<Site>>>()?;
        Ok(Settlement { fixes, changes, standings })
    }

    /// The first of `drafts` that can be proved, with whatever further steps it takes. An error is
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
        let (mut first_failure, mut tried) = (None, Vec::new());
        for draft in drafts {
            if steps == 0 || *tries == 0 {
                break;
            }
            // Several rules may arrive at the same edit.
            let edited = work.with(&draft.proposal.changes);
            if let Ok(edited) = &edited {
                let rekeys = &draft.proposal.rekeys;
                if tried
                    .iter()
                    .any(|(other, other_rekeys)| edited.is_same(other) && rekeys == *other_rekeys)
                {
                    continue;
                }
                tried.push((edited.clone(), rekeys));
            }
            *tries -= 1;
            let whole = so_far.map_or_else(|| draft.clone(), |so_far| followed_by(so_far, draft));
            match edited.and_then(|work| self.finish(site, &work, whole, (steps - 1, tries))) {
                Ok(settlement) => return Ok(settlement),
                Err(why) => first_failure.get_or_insert(why),
            };
        }
        Err(first_failure.unwrap_or_else(|| "the plan would still fail".to_owned()))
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
        let (mut consequences, standings) =
            self.prove(work, std::slice::from_ref(&draft), surveys)?;
        let consequences = consequences.pop().unwrap_or_default();
        let changes = self.with_moves(work, &consequences.moves)?.changes();
        Ok(Settlement {
            fixes: vec![(site.clone(), self.fix(&draft, changes.clone(), consequences))],
            changes,
            standings,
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
                .filter(|(_, sighting)| sighting.detection.level >= Level::Warning);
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
    ) -> Result<(Vec<Consequences>, BTreeMap<usize, Standing>), String> {
        let prove = |(index, survey): (usize, Survey)| {
            let (subject, standing) = (&self.subjects.all[index], &self.standings[index]);
            if let Some(exceeded) = &survey.exceeded {
                return Err(format!("tffix cannot evaluate all of `{}`", exceeded.path.display()));
            }
            let trial = Trial {
                subject,
                index,
                before: self.tree,
                after: &work.tree,
                deployed_at: &standing.deployed_at,
                drafts,
            };
            let proof = trial.prove()?;
            Ok((
                proof.consequences,
                (index, Standing { survey: Arc::new(survey), deployed_at: proof.deployed_at }),
            ))
        };
        let (mut all, mut standings) =
            (vec![Consequences::default(); drafts.len()], BTreeMap::new());
        for proved in surveys.into_par_iter().map(prove).collect::<Vec<Result<_, String>>>() {
            let (consequences, standing) = proved?;
            for (all, mut found) in all.iter_mut().zip(consequences) {
                add_new(&mut all.risks, &found.risks);
                all.moves.append(&mut found.moves);
                all.secret_moves.append(&mut found.secret_moves);
            }
            standings.extend([standing]);
        }
        Ok((all, standings))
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
        let mut by_root: BTreeMap<_, Vec<&Move>> = BTreeMap::new();
        moves.into_iter().for_each(|entry| by_root.entry(&entry.root).or_default().push(entry));
        let mut changes = ChangeSet::default();
        for (dir, moves) in by_root {
            if let Some(subject) = self.subjects.all.iter().find(|subject| subject.root.dir == *dir)
            {
                moved_blocks(tree.module(subject.root.module), &moves, &mut changes);
            }
        }
        changes
    }

    fn fix(&self, draft: &Draft, changes: Vec<FileChange>, consequences: Consequences) -> Fix {
        let reached =
            self.subjects.reaching(self.tree, changes.iter().map(|change| change.path.as_path()));
        let subjects = reached.into_iter().map(|index| &self.subjects.all[index]);
        let roots: BTreeSet<_> = subjects
            .filter(|subject| subject.is_real())
            .map(|subject| subject.root.dir.clone())
            .collect();
        let mut risks: Vec<Risk> = draft.risks().cloned().collect();
        add_new(&mut risks, &consequences.risks);
        if draft
            .proposal
            .rekeys
            .iter()
            .any(|rekey| !self.tree.unreadable_callers(rekey.module).is_empty())
        {
            risks.push(Risk::new("Instance keys change in a module that is also called from a folder which does not parse."));
        }
        Fix {
            id: 0,
            codemod: draft.codemod,
            summary: draft.proposal.summary.clone(),
            risks,
            changes,
            roots: roots.into_iter().collect(),
            moves: consequences.moves,
            secret_moves: consequences.secret_moves,
            accepted: false,
        }
    }
}

fn followed_by(first: &Draft, next: &Draft) -> Draft {
    let mut whole = first.clone();
    whole.absorb(next);
    whole.doubt.clone_from(&first.doubt);
    whole.cures.clone_from(&first.cures);
    if !whole.proposal.summary.contains(&next.proposal.summary) {
        whole.proposal.summary =
            format!("{}, and {}", first.proposal.summary, next.proposal.summary);
    }
    whole
}
