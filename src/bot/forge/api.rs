//! The requests for pull requests and issues, in the dialect of each forge.

use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use ureq::http::Method;

use super::http::{Client, status_of};
use super::reply::{Issue, Pull, Repository, is_from_fork};
use super::retry::{with_backoff, with_waits};
use super::site::{Kind, Site};

/// In bytes. GitHub allows 65,536 characters, and the others more. The rest is room for the note
/// that closing a pull request adds.
pub const BODY_LIMIT: usize = 65_000;

/// In seconds. For half a minute after a push, GitLab may not know the branch.
const WAITS_FOR_BRANCH: [u64; 8] = [1, 2, 4, 8, 8, 8, 15, 15];

pub struct Forge {
    pub(super) client: Client,
    /// The path of the repository within the API.
    pub(super) path: String,
}

/// What a pull request says.
pub struct Description {
    pub title: String,
    pub body: String,
    pub is_draft: bool,
}

impl Forge {
    pub fn new(site: Site, timeout: Duration) -> Result<Self> {
        Ok(Self::with(Client::new(site, timeout)?))
    }

    /// Another repository on the same server.
    pub fn for_repository(&self, name: &str) -> Self {
        let mut client = self.client.clone();
        name.clone_into(&mut client.site.repository);
        Self::with(client)
    }

    fn with(client: Client) -> Self {
        let name = encode(&client.site.repository);
        let path = match client.site.kind {
            Kind::Gitlab => format!("projects/{name}"),
            _ => format!("repos/{}", name.replace("%2F", "/")),
        };
        Self { client, path }
    }

    pub fn site(&self) -> &Site {
        &self.client.site
    }

    pub fn open_pulls(&self) -> Result<Vec<Pull>> {
        // For a moment after its first push, Gitea takes a repository for empty and has no list.
        let is_missing = |error: &anyhow::Error| status_of(error) == Some(404);
        let may_pass = |error: &_| self.site().kind == Kind::Gitea && is_missing(error);
        let list = || self.own(self.client.list(&self.pulls_path(), self.open_filter(), |_| true)?);
        match with_backoff(list, may_pass) {
            Err(error) if is_missing(&error) => {
                Err(error.context("the repository is empty, or its pull requests are switched off"))
            }
            read => read,
        }
    }

    pub fn repository(&self) -> Result<Repository> {
        let Site { repository, token, .. } = self.site();
        match self.client.get(&self.path) {
            Err(error) if status_of(&error) == Some(404) => Err(anyhow!(
                "there is no repository {repository} that the token in {} may see ({error})",
                token.variable
            )),
            reply => Ok(Repository::read(&reply?)),
        }
    }

    /// Those from a branch of the repository itself.
    pub(super) fn own(&self, pulls: Vec<Value>) -> Result<Vec<Pull>> {
        let own = pulls.iter().filter(|pull| !is_from_fork(pull, &self.site().repository));
        own.map(Pull::read).collect()
    }

    pub fn open_pull(&self, branch: &str, base: &str, description: &Description) -> Result<Pull> {
        let create = |title: String, extra: Value| {
            let mut fields = extra;
            let (head_key, base_key) =
                self.by_kind(("head", "base"), ("source_branch", "target_branch"));
            fields[head_key] = branch.into();
            fields[base_key] = base.into();
            fields["title"] = title.into();
            fields[self.body_key()] = description.body.as_str().into();
            let is_it = |reply: &Value| {
                Pull::read(reply).is_ok_and(|pull| pull.branch == branch && pull.issue.is_open)
                    && !is_from_fork(reply, &self.site().repository)
            };
            let path = self.pulls_path();
            let find = || Ok(self.client.list(&path, self.open_filter(), is_it)?.pop());
            let is_too_early = |error: &anyhow::Error| {
                let said = error.to_string().to_lowercase().replace('_', " ");
                status_of(error).is_some()
                    && ["source branch", "does not exist"].iter().all(|it| said.contains(it))
            };
            let create = || self.client.create(&path, &fields, find);
            Pull::read(&with_waits(&WAITS_FOR_BRANCH, create, is_too_early)?)
        };
        let extra = match self.site().kind {
            Kind::Github => json!({"draft": description.is_draft}),
            Kind::Gitlab => json!({"remove_source_branch": true}),
            Kind::Gitea => json!({}),
        };
        match create(self.title(description, true), extra) {
            // On some of GitHub's plans a private repository has no drafts.
            Err(error) if status_of(&error) == Some(422) && error.to_string().contains("Draft") => {
                create(self.title(description, false), json!({}))
            }
            created => created,
        }
    }

    pub fn update_pull(&self, pull: &Pull, description: &Description) -> Result<()> {
        let has_flag = self.site().kind == Kind::Github
            && (pull.is_draft == description.is_draft
                || self.set_draft(pull, description.is_draft).is_ok());
        let title = self.title(description, has_flag);
        self.edit(&self.pull_path(pull), json!({"title": title, self.body_key(): description.body}))
    }

    pub fn set_pull_body(&self, pull: &Pull, body: &str) -> Result<()> {
        self.edit(&self.pull_path(pull), json!({self.body_key(): body}))
    }

    /// Replaces the body and closes in one request, so that no run dies between the two.
    pub fn close_pull(&self, pull: &Pull, body: &str) -> Result<()> {
        let (key, closed) = self.by_kind(("state", "closed"), ("state_event", "close"));
        self.edit(&self.pull_path(pull), json!({self.body_key(): body, key: closed}))
    }

