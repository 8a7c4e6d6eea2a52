//! Finding closed pull requests and issues, in a number of requests that history does not raise.

use anyhow::Result;
use serde_json::Value;
use ureq::http::Method;

use super::api::{Forge, encode};
use super::http::{items_of, status_of};
use super::reply::{Issue, Pull};
use super::site::Kind;

impl Forge {
    /// Gitea's list has no filter by branch.
    pub fn lists_by_branch(&self) -> bool {
        self.site().kind != Kind::Gitea
    }

    pub fn pulls_from(&self, branch: &str) -> Result<Vec<Pull>> {
        let owner = self.site().repository.split('/').next().unwrap_or_default();
        let filter = self.by_kind(
            format!("head={}", encode(&format!("{owner}:{branch}"))),
            format!("source_branch={}", encode(branch)),
        );
        self.pulls(&format!("state=all&{filter}"))
    }

    pub fn lately_closed_pulls(&self) -> Result<Vec<Pull>> {
        self.own(self.client.first_page(&self.pulls_path(), self.lately_closed())?)
    }

    /// On Gitea, whose search gives them as issues.
    pub fn pulls_that_mention(&self, word: &str) -> Result<Vec<Pull>> {
        let filter = format!("state=all&type=pulls&q={word}");
        let mentions = |it: &Value| it["body"].as_str().is_some_and(|body| body.contains(word));
        let found = self.client.list(&self.issues_path(), &filter, mentions)?;
        self.numbered_pulls(found.iter().filter_map(|reply| reply["number"].as_u64()))
    }

    pub fn numbered_pulls(&self, numbers: impl Iterator<Item = u64>) -> Result<Vec<Pull>> {
        let get = |number| {
            self.client.call(Method::GET, &format!("{}/{number}", self.pulls_path()), None)
        };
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
            Kind::Gitea => (&*issues, format!("state=all&type=issues&q={word}")),
        };
        let is_wanted = |issue: &Issue| !issue.is_open && wanted(issue);
        let mut found = match self.issues(path, &filter, is_wanted) {
            // A server of one's own may have its search switched off.
            Err(error) if status_of(&error).is_some() => {
                self.issues(&issues, "state=closed", is_wanted)?
            }
            found => found?,
        };
        // A search can lag.
        let kind = if self.site().kind == Kind::Gitea { "&type=issues" } else { "" };
        let latest = self.client.first_page(&issues, &format!("{}{kind}", self.lately_closed()))?;
        found.extend(latest.iter().filter_map(Issue::unless_pull).filter(is_wanted));
        Ok(found)
    }

    /// Whether `user` is the token's own, or one that the repository's owners have let in. Nothing
    /// where the forge does not tell.
    pub fn may_be_the_bot(&self, user: &str) -> Option<bool> {
        let get = |path: &str| self.client.call(Method::GET, path, None);
        let is_named = |it: &Value| it["login"] == user || it["username"] == user;
        let (path, accepts): (_, &dyn Fn(&Value) -> bool) = match self.site().kind {
            // Only an installed app has such a name, and its token cannot ask who it is.
            Kind::Github if user.ends_with("[bot]") => return Some(true),
            Kind::Github | Kind::Gitlab => ("user".to_owned(), &is_named),
            // Asking who it is would take another scope.
            Kind::Gitea => {
                (format!("{}/collaborators/{}/permission", self.path, encode(user)), &|it| {
                    matches!(it["permission"].as_str(), Some("write" | "admin" | "owner"))
                })
            }
        };
        match get(&path) {
            Ok(reply) => Some(accepts(&reply)),
            Err(error) if status_of(&error) != Some(403) => None,
            // Older releases refuse even a question about oneself.
            Err(_) if self.site().kind == Kind::Gitea => {
                let writers = items_of(get(&format!("{}/assignees", self.path)).ok()?)?;
                Some(writers.iter().any(is_named))
            }
            Err(_) => Some(false),
        }
    }

    fn lately_closed(&self) -> &'static str {
        match self.site().kind {
            Kind::Github => "state=closed&sort=updated&direction=desc",
            Kind::Gitlab => "state=closed&order_by=updated_at",
            Kind::Gitea => "state=closed&sort=recentupdate",
        }
    }
}
