//! One finding for each site, and what has become of it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::draft::{Offer, add_new};
use super::settle::Standing;
use super::subject::Subjects;
use super::survey::{Sighting, Site};
use super::targets::Planner;
use super::{Finding, Fix, Invocation, Level, Observer};
use crate::workspace::Tree;

const MOST_OBSTACLES: usize = 3;
const NO_REWRITE: &str = "No enabled codemod can tell from the source what the instances will be, so they must come from an earlier apply.";

pub struct Ledger<'a> {
    /// As it was read.
    tree: Arc<Tree>,
    subjects: &'a Subjects,
    observer: &'a dyn Observer,
    entries: BTreeMap<Site, Entry>,
    next_fix_id: usize,
}

struct Entry {
    finding: Finding,
    /// The subjects that it was first seen in, the one that it is described by first.
    seen_in: Vec<usize>,
    /// Whether the user wants it, once the observer has been asked.
    wanted: Option<bool>,
    closed: bool,
    /// Why a root has no fix.
    obstacles: Vec<String>,
}

impl<'a> Ledger<'a> {
    pub fn new(tree: &Arc<Tree>, subjects: &'a Subjects, observer: &'a dyn Observer) -> Self {
        Self {
            tree: Arc::clone(tree),
            subjects,
            observer,
            entries: BTreeMap::new(),
            next_fix_id: 0,
        }
    }

