//! Finding closed pull requests and issues, in a number of requests that history does not raise.

use anyhow::Result;
use serde_json::Value;

use super::api::{Forge, encode};
use super::http::status_of;
use super::reply::{Issue, Pull};
use super::site::Kind;

/// Of a list that can grow with history.
const MOST_PAGES: usize = 3;

impl Forge {
    /// Gitea's list has no filter by branch.
    pub fn lists_by_branch(&self) -> bool {
        self.site().kind != Kind::Gitea
    }

    /// The latest ones.
    pub fn pulls_from(&self, branch: &str) -> Result<Vec<Pull>> {
        let owner = self.site().repository.split('/').next().unwrap_or_default();
        let filter = self.by_kind(
            format!("head={}", encode(&format!("{owner}:{branch}"))),
            format!("source_branch={}", encode(branch)),
        );
        self.own(self.client.first_pages(
            MOST_PAGES,
            &self.pulls_path(),
            &format!("state=all&{filter}"),
            |_| true,
        )?)
    }

    pub fn lately_closed_pulls(&self) -> Result<Vec<Pull>> {
        self.own(self.client.first_pages(1, &self.pulls_path(), self.lately_closed(), |_| true)?)
    }

    /// On Gitea, whose search gives them as issues.
    pub fn pulls_that_mention(&self, word: &str) -> Result<Vec<Pull>> {
        let filter = format!("state=all&type=pulls&q={word}");
        let mentions = |it: &Value| it["body"].as_str().is_some_and(|body| body.contains(word));
        let found = self.client.first_pages(MOST_PAGES, &self.issues_path(), &filter, mentions)?;
        self.numbered_pulls(found.iter().filter_map(|reply| reply["number"].as_u64()))
    }

    pub fn numbered_pulls(&self, numbers: impl Iterator<Item = u64>) -> Result<Vec<Pull>> {
        let get = |number| self.client.get(&format!("{}/{number}", self.pulls_path()));
        let is_deleted =
            |reply: &Result<Value>| reply.as_ref().is_err_and(|it| status_of(it) == Some(404));
        self.own(numbers.map(get).filter(|reply| !is_deleted(reply)).collect::<Result<_>>()?)
    }

    /// Those that `wanted` accepts.
    pub fn closed_issues_that_mention(
        &self,
        word: &str,
        wanted: impl Fn(&Issue) -> bool,
    ) -> Result<Vec<Issue>> {
        let (issues, repository) = (self.issues_path(), &self.site().repository);
        let (path, filter) = match self.site().kind {
            Kind::Github => {
                let query = format!("repo:{repository} is:issue {word}");
                ("search/issues", format!("q={}", encode(&query)))
            }
            Kind::Gitlab => (&*issues, format!("state=closed&search={word}")),
            Kind::Gitea => (&*issues, self.without_pulls(&format!("state=all&q={word}"))),
        };
        let is_wanted = |issue: &Issue| !issue.is_open && wanted(issue);
        let latest = self.without_pulls(self.lately_closed());
        let mut found = match self.issues(MOST_PAGES, path, &filter, is_wanted) {
            // A server of one's own may have its search switched off.
            Err(error) if status_of(&error).is_some() => {
                let filter = format!("{latest}{}", self.own_issues_filter().unwrap_or_default());
                self.issues(MOST_PAGES, &issues, &filter, is_wanted)?
            }
            found => found?,
        };
        // A search can lag.
        found.extend(self.issues(1, &issues, &latest, is_wanted)?);
        Ok(found)
    }

    fn own_issues_filter(&self) -> Option<String> {
        let key = match self.site().kind {
            Kind::Github => "creator",
            Kind::Gitlab => "author_username",
            Kind::Gitea => "created_by",
        };
        Some(format!("&{key}={}", encode(&self.own_user().ok()??)))
    }

    fn lately_closed(&self) -> &'static str {
        match self.site().kind {
            Kind::Github => "state=closed&sort=updated&direction=desc",
            Kind::Gitlab => "state=closed&order_by=updated_at",
            Kind::Gitea => "state=closed&sort=recentupdate",
        }
    }
}
