//! Signing the bot's commit as a commit in the user's clone would be signed.

use anyhow::Result;

use super::remote::UserClone;
use crate::bot::fatal::Fatal;
use crate::bot::log::warn;

pub struct Signing {
    pub settings: Vec<(String, String)>,
    /// `Name <address>`, by which git finds the user's key where no setting names it.
    user: Option<String>,
}

impl Signing {
    /// Nothing unless a commit in `clone` would be signed.
    pub fn of(clone: &UserClone) -> Option<Self> {
        let signs = clone.git.text(&["config", "--type=bool", "--get", "commit.gpgSign"]).ok()?;
        let user = || {
            let identity = clone.git.text(&["var", "GIT_COMMITTER_IDENT"]).ok()?;
            identity.split_inclusive('>').next().map(str::to_owned)
        };
        (signs == "true").then(|| Self {
            settings: clone.settings(&[], r"^gpg\.|^user\.signingkey$"),
            user: user(),
        })
    }

    /// `commit` runs `git commit-tree` with the flag that it is given.
    pub fn sign(&self, commit: impl Fn(&str) -> Result<String>) -> Result<String> {
        let error = match commit("--gpg-sign") {
            Ok(signed) => return Ok(signed),
            Err(error) => error,
        };
        let keys = ["user.signingkey", "gpg.ssh.defaultkeycommand"];
        if self.settings.iter().any(|(key, _)| keys.contains(&key.as_str())) {
            return Err(
                error.context(Fatal("cannot sign with the key in `user.signingKey`".into()))
            );
        }
        // Git has looked for a key by the bot's address.
        let as_user = self.user.as_ref().and_then(|it| commit(&format!("--gpg-sign={it}")).ok());
        as_user.map(Ok).unwrap_or_else(|| {
            warn("the commit is not signed: `commit.gpgSign` is on, but git finds no key");
            commit("--no-gpg-sign")
        })
    }
}
