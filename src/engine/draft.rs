//! Asks the codemods for fixes, and joins what they propose for each caller and root.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::subject::{Subject, Subjects};
use super::survey::{Site, Wrong, for_each_wrong, rests_on};
use super::{Options, Risk};
use crate::codemod::{CODEMODS, named};
use crate::eval::value::Cause;
use crate::eval::{Fault, Inputs};
pub use crate::rewrite::add_new;
use crate::rewrite::{Attempt, Decline, OldKeys, Proposal};
use crate::workspace::{ModuleId, Tree};

/// What the codemods have to say about one site.
#[derive(Default)]
pub struct Offer {
    /// Best first.
    pub drafts: Vec<Draft>,
    /// The first codemod whose kind of fault it is.
    pub codemod: Option<&'static str>,
    /// Why there is no draft, for some root or for all.
    pub notes: Vec<String>,
}

/// A fix that has not been proved.
#[derive(Clone)]
pub struct Draft {
    pub codemod: &'static str,
    pub proposal: Proposal,
    /// The files that its further steps edit.
    pub later_paths: Vec<PathBuf>,
    /// The subjects that it is to cure.
    pub cures: BTreeSet<usize>,
    /// Why the plan might not fail at all. Nothing if it does for some subject.
    pub doubt: Option<Risk>,
}

impl Draft {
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
    pub fn rekeys_real_plan(&self, subjects: &Subjects) -> bool {
        !self.proposal.effects.rekeys.is_empty()
            && self.cures.iter().any(|&it| subjects.all[it].is_real())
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

    /// Adds all of `other` but its edits.
    pub fn absorb(&mut self, other: &Draft) {
        add_new(&mut self.proposal.risks, &other.proposal.risks);
        self.proposal.effects.add(&other.proposal.effects);
        self.cures.extend(&other.cures);
        self.doubt = self.doubt.take().filter(|_| other.doubt.is_some());
    }
}

/// An offer for each site that is wanted of a subject and is still wrong in it.
pub fn offers(
    tree: &Arc<Tree>,
    subjects: &[Subject],
    wanted: &BTreeMap<usize, BTreeSet<Site>>,
    options: &Options,
) -> BTreeMap<Site, Offer> {
    let each = |(&index, sites): (&usize, &BTreeSet<Site>)| {
        offers_in(tree, &subjects[index], index, sites, options)
    };
    let mut by_site: BTreeMap<Site, Vec<Offer>> = BTreeMap::new();
    for (site, offer) in wanted.par_iter().map(each).collect::<Vec<_>>().into_iter().flatten() {
        by_site.entry(site).or_default().push(offer);
    }
    // A refactor cures no failure, so one root's reason against it outweighs the others.
    let whole = |(site, roots): (Site, Vec<Offer>)| {
        let is_refactor = site.detector.and_then(named).is_some_and(|codemod| codemod.opt_in);
        (site, if is_refactor { unanimous(roots) } else { joined(roots) })
    };
    by_site.into_iter().map(whole).collect()
}

fn offers_in(
    tree: &Arc<Tree>,
    subject: &Subject,
    index: usize,
    sites: &BTreeSet<Site>,
    options: &Options,
) -> Vec<(Site, Offer)> {
    let plan = subject.plan(tree);
    let mut asked = FxHashSet::default();
    let mut by_site: BTreeMap<Site, Vec<Offer>> = BTreeMap::new();
    for_each_wrong(subject, &plan, options, Some(sites), &mut |site, wrong| {
        if !sites.contains(&site) {
            return;
        }
        let mut offer = Offer::default();
        match wrong {
            Wrong::Detected(codemod, scope, block, _) => {
                let attempt = codemod
                    .inspection
                    .as_ref()
                    .map_or(Err(Decline::NotApplicable), |found| (found.propose)(scope, block));
                offer.add(codemod.name, attempt, index, None, tree);
            }
            Wrong::Fault(fault) if asked.insert((site.clone(), fault.scope().call_path())) => {
                let doubt = doubt_of(&fault).filter(|_| subject.inputs == Inputs::Given);
                for codemod in
                    CODEMODS.iter().filter(|codemod| options.codemods.contains(&codemod.name))
                {
                    let attempt = codemod.repair.map_or(Err(Decline::NotApplicable), |repair| {
                        repair(&fault, options.settings)
                    });
                    offer.add(codemod.name, attempt, index, doubt.as_ref(), tree);
                }
            }
            Wrong::Fault(_) => return,
        }
        offer.drafts.sort_by_key(|draft| (!draft.proposal.risks.is_empty(), draft.needs_state()));
        by_site.entry(site).or_default().push(offer);
    });
    // One call left failing fails the plan, so within a root it is every call or none.
    by_site.into_iter().map(|(site, calls)| (site, unanimous(calls))).collect()
}

/// The offers joined, with no draft unless each has one.
fn unanimous(offers: Vec<Offer>) -> Offer {
    let complete = offers.iter().all(|offer| !offer.drafts.is_empty());
    let offer = joined(offers);
    if complete { offer } else { Offer { drafts: Vec::new(), ..offer } }
}

fn doubt_of(fault: &Fault<'_>) -> Option<Risk> {
    let doubt = fault.doubt.as_ref()?;
    let is_variable = doubt.origin.cause == Cause::Input && doubt.origin.name.starts_with("var.");
    Some(Risk {
        reason: rests_on(doubt),
        resolved_by_flag: is_variable.then(|| "--var-file FILE".to_owned()),
    })
}

impl Offer {
    fn add(
        &mut self,
        codemod: &'static str,
        attempt: Attempt,
        subject: usize,
        doubt: Option<&Risk>,
        tree: &Tree,
    ) {
        let proposals = match attempt {
            Err(Decline::NotApplicable) => return,
            Err(Decline::Because(why)) => {
                self.notes.push(why);
                Vec::new()
            }
            Ok(proposals) => proposals,
        };
        self.codemod.get_or_insert(codemod);
        for proposal in proposals.into_iter().filter(|proposal| !proposal.changes.is_empty()) {
            match why_not_writable(tree, &proposal.changes) {
                Some(why) => add_new(&mut self.notes, &[why]),
                None => self.drafts.push(Draft {
                    codemod,
                    proposal,
                    later_paths: Vec::new(),
                    cures: [subject].into(),
                    doubt: doubt.cloned(),
                }),
            }
        }
    }
}

pub fn why_not_writable(tree: &Tree, changes: &crate::edit::ChangeSet) -> Option<String> {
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

/// The first drafts of all as one, then the second ones, and so on. A draft that conflicts with
/// the others is left to a later step, which sees what they wrote.
fn joined(offers: Vec<Offer>) -> Offer {
    let mut all =
        Offer { codemod: offers.iter().find_map(|offer| offer.codemod), ..Offer::default() };
    for offer in offers.iter().filter(|offer| offer.drafts.is_empty()) {
        add_new(&mut all.notes, &offer.notes);
    }
    for rank in 0..offers.iter().map(|offer| offer.drafts.len()).max().unwrap_or(0) {
        let mut ranked =
            offers.iter().filter_map(|offer| offer.drafts.get(rank).or(offer.drafts.first()));
        let Some(mut draft) = ranked.next().cloned() else { continue };
        for other in ranked {
            match draft.proposal.changes.merge(&other.proposal.changes) {
                Ok(()) => draft.absorb(other),
                Err(_) => draft.cures.extend(&other.cures),
            }
        }
        all.drafts.push(draft);
    }
    all
}
