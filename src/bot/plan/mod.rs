//! Decides what to do from what is desired and what the forge has. No I/O.

mod existing;

use anyhow::Result;

pub use self::existing::Existing;
use self::existing::Known;
use super::analysis::Analysis;
use super::desired_pull::DesiredPull;
use super::forge::Pull;
use super::git::Branch;
use super::marker::{Found, Marker};

pub struct Step<'a> {
    pub branch: &'a str,
    pub desired: Option<&'a DesiredPull>,
    pub pull: Option<&'a Pull>,
    pub action: Action<'a>,
}

/// A step, and its pull request if it has one now.
pub type Done<'a> = (&'a Step<'a>, Option<Pull>);

#[derive(Debug, PartialEq, Eq)]
pub enum Action<'a> {
    Open {
        push: bool,
    },
    Update {
        push: bool,
    },
    /// The run that opened it died before it had set labels and reviewers.
    Assign,
    Keep,
    /// Not the bot's to change, for this reason.
    Leave(&'static str),
    /// A limit is reached.
    Wait,
    AwaitApproval,
    Declined,
    Close {
        marker: &'a Marker,
        reason: &'static str,
    },
    /// The run that closed its pull request died before this.
    DeleteBranch,
}

const EDITED: &str = "its branch has someone else's commit";
const NEWER: &str = "a newer tffix manages it";

/// Closes first, to make room. `is_current` tells whether a branch still makes the desired change.
pub fn decide<'a>(
    desired_pulls: &'a [DesiredPull],
    existing: &'a Existing,
    analysis: &Analysis,
    is_current: impl Fn(&Branch, &DesiredPull) -> Result<bool>,
) -> Result<Vec<Step<'a>>> {
    let mut unclaimed: Vec<_> = existing.pulls.iter().filter(|it| it.pull.issue.is_open).collect();
    let mut claim = |matches: &dyn Fn(&Known) -> bool| {
        let index = unclaimed.iter().position(|known| matches(known))?;
        Some(unclaimed.remove(index))
    };
    let by_branch = |desired: &DesiredPull| claim(&|known| known.pull.branch == desired.branch);
    let claims: Vec<_> = desired_pulls.iter().map(by_branch).collect();
    let mut proposed = Vec::new();
    for (desired, claimed) in desired_pulls.iter().zip(claims) {
        let is_same_work = |known: &Known| known.marker().is_some_and(|it| overlaps(it, desired));
        proposed.push(match claimed.or_else(|| claim(&is_same_work)) {
            Some(known) => existing.follow_up(known, desired, analysis, &is_current)?,
            None => existing.start(desired, analysis, &is_current)?,
        });
    }
    let retire = |known| existing.retire(known, desired_pulls, analysis);
    let mut steps: Vec<_> = unclaimed.into_iter().filter_map(retire).chain(proposed).collect();
    let leftovers: Vec<_> = existing.leftovers(&steps).collect();
    steps.extend(leftovers);
    limit(&mut steps, existing, analysis);
    Ok(steps)
}

