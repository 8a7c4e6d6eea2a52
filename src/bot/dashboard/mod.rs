//! The dashboard issue: finding it, and keeping it up to date.

mod body;

use anyhow::Result;

use self::body::body;
use super::analysis::Analysis;
use super::forge::{Forge, Issue};
use super::log::{log, warn};
use super::marker::{DashboardMarker, Found, Stored};
use super::plan::{Done, Existing};

pub struct Dashboard<'a> {
    forge: &'a Forge,
    marker: DashboardMarker,
    /// Who opened the bot's pull requests.
    authors: Vec<String>,
    open: Option<Issue>,
}

impl<'a> Dashboard<'a> {
    pub fn find(forge: &'a Forge, existing: &Existing) -> Result<Self> {
        let marker =
            DashboardMarker { base: existing.base.clone(), prefix: existing.prefix.clone() };
        let own = existing.pulls.iter().filter(|known| known.marker().is_some());
        let authors = own.filter_map(|known| known.pull.issue.author.clone()).collect();
        let mut dashboard = Self { forge, marker, authors, open: None };
        let found = forge.open_issues(|issue| dashboard.is_marked(issue))?;
        dashboard.open = found.into_iter().find(|issue| dashboard.is_trusted(issue));
        Ok(dashboard)
    }

    /// With people's ticks. Empty if none is open.
    pub fn body(&self) -> &str {
        self.open.as_ref().map_or("", |issue| &issue.body)
    }

    /// Whoever closes the dashboard has switched it off until they reopen it.
    pub fn write(&self, done: &[Done<'_>], analysis: &Analysis) -> Result<()> {
        let with_ticks_of = |old: &str| body(&self.marker, done, analysis, self.forge, old);
        let (new, is_empty) = with_ticks_of(self.body());
        match &self.open {
            Some(issue) if matches!(DashboardMarker::find(&issue.body), Found::Newer) => {}
            Some(issue) if issue.body.trim().lines().eq(new.trim().lines()) => {}
            Some(issue) => {
                // A box may have been ticked during the run.
                let latest = self.forge.issue(issue.number);
                let new = latest.map_or(new, |latest| with_ticks_of(&latest.body).0);
                self.forge.update_issue(issue, &new)?;
            }
            None if is_empty => {}
            None if self.is_closed()? => {
                if analysis.config.approval {
                    warn("nothing can be approved until someone reopens the dashboard issue");
                }
            }
            None => {
                let issue = self.forge.open_issue("tffix dashboard", &new)?;
                log(format_args!("dashboard: opened {}", issue.url.unwrap_or_default()));
            }
        }
        Ok(())
    }

    fn is_closed(&self) -> Result<bool> {
        let found = self.forge.closed_issues_that_mention("tffix", |it| self.is_marked(it))?;
        Ok(found.iter().any(|issue| self.is_trusted(issue)))
    }

    fn is_marked(&self, issue: &Issue) -> bool {
        match DashboardMarker::find(&issue.body) {
            Found::Current(found) => found.line() == self.marker.line(),
            found => matches!(found, Found::Newer),
        }
    }

    /// Anyone can open an issue with a marker, and tick its boxes.
    fn is_trusted(&self, issue: &Issue) -> bool {
        issue.author.as_ref().is_none_or(|author| {
            self.authors.contains(author)
                || self.forge.may_be_the_bot(author).unwrap_or(self.authors.is_empty())
        })
    }
}