    /// Adds the sites that are new, and concern the paths that the user named.
    pub fn record<'s>(&mut self, standings: impl Iterator<Item = (usize, &'s Standing)>) {
        let mut new: BTreeMap<&Site, Vec<(usize, &Sighting)>> = BTreeMap::new();
        for (subject, standing) in standings {
            let sightings = standing
                .survey
                .sightings
                .iter()
                .filter(|(site, _)| !self.entries.contains_key(site));
            for (site, sighting) in
                sightings.filter(|(site, sighting)| self.is_requested(site, sighting))
            {
                new.entry(site).or_default().push((subject, sighting));
            }
        }
        for (site, mut sightings) in new {
            sightings.sort_by_key(|(_, sighting)| std::cmp::Reverse(sighting.diagnostic.level));
            let seen_in: Vec<usize> = sightings.iter().map(|(subject, _)| *subject).collect();
            let finding = self.describe(site, sightings[0].1, &seen_in);
            self.entries.insert(
                site.clone(),
                Entry { finding, seen_in, wanted: None, closed: false, obstacles: Vec::new() },
            );
        }
    }

    /// A fault counts where it is written and, unless it is latent, wherever its cause is.
    fn is_requested(&self, site: &Site, sighting: &Sighting) -> bool {
        let causes =
            sighting.diagnostic.trace.iter().map(|step| &step.location).filter(|_| !site.latent);
        std::iter::once(&sighting.diagnostic.location)
            .chain(causes)
            .any(|place| self.tree.is_requested(&place.file.path))
    }

    fn describe(&self, site: &Site, sighting: &Sighting, seen_in: &[usize]) -> Finding {
        let diagnostic = &sighting.diagnostic;
        let roots: BTreeSet<_> =
            seen_in.iter().map(|&subject| self.subjects.all[subject].root().dir.clone()).collect();
        Finding {
            level: diagnostic.level,
            location: diagnostic.location.clone(),
            address: sighting.address.clone(),
            roots: roots.into_iter().collect(),
            message: diagnostic.message.clone(),
            trace: diagnostic.trace.clone(),
            notes: diagnostic.notes.clone(),
            codemod: site.detector,
            fix: None,
            targets: Vec::new(),
            invocation: Invocation::default(),
        }
    }

    pub fn finding(&self, site: &Site) -> Option<&Finding> {
        Some(&self.entries.get(site)?.finding)
    }

    pub fn is_open(&self, site: &Site) -> bool {
        self.entries.get(site).is_some_and(|entry| !entry.closed)
    }

    /// Whether `offer` is worth proving. If not, the site is closed.
    pub fn weigh(&mut self, site: &Site, offer: &Offer) -> bool {
        let Some(entry) = self.entries.get_mut(site) else { return false };
        entry.finding.codemod = offer.drafts.first().map(|draft| draft.codemod).or(offer.codemod);
        entry.obstacles.clone_from(&offer.notes);
        entry.closed = !entry.is_wanted(self.observer) || offer.drafts.is_empty();
        !entry.closed
    }

    pub fn reject(&mut self, site: &Site, why: &str) {
        if let Some(entry) = self.entries.get_mut(site) {
            let codemod = entry.finding.codemod.unwrap_or("a");
            entry.obstacles.push(format!("The `{codemod}` fix is not offered, because {why}."));
            entry.closed = true;
        }
    }

    /// Gives each site its fix, and each that was `cured` along the way a fix that reaches its root.
    pub fn attach(&mut self, mut fixes: Vec<(Site, Fix)>, cured: &[(usize, Site)]) {
        let first_id = self.next_fix_id;
        self.next_fix_id += fixes.len();
        for (site, fix) in &mut fixes {
            fix.id += first_id;
            if let Some(entry) = self.entries.get_mut(site) {
                entry.set_fix(fix);
            }
        }
        let cured_set: BTreeSet<(usize, &Site)> =
            cured.iter().map(|(subject, site)| (*subject, site)).collect();
        for (subject, site) in cured {
            let Some(entry) = self.entries.get_mut(site).filter(|entry| entry.awaits_fix()) else {
                continue;
            };
            let root = &self.subjects.all[*subject].root().dir;
            let nearest = fixes.iter().rev().max_by_key(|(other, fix)| {
                (other.module == site.module, fix.roots.contains(root), !fix.is_safe())
            });
            // A site that other roots still fail at stays open for a fix of its own.
            if let Some((_, fix)) = nearest
                .filter(|_| entry.seen_in.iter().all(|seen| cured_set.contains(&(*seen, site))))
            {
                entry.set_fix(fix);
            }
        }
    }

    /// `standings` are those after every fix, and `accepted` the tree that will be written.
    pub fn into_findings(mut self, standings: &[Standing], accepted: &Arc<Tree>) -> Vec<Finding> {
        let real: BTreeMap<_, _> = (self.entries.iter().filter(|(site, _)| !site.latent))
            .map(|(site, entry)| {
                ((site.module, site.address.clone()), entry.finding.fix.as_ref().map(|fix| fix.id))
            })
            .collect();
        // What fails today is not latent as well, unless hardening it took a fix of its own.
        self.entries.retain(|site, entry| match real.get(&(site.module, site.address.clone())) {
            Some(id) if site.latent => {
                entry.finding.fix.as_ref().is_some_and(|fix| Some(fix.id) != *id)
            }
            _ => true,
        });
        self.entries.retain(|_, entry| entry.is_wanted(self.observer));
        let planners: Vec<OnceLock<Planner<'_>>> =
            self.subjects.all.iter().map(|_| OnceLock::new()).collect();
        let planner = |subject: usize| {
            planners[subject]
                .get_or_init(|| Planner::new(accepted, &self.subjects.all[subject].deployment))
        };
        let unfixed = |site: &Site, entry: &Entry, mut finding: Finding, subject: usize| {
            let (shown, more) = entry.obstacles.split_at(entry.obstacles.len().min(MOST_OBSTACLES));
            add_new(&mut finding.notes, shown);
            finding.notes.extend(
                (!more.is_empty())
                    .then(|| format!("Further reasons, from other calls: {}.", more.len())),
            );
            if finding.level >= Level::Warning && site.detector.is_none() {
                finding.notes.extend(entry.obstacles.is_empty().then(|| NO_REWRITE.to_owned()));
                finding.targets = planner(subject).applies_before(site);
                finding.invocation =
                    Invocation::of(&self.subjects.all[subject].deployment, accepted);
                // The targets are for the root that comes first.
                finding.roots.sort_by_key(|dir| *dir != self.subjects.all[subject].root().dir);
            }
            finding
        };
        let finish = |(site, entry): (&Site, &Entry)| {
            let still_seen =
                |&subject: &usize| Some((subject, standings[subject].survey.sightings.get(site)?));
            let failing: Vec<(usize, &Sighting)> =
                entry.seen_in.iter().filter_map(still_seen).collect();
            let mut finding = entry.finding.clone();
            let is_cured_in_part =
                finding.fix.is_some() && (1..entry.seen_in.len()).contains(&failing.len());
            if !is_cured_in_part {
                return vec![if finding.fix.is_some() {
                    finding
                } else {
                    unfixed(site, entry, finding, entry.seen_in[0])
                }];
            }
            let seen_in: Vec<usize> = failing.iter().map(|(subject, _)| *subject).collect();
            let rest = Finding {
                location: finding.location.clone(),
                codemod: finding.codemod,
                ..self.describe(site, failing[0].1, &seen_in)
            };
            let cured = entry.seen_in.iter().filter(|subject| !seen_in.contains(subject));
            let cured: BTreeSet<_> = cured.map(|&it| &self.subjects.all[it].root().dir).collect();
            finding.roots.retain(|root| cured.contains(root));
            vec![finding, unfixed(site, entry, rest, seen_in[0])]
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
        self.closed = true;
    }
}
