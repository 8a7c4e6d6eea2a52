//! What the bot reads from a forge's replies. The three forges' names for a field do not clash,
//! so one reader serves them all, and only what identifies a thing is required.

use anyhow::{Context, Result};
use serde_json::Value;

#[derive(Default)]
pub struct Repository {
    /// With its owner.
    pub name: String,
    pub default_branch: Option<String>,
    pub clone_url: Option<String>,
    pub object_format: Option<String>,
    /// Gitea still says so for a moment after the first push.
    pub seems_empty: bool,
    /// Why `--org` leaves it out, if it does.
    pub why_skipped: Option<&'static str>,
}

/// What pull requests and issues have in common.
#[derive(Clone, Default)]
pub struct Issue {
    pub number: u64,
    pub body: String,
    pub is_open: bool,
    pub author: Option<String>,
    pub url: Option<String>,
}

#[derive(Clone, Default)]
pub struct Pull {
    pub issue: Issue,
    pub is_merged: bool,
    pub is_draft: bool,
    pub branch: String,
    pub head_commit: Option<String>,
    pub base: Option<String>,
    /// GitHub's name for it in GraphQL.
    pub node_id: Option<String>,
}

impl Repository {
    pub fn read(reply: &Value) -> Self {
        let is = |flag: &str| reply[flag] == true;
        let takes_no_pulls = reply["has_pull_requests"] == false
            || reply["merge_requests_access_level"] == "disabled";
        let reasons = [
            (is("archived") || is("disabled"), "archived"),
            (is("fork") || reply["forked_from_project"].is_object(), "a fork"),
            (is("mirror"), "a mirror"),
            (takes_no_pulls, "pull requests are switched off"),
        ];
        Self {
            name: text(reply, &["/full_name", "/path_with_namespace"]).unwrap_or_default(),
            object_format: text(reply, &["/object_format_name", "/repository_object_format"]),
            seems_empty: is("empty") || is("empty_repo"),
            why_skipped: reasons.into_iter().find_map(|(applies, why)| applies.then_some(why)),
            default_branch: text(reply, &["/default_branch"]),
            clone_url: text(reply, &["/clone_url", "/http_url_to_repo"]),
        }
    }
}

impl Issue {
    pub fn read(reply: &Value) -> Result<Self> {
        let number = reply["iid"].as_u64().or(reply["number"].as_u64());
        Ok(Self {
            number: number.context("the forge's reply has no number: check --forge")?,
            body: text(reply, &["/body", "/description"]).unwrap_or_default(),
            is_open: !matches!(reply["state"].as_str(), Some("closed" | "merged")),
            author: user_name(&reply["user"]).or_else(|| user_name(&reply["author"])),
            url: text(reply, &["/html_url", "/web_url"]),
        })
    }

    /// GitHub and Gitea list pull requests among the issues.
    pub fn unless_pull(reply: &Value) -> Option<Self> {
        Self::read(reply).ok().filter(|_| reply["pull_request"].is_null())
    }
}

impl Pull {
    pub fn read(reply: &Value) -> Result<Self> {
        // Once a branch is deleted, Gitea names it only in the label.
        let branch = text(reply, &["/source_branch", "/head/ref"])
            .filter(|name| !name.starts_with("refs/pull/"))
            .or_else(|| text(reply, &["/head/label"]));
        Ok(Self {
            issue: Issue::read(reply)?,
            is_merged: reply["state"] == "merged"
                || reply["merged"] == true
                || reply["merged_at"].is_string(),
            is_draft: reply["draft"] == true,
            branch: branch.unwrap_or_default(),
            head_commit: text(reply, &["/sha", "/head/sha"]),
            base: text(reply, &["/target_branch", "/base/ref"]),
            node_id: text(reply, &["/node_id"]),
        })
    }

    pub fn targets(&self, base: &str) -> bool {
        self.base.as_ref().is_none_or(|own| own == base)
    }
}

/// Anyone can open a pull request from a fork, with any branch name and any body.
pub fn is_from_fork(pull: &Value, repository: &str) -> bool {
    let differ = |head, base| Some(pull.pointer(head)? != pull.pointer(base)?);
    let is_deleted_fork = pull.pointer("/head/repo").is_some_and(Value::is_null);
    let by_name = || Some(!text(pull, &["/head/repo/full_name"])?.eq_ignore_ascii_case(repository));
    let by_id = differ("/source_project_id", "/target_project_id")
        .or_else(|| differ("/head/repo/id", "/base/repo/id"));
    is_deleted_fork || by_id.or_else(by_name).unwrap_or(false)
}

pub fn user_name(user: &Value) -> Option<String> {
    text(user, &["/login", "/username"])
}

fn text(reply: &Value, pointers: &[&str]) -> Option<String> {
    let mut texts = pointers.iter().filter_map(|pointer| reply.pointer(pointer)?.as_str());
    texts.find(|text| !text.is_empty()).map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn tells_forks_in_each_dialect() {
        for (pull, expected) in [
            (json!({"head": {"repo": {"id": 2}}, "base": {"repo": {"id": 1}}}), true),
            (json!({"head": {"repo": {"id": 1}}, "base": {"repo": {"id": 1}}}), false),
            (json!({"head": {"repo": null}}), true),
            (json!({"head": {"repo": {"full_name": "other/b"}}}), true),
            (json!({"head": {"repo": {"full_name": "A/b"}}}), false),
            (json!({"source_project_id": null, "target_project_id": 1}), true),
            (json!({"source_project_id": 1, "target_project_id": 1}), false),
            (json!({"head": {"ref": "x"}}), false),
        ] {
            assert_eq!(is_from_fork(&pull, "a/b"), expected, "{pull}");
        }
    }
}
