//! Carries out a plan. Each write leaves a state from which the next run can go on.

use anyhow::{Context, Result};

use super::after_fix::AfterFix;
use super::checkbox::Checkbox;
use super::config::Config;
use super::desired_pull::DesiredPull;
use super::fatal::Fatal;
use super::forge::{Forge, Pull};
use super::git::Checkout;
use super::log::{log, optional};
use super::marker::{Found, Marker, Stored};
use super::plan::{Action, Done, Existing, Step};
use super::preview::status;
use super::pull_text::with_regenerate_box;
use super::tally::Tally;

pub struct Writer<'a> {
    pub forge: &'a Forge,
    pub checkout: &'a Checkout,
    pub existing: &'a Existing,
    pub config: &'a Config,
    pub after_fix: AfterFix<'a>,
}

impl Writer<'_> {
    /// A step that fails does not stop the others, unless they would all fail in the same way.
    pub fn apply<'a>(&self, steps: &'a [Step<'a>], tally: &mut Tally) -> Result<Vec<Done<'a>>> {
        let mut done = Vec::new();
        for step in steps {
            let pull = match self.take(step) {
                Ok(opened) => {
                    let pull = opened.or(step.pull.cloned());
                    let url = pull.as_ref().and_then(|pull| pull.issue.url.as_ref());
                    let url = url.map(|url| format!(" {url}")).unwrap_or_default();
                    log(format_args!("{}: {}{url}", step.branch, status(&step.action)));
                    tally.add(&step.action);
                    pull
                }
                Err(error) if error.is::<Fatal>() => return Err(error),
                Err(error) => {
                    log(format_args!("error: {}: {error:#}", step.branch));
                    tally.failed += 1;
                    step.pull.cloned()
                }
            };
            done.push((step, pull));
        }
        Ok(done)
    }

    /// The pull request, if the step opened one.
    fn take(&self, step: &Step<'_>) -> Result<Option<Pull>> {
        let config = self.config;
        let seen = self.existing.branches.get(step.branch);
        let desired = || step.desired.context("the step has nothing to open");
        let pull = || step.pull.context("the step has no pull request");
        if let Action::Open { push: true } | Action::Update { push: true } = step.action {
            let (desired, author) = (desired()?, &config.commit_author);
            let token = &self.forge.site().token;
            let (tree, stamp) = self.after_fix.tree(self.checkout, desired, token)?;
            let commit = self.checkout.commit(&tree, &desired.message, stamp.as_deref(), author)?;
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
            Action::Keep | Action::Leave(_) => {
                if let Some(pull) = step.pull.filter(|pull| lacks_its_box(pull)) {
                    let body = with_regenerate_box(&pull.issue.body);
                    optional("add the box to the body", self.forge.set_pull_body(pull, &body));
                }
            }
            Action::Wait | Action::AwaitApproval | Action::Declined => {}
        }
        Ok(None)
    }

    /// Labels and reviewers are set once, so that people may remove them.
    fn describe(&self, pull: &Pull, desired: &DesiredPull) -> Result<()> {
        let config = self.config;
        if matches!(Marker::find(&pull.issue.body), Found::Current(marker) if marker.unassigned) {
            optional("add the labels", self.forge.add_labels(pull, &config.labels));
            optional("request the reviews", self.forge.request_reviews(pull, &config.reviewers));
        }
        self.forge.update_pull(pull, &desired.description(false))
    }
}

/// Earlier releases wrote none.
fn lacks_its_box(Pull { issue, .. }: &Pull) -> bool {
    issue.is_open
        && matches!(Marker::find(&issue.body), Found::Current(_))
        && !Checkbox::Regenerate.is_in(&issue.body)
}
