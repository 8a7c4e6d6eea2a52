//! Carries out a plan. Each write leaves a state from which the next run can go on.

use anyhow::{Context, Result};

use super::analysis::Analysis;
use super::dashboard::dashboard;
use super::desired_pull::DesiredPull;
use super::fatal::Fatal;
use super::forge::{Forge, Pull};
use super::git::Checkout;
use super::log::{log, warn};
use super::marker::{DashboardMarker, Found, Marker, Stored};
use super::plan::{Action, Done, Existing, Step};
use super::preview::status;

pub struct Writer<'a> {
    pub forge: &'a Forge,
    pub checkout: &'a Checkout,
    pub existing: &'a Existing,
    pub analysis: &'a Analysis,
}

impl Writer<'_> {
    /// Whether every step succeeded. One that fails does not stop the others, unless they would
    /// all fail in the same way.
    pub fn apply(&self, steps: &[Step<'_>]) -> Result<bool> {
        let (mut done, mut succeeded) = (Vec::new(), true);
        for step in steps {
            let pull = match self.take(step) {
                Ok(opened) => {
                    let pull = opened.or(step.pull.cloned());
                    let url = pull.as_ref().and_then(|pull| pull.issue.url.as_ref());
                    let url = url.map(|url| format!(" {url}")).unwrap_or_default();
                    log(format_args!("{}: {}{url}", step.branch, status(&step.action)));
                    pull
                }
                Err(error) if error.is::<Fatal>() => return Err(error),
                Err(error) => {
                    log(format_args!("error: {}: {error:#}", step.branch));
                    succeeded = false;
                    step.pull.cloned()
                }
            };
            done.push((step, pull));
        }
        if self.analysis.config.dashboard {
            optional("keep the dashboard issue", self.dashboard(&done));
        }
        Ok(succeeded)
    }

    /// The pull request, if the step opened one.
    fn take(&self, step: &Step<'_>) -> Result<Option<Pull>> {
        let config = &self.analysis.config;
        let seen = self.existing.branches.get(step.branch);
        let desired = || step.desired.context("the step has nothing to open");
        let pull = || step.pull.context("the step has no pull request");
        if let Action::Open { push: true } | Action::Update { push: true } = step.action {
            let DesiredPull { changes, message, .. } = desired()?;
            let commit = self.checkout.commit(changes, message, &config.commit_author)?;
            self.checkout.push(step.branch, Some(&commit), seen)?;
        }
        match step.action {
            Action::Open { .. } => {
                let unassigned = !config.labels.is_empty() || !config.reviewers.is_empty();
                let description = desired()?.description(unassigned);
                let pull = self.forge.open_pull(step.branch, &self.checkout.base, &description)?;
                if unassigned {
                    self.describe(&pull, desired()?)?;
                }
                return Ok(Some(pull));
            }
            Action::Update { .. } | Action::Assign => self.describe(pull()?, desired()?)?,
            Action::Close { marker, reason } => {
                let (pull, note) = (pull()?, format!("Closed by tffix because {reason}."));
                let marker = Marker { withdrawn: true, ..marker.clone() };
                let body = marker.stamp(&format!("> {note}\n\n{}", pull.issue.body));
                self.forge.close_pull(pull, &body)?;
                optional("comment", self.forge.comment(pull, &note));
                if seen.is_some() {
                    optional("delete the branch", self.checkout.push(step.branch, None, seen));
                }
            }
            Action::DeleteBranch => {
                optional("delete the branch", self.checkout.push(step.branch, None, seen));
            }
            Action::Keep | Action::Leave(_) | Action::Wait | Action::Declined => {}
        }
        Ok(None)
    }

    /// Labels and reviewers are set once, so that people may remove them.
    fn describe(&self, pull: &Pull, desired: &DesiredPull) -> Result<()> {
        let config = &self.analysis.config;
        if matches!(Marker::find(&pull.issue.body), Found::Current(marker) if marker.unassigned) {
            optional("add the labels", self.forge.add_labels(pull, &config.labels));
            optional("request the reviews", self.forge.request_reviews(pull, &config.reviewers));
        }
        self.forge.update_pull(pull, &desired.description(false))
    }

    /// Whoever closes the dashboard has switched it off until they reopen it.
    fn dashboard(&self, done: &[Done<'_>]) -> Result<()> {
        let base = self.checkout.base.clone();
        let marker = DashboardMarker { base, prefix: self.analysis.config.branch_prefix.0.clone() };
        let (body, is_empty) = dashboard(&marker, done, self.analysis, self.forge);
        // Anyone can open an issue with a marker, and tokens in CI cannot ask who they are.
        let earlier = self.existing.pulls.iter().filter(|known| known.marker().is_some());
        let pulls = earlier.map(|known| &known.pull).chain(done.iter().flat_map(|(_, pull)| pull));
        let authors: Vec<_> = pulls.filter_map(|pull| pull.issue.author.as_ref()).collect();
        let find = |open| {
            self.forge.issues(open, |issue| {
                let is_dashboard = match DashboardMarker::find(&issue.body) {
                    Found::Current(found) => found.line() == marker.line(),
                    found => matches!(found, Found::Newer),
                };
                let is_trusted = |author| authors.is_empty() || authors.contains(&author);
                is_dashboard && issue.author.as_ref().is_none_or(is_trusted)
            })
        };
        match find(true)?.first() {
            Some(issue) if matches!(DashboardMarker::find(&issue.body), Found::Newer) => {}
            Some(issue) if issue.body.trim().lines().eq(body.trim().lines()) => {}
            Some(issue) => self.forge.update_issue(issue, &body)?,
            None if is_empty || !find(false)?.is_empty() => {}
            None => {
                let issue = self.forge.open_issue("tffix dashboard", &body)?;
                log(format_args!("dashboard: opened {}", issue.url.unwrap_or_default()));
            }
        }
        Ok(())
    }
}

/// What pull requests can do without is worth only a warning.
fn optional(what: &str, result: Result<()>) {
    if let Err(error) = result {
        warn(format_args!("could not {what}: {error:#}"));
    }
}
