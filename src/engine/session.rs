//! Fixes one group of modules, in rounds, until nothing changes.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;

use super::draft::{self, Draft, Offer};
use super::findings::Ledger;
use super::settle::{Bench, Settlement, Standing};
use super::subject::Subjects;
use super::survey::{Site, Survey};
use super::work::Work;
use super::{Fix, Invocation, Observer, Options, Outcome, Risk};
use crate::workspace::{Group, Tree};

pub fn run(group: &Group, options: &Options, observer: &dyn Observer) -> Outcome {
    let subjects = Subjects::of(group, options.preventive);
    let tree = Arc::new(group.tree.clone());
    let standing = |subject| Standing {
        survey: Arc::new(Survey::of(subject, &tree, options)),
        deployed_at: Arc::default(),
    };
    let standings: Vec<Standing> = subjects.all.par_iter().map(standing).collect();
    let unfollowed: BTreeSet<_> =
        standings.iter().flat_map(|standing| &standing.survey.unfollowed_calls).collect();
    let unfollowed_calls = unfollowed.len();
    let mut surveyed = subjects.all.iter().zip(&standings);
    let downloader = surveyed.find(|(_, standing)| !standing.survey.unfollowed_calls.is_empty());
    let downloader = downloader.map(|(it, _)| Invocation::of(&it.deployment, &tree).program);
    let mut problems: Vec<_> =
        standings.iter().filter_map(|standing| standing.survey.exceeded.clone()).collect();

    let mut session = Session {
        ledger: Ledger::new(&tree, &subjects, observer),
        original: &tree,
        work: Work::on(&tree),
        subjects: &subjects,
        options,
        observer,
        standings,
        holding_back: false,
        unsafe_sites: BTreeSet::new(),
    };
    session.ledger.record(session.standings.iter().enumerate());
    session.fix_all();
    let accepted = session.work.clone();
    // Unsafe fixes are worked out all the same, so that the report can show them.
    session.holding_back = true;
    session.unsafe_sites.clear();
    session.fix_all();

    problems.extend(
        subjects.all.iter().filter_map(|subject| subject.deployment.state_problem().cloned()),
    );
    let findings = session.ledger.into_findings(&session.standings, &accepted.tree);
    Outcome { findings, changes: accepted.changes(), problems, unfollowed_calls, downloader }
}

struct Session<'a> {
    subjects: &'a Subjects,
    options: &'a Options,
    observer: &'a dyn Observer,
    ledger: Ledger<'a>,
    original: &'a Tree,
    work: Work,
    standings: Vec<Standing>,
    /// No more fixes are being accepted.
    holding_back: bool,
    /// Sites that wait until unsafe fixes are worked out.
    unsafe_sites: BTreeSet<Site>,
}

/// Sites whose first drafts reach the same subjects.
type Cluster = Vec<(Site, Vec<Draft>)>;

enum Verdict {
    Settled(Settlement),
    Rejected(Site, String),
}

