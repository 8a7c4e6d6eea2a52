//! The bot's part of the forge, as a run finds it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::bot::checkbox::Checkbox;
use crate::bot::desired_pull::DesiredPull;
use crate::bot::forge::Pull;
use crate::bot::git::Branch;
use crate::bot::marker::{Found, Marker, Stored};

#[derive(Default)]
pub struct Existing {
    pub base: String,
    pub prefix: String,
    /// From the bot's branches into the base branch, newest first: all that are open, and the
    /// closed ones that were looked up.
    pub pulls: Vec<Known>,
    /// Branches with an open pull request that someone aimed at another base.
    pub retargeted: Vec<String>,
    pub branches: BTreeMap<String, Branch>,
    /// Its body, with people's ticks.
    pub dashboard: String,
    /// The branches of the fixes that may have been declined, for all that this run knows.
    pub not_looked_up: BTreeSet<String>,
}

pub struct Known {
    pub pull: Pull,
    pub marker: Found<Marker>,
}

impl Existing {
    pub fn new(
        open_pulls: Vec<Pull>,
        branches: BTreeMap<String, Branch>,
        base: &str,
        prefix: &str,
    ) -> Self {
        let others = open_pulls.iter().filter(|pull| pull.issue.is_open && !pull.targets(base));
        let retargeted = others.map(|pull| pull.branch.clone()).collect();
        let (base, prefix) = (base.to_owned(), prefix.to_owned());
        let mut existing = Self { base, prefix, retargeted, branches, ..Self::default() };
        existing.add(open_pulls);
        existing
    }

    /// One that was open when the run began stays so for the run.
    pub fn add(&mut self, pulls: impl IntoIterator<Item = Pull>) {
        let is_own =
            |pull: &Pull| pull.branch.starts_with(&self.prefix) && pull.targets(&self.base);
        let know = |pull: Pull| Known { marker: Marker::find(&pull.issue.body), pull };
        self.pulls.extend(pulls.into_iter().filter(is_own).map(know));
        self.pulls.sort_by_key(|known| Reverse(known.pull.issue.number));
        self.pulls.dedup_by_key(|known| known.pull.issue.number);
    }

    pub fn has_open_pull(&self, branch: &str) -> bool {
        self.pulls.iter().any(|known| known.pull.branch == branch && known.pull.issue.is_open)
    }

    /// The last pull request with the fix of `desired`, if someone closed it.
    pub fn declined(&self, desired: &DesiredPull) -> Option<&Known> {
        let is_same = |known: &&Known| {
            known.marker().is_some_and(|it| it.fingerprint == desired.marker.fingerprint)
        };
        self.pulls.iter().find(is_same).filter(|known| known.is_declined())
    }

    pub fn is_asked_for(&self, desired: &DesiredPull) -> bool {
        desired.boxes().iter().any(|it| it.is_ticked(&self.dashboard))
    }

    /// What people have asked for opens first, and then what is safe.
    pub fn place_in_queue(&self, desired: &DesiredPull) -> impl Ord + use<> {
        (!self.is_asked_for(desired), desired.marker.is_unsafe)
    }
}

impl Known {
    pub fn marker(&self) -> Option<&Marker> {
        if let Found::Current(marker) = &self.marker { Some(marker) } else { None }
    }

    pub fn is_handed_back(&self) -> bool {
        Checkbox::Regenerate.is_ticked(&self.pull.issue.body)
    }

    fn is_declined(&self) -> bool {
        let is_closed = !self.pull.issue.is_open && !self.pull.is_merged;
        is_closed && self.marker().is_some_and(|marker| !marker.withdrawn)
    }
}