    pub fn comment(&self, pull: &Pull, text: &str) -> Result<()> {
        let path = self.by_kind(
            format!("{}/comments", self.issue_path(&pull.issue)),
            format!("{}/notes", self.pull_path(pull)),
        );
        let find = || Ok(self.client.list(&path, "", |comment| comment["body"] == text)?.pop());
        self.client.create(&path, &json!({"body": text}), find).map(drop)
    }

    /// Those that `wanted` accepts, oldest first.
    pub fn open_issues(&self, wanted: impl Fn(&Issue) -> bool) -> Result<Vec<Issue>> {
        self.issues(usize::MAX, &self.issues_path(), &self.open_issues_filter(), wanted)
    }

    pub(super) fn issues(
        &self,
        pages: usize,
        path: &str,
        filter: &str,
        wanted: impl Fn(&Issue) -> bool,
    ) -> Result<Vec<Issue>> {
        let is_wanted = |reply: &Value| Issue::unless_pull(reply).is_some_and(|it| wanted(&it));
        let replies = self.client.first_pages(pages, path, filter, is_wanted)?;
        let mut issues = Vec::from_iter(replies.iter().filter_map(Issue::unless_pull));
        issues.sort_by_key(|issue| issue.number);
        Ok(issues)
    }

    pub fn issue(&self, number: u64) -> Result<Issue> {
        let path = format!("{}/{number}", self.issues_path());
        Issue::read(&self.client.get(&path)?)
    }

    pub fn open_issue(&self, title: &str, body: &str) -> Result<Issue> {
        let (path, fields) = (self.issues_path(), json!({"title": title, self.body_key(): body}));
        let is_it =
            |it: &Value| Issue::unless_pull(it).is_some_and(|it| it.body.trim() == body.trim());
        let find = || Ok(self.client.list(&path, &self.open_issues_filter(), is_it)?.pop());
        Issue::read(&self.client.create(&path, &fields, find)?)
    }

    pub fn update_issue(&self, issue: &Issue, body: &str) -> Result<()> {
        self.edit(&self.issue_path(issue), json!({self.body_key(): body}))
    }

    /// How Markdown on this forge links to `pull`.
    pub fn reference(&self, pull: &Pull) -> String {
        format!("{}{}", self.by_kind('#', '!'), pull.issue.number)
    }

    fn open_issues_filter(&self) -> String {
        self.without_pulls(self.open_filter())
    }

    /// A filter for the list of issues. Only Gitea can be told to leave out pull requests.
    pub(super) fn without_pulls(&self, filter: &str) -> String {
        let kind = if self.site().kind == Kind::Gitea { "&type=issues" } else { "" };
        format!("{filter}{kind}")
    }

    /// GitLab and Gitea know a draft by its title. GitHub has a flag, where `has_flag` works.
    fn title(&self, description: &Description, has_flag: bool) -> String {
        let prefix = match self.site().kind {
            _ if !description.is_draft => "",
            Kind::Github if has_flag => "",
            Kind::Github | Kind::Gitlab => "Draft: ",
            Kind::Gitea => "WIP: ",
        };
        format!("{prefix}{}", description.title)
    }

    /// GitHub's REST API cannot change the flag.
    fn set_draft(&self, pull: &Pull, is_draft: bool) -> Result<()> {
        let mutation =
            if is_draft { "convertPullRequestToDraft" } else { "markPullRequestReadyForReview" };
        let query = format!(
            "mutation($id: ID!) {{ {mutation}(input: {{pullRequestId: $id}}) {{ clientMutationId }} }}"
        );
        let path =
            if self.site().api.path.ends_with("api/v3") { "/api/graphql" } else { "graphql" };
        let request = json!({"query": query, "variables": {"id": pull.node_id}});
        let reply = self.client.call(Method::POST, path, Some(&request))?;
        ensure!(reply["errors"].is_null(), "GitHub refused {mutation}");
        Ok(())
    }

    pub(super) fn edit(&self, path: &str, fields: Value) -> Result<()> {
        self.client.call(self.by_kind(Method::PATCH, Method::PUT), path, Some(&fields)).map(drop)
    }

    pub(super) fn issues_path(&self) -> String {
        format!("{}/issues", self.path)
    }

    pub(super) fn pulls_path(&self) -> String {
        format!("{}/{}", self.path, self.by_kind("pulls", "merge_requests"))
    }

    pub(super) fn pull_path(&self, pull: &Pull) -> String {
        format!("{}/{}", self.pulls_path(), pull.issue.number)
    }

    pub(super) fn issue_path(&self, issue: &Issue) -> String {
        format!("{}/{}", self.issues_path(), issue.number)
    }

    fn body_key(&self) -> &'static str {
        self.by_kind("body", "description")
    }

    fn open_filter(&self) -> &'static str {
        self.by_kind("state=open", "state=opened")
    }

    /// Gitea's API follows GitHub's.
    pub(super) fn by_kind<T>(&self, github_or_gitea: T, gitlab: T) -> T {
        if self.site().kind == Kind::Gitlab { gitlab } else { github_or_gitea }
    }
}

pub(super) fn encode(text: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    utf8_percent_encode(text, RESERVED).to_string()
}