impl Existing {
    /// For a desired pull request that is open.
    fn follow_up<'a>(
        &self,
        known: &'a Known,
        desired: &'a DesiredPull,
        analysis: &Analysis,
        is_current: impl Fn(&Branch, &DesiredPull) -> Result<bool>,
    ) -> Result<Step<'a>> {
        let step = |action| Ok(Step { desired: Some(desired), ..known.step(action) });
        let is_same = |marker: &&Marker| {
            marker.fingerprint == desired.marker.fingerprint && marker.roots == desired.marker.roots
        };
        let other_fix = known.marker().filter(|marker| !is_same(marker));
        let blind_spot = || other_fix.and_then(|marker| analysis.blind_spot(marker));
        if let Some(reason) = self.why_not_ours(known).or_else(blind_spot) {
            return step(Action::Leave(reason));
        }
        let push =
            known.is_handed_back() || self.needs_push(&known.pull.branch, desired, is_current)?;
        let says_so =
            |marker: &&Marker| marker.is_unsafe == desired.marker.is_unsafe && !marker.withdrawn;
        step(match known.marker().filter(is_same).filter(says_so) {
            Some(marker) if !push && marker.unassigned => Action::Assign,
            Some(_) if !push => Action::Keep,
            _ => Action::Update { push },
        })
    }

    /// For one that is not.
    fn start<'a>(
        &'a self,
        desired: &'a DesiredPull,
        analysis: &Analysis,
        is_current: impl Fn(&Branch, &DesiredPull) -> Result<bool>,
    ) -> Result<Step<'a>> {
        let name = &desired.branch;
        let step = |action, known: Option<&'a Known>| {
            let pull = known.map(|known| &known.pull);
            Ok(Step { branch: name, desired: Some(desired), pull, action })
        };
        let is_reopened = desired.reopen_box().is_ticked(&self.dashboard);
        if let Some(known) = self.declined(desired).filter(|_| !is_reopened) {
            return step(Action::Declined, Some(known));
        }
        let last = self.last_on(name);
        if last.is_some_and(|known| known.marker == Found::Newer && !known.pull.is_merged) {
            return step(Action::Leave(NEWER), last);
        }
        if self.retargeted.contains(name) {
            return step(Action::Leave("its branch has a pull request for another base"), None);
        }
        let branch = self.branches.get(name);
        let is_head_of_last = branch.is_some_and(|branch| {
            last.is_some_and(|known| known.pull.head_commit.as_ref() == Some(&branch.commit))
        });
        let is_merged = is_head_of_last && last.is_some_and(|known| known.pull.is_merged);
        if branch.is_some_and(|branch| branch.sealed.is_none()) && !is_merged {
            // Their commits stay, and the new pull request has the box that drops them.
            let is_theirs_to_merge = is_reopened && last.is_some();
            let action = if is_theirs_to_merge {
                Action::Open { push: false }
            } else {
                Action::Leave(EDITED)
            };
            return step(action, None);
        }
        let push = is_merged || self.needs_push(name, desired, is_current)?;
        // Whoever closed it cleared the body too, but the branch still tells which fix it was.
        let is_cleared = is_head_of_last && last.is_some_and(|it| it.marker == Found::Nothing);
        if !push && is_cleared && !is_reopened {
            step(Action::Declined, last)
        } else if analysis.config.approval && !self.is_asked_for(desired) {
            step(Action::AwaitApproval, None)
        } else if self.not_looked_up.contains(name) {
            step(Action::Wait, None)
        } else {
            step(Action::Open { push }, None)
        }
    }

    /// For an open pull request that is no longer desired. Without a marker it is not the bot's.
    fn retire<'a>(
        &self,
        known: &'a Known,
        desired_pulls: &[DesiredPull],
        analysis: &Analysis,
    ) -> Option<Step<'a>> {
        let Some(marker) = known.marker() else {
            return (known.marker == Found::Newer).then(|| known.step(Action::Leave(NEWER)));
        };
        if let Some(reason) = self.why_not_ours(known).or(analysis.reason_to_keep(marker)) {
            return Some(known.step(Action::Leave(reason)));
        }
        let still_fails = analysis.unfixed(marker).next().is_some();
        let reason = if desired_pulls.iter().any(|desired| overlaps(marker, desired)) {
            "its fixes now belong to another pull request"
        } else if still_fails {
            "the base branch has changed and tffix no longer offers this fix; run `tffix --dry-run` \
             to see what remains"
        } else {
            "it is no longer needed: tffix does not find these faults on the base branch any more"
        };
        Some(known.step(Action::Close { marker, reason }))
    }

    fn leftovers<'a>(&'a self, steps: &[Step<'_>]) -> impl Iterator<Item = Step<'a>> {
        let is_left_over = |(name, branch): (&String, &Branch)| {
            let known = self.last_on(name).filter(|known| !known.pull.issue.is_open)?;
            let is_idle =
                steps.iter().all(|step| step.branch != name) && !self.retargeted.contains(name);
            let is_its_head = known.pull.head_commit.as_ref() == Some(&branch.commit);
            (known.marker()?.withdrawn && is_its_head && branch.sealed.is_some() && is_idle)
                .then(|| known.step(Action::DeleteBranch))
        };
        self.branches.iter().filter_map(is_left_over)
    }

    fn why_not_ours(&self, known: &Known) -> Option<&'static str> {
        let is_edited = self.branches.get(&known.pull.branch).is_some_and(|it| it.sealed.is_none())
            && !known.is_handed_back();
        if known.marker == Found::Newer { Some(NEWER) } else { is_edited.then_some(EDITED) }
    }

    fn needs_push(
        &self,
        name: &str,
        desired: &DesiredPull,
        is_current: impl Fn(&Branch, &DesiredPull) -> Result<bool>,
    ) -> Result<bool> {
        self.branches.get(name).map_or(Ok(true), |branch| Ok(!is_current(branch, desired)?))
    }

    fn last_on(&self, branch: &str) -> Option<&Known> {
        self.pulls.iter().find(|known| known.pull.branch == branch)
    }
}

impl Known {
    fn step<'a>(&'a self, action: Action<'a>) -> Step<'a> {
        Step { branch: &self.pull.branch, desired: None, pull: Some(&self.pull), action }
    }
}

impl Step<'_> {
    /// Whether its pull request is open once the step is done.
    pub fn stays_open(&self) -> bool {
        let is_closing = matches!(self.action, Action::Close { .. });
        self.pull.is_some_and(|pull| pull.issue.is_open) && !is_closing
    }
}

/// Whether `desired` does some of the work that `marker` stands for.
fn overlaps(marker: &Marker, desired: &DesiredPull) -> bool {
    let shares = |ours: &[String], theirs: &[String]| ours.iter().any(|it| theirs.contains(it));
    shares(&marker.files, &desired.marker.files)
        || (shares(&marker.roots, &desired.roots)
            && shares(&marker.codemods, &desired.marker.codemods))
}

fn limit(steps: &mut [Step<'_>], existing: &Existing, analysis: &Analysis) {
    let config = &analysis.config;
    let open = steps.iter().filter(|step| step.stays_open()).count();
    let room = config.max_open.saturating_sub(open).min(config.max_new);
    let mut new: Vec<_> =
        steps.iter_mut().filter(|it| matches!(it.action, Action::Open { .. })).collect();
    new.sort_by_cached_key(|step| step.desired.map(|desired| existing.place_in_queue(desired)));
    for step in new.into_iter().skip(room) {
        step.action = Action::Wait;
    }
}

#[cfg(test)]
mod tests;
