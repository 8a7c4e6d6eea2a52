//! Labels and reviewers. Each request here may be repeated.

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use ureq::http::Method;

use super::api::{Forge, encode};
use super::reply::Pull;
use super::site::Kind;

impl Forge {
    /// Adds to the labels that `pull` has. Missing ones are created.
    pub fn add_labels(&self, pull: &Pull, names: &[String]) -> Result<()> {
        let labels = match self.site().kind {
            _ if names.is_empty() => return Ok(()),
            Kind::Gitlab => {
                return self.edit(&self.pull_path(pull), json!({"add_labels": names.join(",")}));
            }
            Kind::Github => json!(names),
            Kind::Gitea => {
                names.iter().map(|name| self.gitea_label(name)).collect::<Result<Value>>()?
            }
        };
        let path = format!("{}/labels", self.issue_path(&pull.issue));
        self.client.call(Method::POST, &path, Some(&json!({"labels": labels}))).map(drop)
    }

    pub fn request_reviews(&self, pull: &Pull, names: &[String]) -> Result<()> {
        let names = names.iter().map(|name| name.trim_start_matches('@'));
        if self.site().kind == Kind::Gitlab {
            return self.request_gitlab_reviews(pull, names);
        }
        // One at a time, because a single unknown name fails a whole request.
        let path = format!("{}/requested_reviewers", self.pull_path(pull));
        let request = |name: &str| {
            let fields = match name.split_once('/') {
                Some((_, team)) => json!({"team_reviewers": [team]}),
                None => json!({"reviewers": [name]}),
            };
            self.client.call(Method::POST, &path, Some(&fields)).map(drop)
        };
        names.map(request).collect::<Vec<_>>().into_iter().collect()
    }

    fn request_gitlab_reviews<'a>(
        &self,
        pull: &Pull,
        names: impl Iterator<Item = &'a str>,
    ) -> Result<()> {
        let (mut ids, mut unknown) = (Vec::new(), Vec::new());
        for name in names {
            let path = format!("users?username={}", encode(name));
            match self.client.get(&path)?[0]["id"].as_u64() {
                Some(id) => ids.push(id),
                None => unknown.push(name),
            }
        }
        if !ids.is_empty() {
            self.edit(&self.pull_path(pull), json!({"reviewer_ids": ids}))?;
        }
        ensure!(unknown.is_empty(), "there is no user {}", unknown.join(", "));
        Ok(())
    }

    /// The id of a label: Gitea silently drops a name that it does not know.
    fn gitea_label(&self, name: &str) -> Result<Value> {
        let path = format!("{}/labels", self.path);
        let find = || Ok(self.client.list(&path, "", |label| label["name"] == name)?.pop());
        let create = || self.client.create(&path, &json!({"name": name, "color": "#ededed"}), find);
        Ok(find()?.map_or_else(create, Ok)?["id"].take())
    }
}