impl Session<'_> {
    fn fix_all(&mut self) {
        loop {
            let clusters = self.clusters();
            if clusters.is_empty() {
                return;
            }
            let bench = Bench {
                original: self.original,
                tree: &self.work.tree,
                subjects: self.subjects,
                standings: &self.standings,
                options: self.options,
            };
            let verdicts: Vec<Verdict> =
                clusters.par_iter().map(|cluster| judge(&bench, cluster)).collect();
            self.take(verdicts);
        }
    }

    fn wants_only_safe(&self) -> bool {
        !self.holding_back && !self.options.unsafe_fixes
    }

    /// What to prove in this round. Clusters have no subject in common.
    fn clusters(&mut self) -> Vec<Cluster> {
        let mut offers: Vec<(Site, Offer)> = self.offers().into_iter().collect();
        offers.retain(|(site, offer)| self.ledger.weigh(site, offer));
        let is_plainly_unsafe = |draft: &Draft| {
            let lacks_state = |&subject: &usize| {
                let subject = &self.subjects.all[subject];
                subject.is_real() && matches!(subject.state(self.original), Ok(None))
            };
            draft.risks().next().is_some()
                || (draft.needs_state() && draft.cures.iter().any(lacks_state))
        };
        if self.wants_only_safe() {
            let held =
                offers.extract_if(.., |(_, offer)| offer.drafts.iter().all(is_plainly_unsafe));
            let held: Vec<Site> = held.map(|(site, _)| site).collect();
            self.unsafe_sites.extend(held);
        }
        let reviewing = self.observer.reviews_fixes() && !self.holding_back;
        let (mut clusters, mut cluster_of): (Vec<Cluster>, BTreeMap<usize, usize>) =
            Default::default();
        for (site, offer) in offers {
            let reached =
                self.subjects.reaching(&self.work.tree, offer.drafts[0].proposal.changes.paths());
            let met: BTreeSet<usize> =
                reached.iter().filter_map(|subject| cluster_of.get(subject).copied()).collect();
            let is_closed = |&place: &usize| {
                clusters[place].first().is_some_and(|(first, _)| first.latent != site.latent)
            };
            if !met.is_empty() && (reviewing || met.iter().any(is_closed)) {
                continue;
            }
            let place = met.first().copied().unwrap_or(clusters.len());
            clusters.resize_with(clusters.len().max(place + 1), Vec::new);
            if met.len() > 1 {
                let absorbed: Cluster = met
                    .iter()
                    .skip(1)
                    .flat_map(|&other| std::mem::take(&mut clusters[other]))
                    .collect();
                clusters[place].extend(absorbed);
                cluster_of
                    .values_mut()
                    .filter(|other| met.contains(other))
                    .for_each(|other| *other = place);
            }
            cluster_of.extend(reached.into_iter().map(|subject| (subject, place)));
            clusters[place].push((site, offer.drafts));
        }
        clusters.retain(|cluster| !cluster.is_empty());
        clusters
    }

    fn offers(&self) -> BTreeMap<Site, Offer> {
        let is_open = |site: &&Site| {
            (self.options.preventive || !site.latent)
                && self.ledger.is_open(site)
                && !self.unsafe_sites.contains(site)
        };
        let open = |(subject, standing): (usize, &Standing)| {
            let sites: BTreeSet<Site> =
                standing.survey.sightings.keys().filter(is_open).cloned().collect();
            (!sites.is_empty()).then_some((subject, sites))
        };
        let wanted = self.standings.iter().enumerate().filter_map(open).collect();
        draft::offers(&self.work.tree, &self.subjects.all, &wanted, self.options)
    }

    fn take(&mut self, verdicts: Vec<Verdict>) {
        let (mut changes, mut changed) = (Vec::new(), BTreeSet::new());
        for verdict in verdicts {
            match verdict {
                Verdict::Rejected(site, why) => self.ledger.reject(&site, &why),
                // Its later steps reached into another cluster, so its proof is out of date.
                Verdict::Settled(settlement)
                    if settlement.standings.keys().any(|subject| changed.contains(subject)) => {}
                Verdict::Settled(mut settlement) => {
                    if self.admits(&mut settlement) {
                        changed.extend(settlement.standings.keys().copied());
                        changes.append(&mut settlement.changes);
                        self.adopt(settlement);
                    }
                }
            }
        }
        // Each file has been parsed in its proof.
        if let Ok(work) = self.work.with_files(&changes) {
            self.work = work;
        }
    }

    fn admits(&mut self, settlement: &mut Settlement) -> bool {
        let risky: Vec<Site> = settlement
            .fixes
            .iter()
            .filter(|(_, fix)| !fix.is_safe())
            .map(|(site, _)| site.clone())
            .collect();
        if self.wants_only_safe() && !risky.is_empty() {
            self.unsafe_sites.extend(risky);
            return false;
        }
        if self.holding_back {
            let reason = "It builds on another fix that is held back.";
            settlement
                .fixes
                .iter_mut()
                .filter(|(_, fix)| fix.is_safe())
                .for_each(|(_, fix)| fix.risks.push(Risk::new(reason)));
            return true;
        }
        let declined = |(site, fix): &(Site, Fix)| {
            self.observer.reviews_fixes()
                && self
                    .ledger
                    .finding(site)
                    .is_some_and(|finding| !self.observer.accepts(finding, fix))
        };
        if settlement.fixes.iter().any(declined) {
            self.ledger.attach(std::mem::take(&mut settlement.fixes), &[]);
            return false;
        }
        settlement.fixes.iter_mut().for_each(|(_, fix)| fix.accepted = true);
        true
    }

    fn adopt(&mut self, settlement: Settlement) {
        let mut cured = Vec::new();
        for (&subject, standing) in &settlement.standings {
            let before = std::mem::replace(&mut self.standings[subject], standing.clone());
            let gone = before
                .survey
                .sightings
                .keys()
                .filter(|site| !standing.survey.sightings.contains_key(site));
            cured.extend(gone.map(|site| (subject, site.clone())));
        }
        self.ledger.attach(settlement.fixes, &cured);
        self.ledger
            .record(settlement.standings.iter().map(|(&subject, standing)| (subject, standing)));
    }
}

fn judge(bench: &Bench<'_>, cluster: &Cluster) -> Verdict {
    if let [(site, drafts)] = &cluster[..] {
        return bench
            .alone(site, drafts)
            .map_or_else(|why| Verdict::Rejected(site.clone(), why), Verdict::Settled);
    }
    let mut firsts: Vec<(Site, Draft)> =
        cluster.iter().map(|(site, drafts)| (site.clone(), drafts[0].clone())).collect();
    // What conflicts or needs another step waits for a later round. Halving finds what else is to blame.
    while firsts.len() > 1 {
        match bench.together(&firsts) {
            Ok(settlement) => return Verdict::Settled(settlement),
            Err(blamed) if blamed.is_empty() => firsts.truncate(firsts.len() / 2),
            Err(blamed) => firsts.retain(|(site, _)| !blamed.contains(site)),
        }
    }
    let place = firsts
        .first()
        .and_then(|(first, _)| cluster.iter().position(|(site, _)| site == first))
        .unwrap_or(0);
    judge(bench, &cluster[place..=place].to_vec())
}
