//! The repositories of an organisation, a group or a user.

use anyhow::{Result, bail};

use super::api::{Forge, encode};
use super::http::status_of;
use super::reply::Repository;
use super::site::Kind;

impl Forge {
    /// Sorted by name.
    pub fn repositories_of(&self, owner: &str) -> Result<Vec<Repository>> {
        let owner = owner.trim_matches('/');
        let name = encode(owner);
        let lists = match self.site().kind {
            // A user's private repositories show only in the token's own list.
            Kind::Github => vec![
                (format!("orgs/{name}/repos"), String::new()),
                ("user/repos".to_owned(), String::new()),
                (format!("users/{name}/repos"), String::new()),
            ],
            Kind::Gitlab => vec![
                (
                    format!("groups/{name}/projects"),
                    "include_subgroups=true&with_shared=false".to_owned(),
                ),
                (format!("users/{name}/projects"), String::new()),
            ],
            // The lists of an owner would take another scope.
            Kind::Gitea => vec![("repos/search".to_owned(), format!("q={name}%2F"))],
        };
        let start = format!("{}/", owner.to_lowercase());
        for (index, (path, filter)) in lists.iter().enumerate() {
            let replies = match self.client.list(path, filter, |_| true) {
                Err(error) if status_of(&error) == Some(404) => continue,
                Err(error) if status_of(&error) == Some(403) && index > 0 => continue,
                replies => replies?,
            };
            let mut found = Vec::from_iter(replies.iter().map(Repository::read));
            found.retain(|it| it.name.to_lowercase().starts_with(&start));
            found.sort_by(|a, b| a.name.cmp(&b.name));
            if !found.is_empty() {
                return Ok(found);
            }
        }
        bail!("it has no repository that the token in {} may see", self.site().token.variable)
    }
}
