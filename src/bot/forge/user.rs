//! Whose token this is.

use anyhow::Result;

use super::api::{Forge, encode};
use super::http::{items_of, status_of};
use super::reply::user_name;
use super::site::Kind;

impl Forge {
    /// An app's token on GitHub may not ask, and on Gitea it takes another scope.
    pub(super) fn own_user(&self) -> Result<Option<String>> {
        Ok(user_name(&self.client.get("user")?))
    }

    /// Whether `user` is the token's own, or one that the repository's owners have let in. Nothing
    /// where the forge does not tell.
    pub fn may_be_the_bot(&self, user: &str) -> Option<bool> {
        match self.site().kind {
            // Only an installed app has such a name.
            Kind::Github if user.ends_with("[bot]") => Some(true),
            Kind::Github | Kind::Gitlab => match self.own_user() {
                Ok(own) => Some(own.as_deref() == Some(user)),
                Err(error) => is_forbidden(&error).then_some(false),
            },
            Kind::Gitea => self.may_write_on_gitea(user),
        }
    }

    fn may_write_on_gitea(&self, user: &str) -> Option<bool> {
        match self.client.get(&format!("{}/collaborators/{}/permission", self.path, encode(user))) {
            Ok(reply) => {
                Some(matches!(reply["permission"].as_str(), Some("write" | "admin" | "owner")))
            }
            // Older releases refuse even a question about oneself.
            Err(error) if is_forbidden(&error) => {
                let writers = items_of(self.client.get(&format!("{}/assignees", self.path)).ok()?)?;
                Some(writers.iter().filter_map(user_name).any(|name| name == user))
            }
            Err(_) => None,
        }
    }
}

fn is_forbidden(error: &anyhow::Error) -> bool {
    status_of(error) == Some(403)
}
