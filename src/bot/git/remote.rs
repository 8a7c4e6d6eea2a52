//! The user's clone, and how to reach the repository that it came from.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::command::Git;
use crate::bot::address::{Address, Login};
use crate::bot::fatal::Fatal;
use crate::bot::forge::{Kind, Repository, Site, with_backoff};

/// Git asks it for the login once the server demands one, and only for that server.
const CREDENTIAL_HELPER: &str = r#"!f() { test "$1" = get || return 0; printf 'username=%s\npassword=%s\n' "$TFFIX_GIT_USER" "$TFFIX_GIT_PASSWORD"; }; f"#;

pub struct UserClone {
    /// The top of the working tree, with links resolved.
    pub root: PathBuf,
    pub(super) git: Git,
    scratch: Option<TempDir>,
}

/// Somewhere to fetch from and push to.
#[derive(Clone)]
pub struct Remote {
    /// Holds no password.
    pub(super) url: String,
    settings: Vec<(String, String)>,
    login: Option<Login>,
    /// What to tell the user if the server turns the login down.
    advice: String,
}

impl UserClone {
    pub fn discover(folder: &Path) -> Result<Self> {
        let top = Git::new(folder).text(&["rev-parse", "--show-toplevel"]);
        let root = Path::new(&top.context("tffix pr must run in a git clone")?).canonicalize()?;
        Ok(Self { git: Git::new(&root), root, scratch: None })
    }

    /// An empty one, for a repository that the user has not cloned.
    pub fn temporary(repository: &Repository) -> Result<Self> {
        let url = repository.clone_url.as_deref().and_then(Address::parse).filter(Address::is_http);
        let url = url.context("the forge names no HTTP address to fetch it from")?;
        let scratch = TempDir::with_prefix("tffix-").context("cannot make a temporary folder")?;
        let name = Path::new(&repository.name).file_name().unwrap_or("repository".as_ref());
        let root = scratch.path().canonicalize()?.join(name);
        std::fs::create_dir(&root)?;
        let git = Git::new(&root);
        let format = repository.object_format.as_deref().unwrap_or("sha1");
        git.text(&["init", "--quiet", "--template=", &format!("--object-format={format}")])?;
        git.text(&["config", "remote.origin.url", &url.to_string()])?;
        Ok(Self { git, root, scratch: Some(scratch) })
    }

    pub fn is_temporary(&self) -> bool {
        self.scratch.is_some()
    }

    pub fn has_origin(&self) -> bool {
        self.origin_url().is_some()
    }

    /// The server and path of `origin`: as git rewrites it, unless that makes it a local path.
    pub fn origin(&self) -> Option<Address> {
        let written = self.git.text(&["config", "--get", "remote.origin.url"]).ok();
        self.origin_url().into_iter().chain(written).find_map(|url| Address::parse(&url))
    }

    /// The ways to reach `origin`, best first. With a token, the forge's `clone_url` comes before
    /// SSH, for which a scheduled job seldom has a key that may push.
    pub fn remotes(
        &self,
        site: Option<&Site>,
        clone_url: Option<&str>,
        timeout: Duration,
    ) -> Vec<Remote> {
        let Some(url) = self.origin_url() else { return Vec::new() };
        let mut settings = self.transport_settings();
        settings.push(("http.lowSpeedLimit".into(), "1".into()));
        settings.push(("http.lowSpeedTime".into(), (timeout.as_secs() * 4).to_string()));
        let plain = |url| Remote { settings: settings.clone(), ..Remote::at(url) };
        let over_http = |address: &Address| plain(address.to_string()).logged_in(address, site);
        match Address::parse(&url) {
            Some(address) if address.is_http() => vec![over_http(&address)],
            Some(_) => {
                let address = clone_url.and_then(Address::parse);
                let served =
                    address.filter(|address| site.is_some_and(|site| site.serves(address)));
                served.iter().map(over_http).chain([plain(url)]).collect()
            }
            None if url.contains("://") => vec![plain(url)],
            None => vec![plain(self.root.join(url).display().to_string())],
        }
    }

    /// The clone itself, and what it last saw of `base`, for a preview without a network.
    pub fn as_remote(&self, base: Option<&str>) -> Result<(Remote, String)> {
        let references = match base {
            Some(base) => vec![format!("origin/{base}"), format!("refs/heads/{base}")],
            None => ["origin/HEAD", "origin/main", "origin/master", "HEAD"].map(Into::into).into(),
        };
        let resolve = |name: &String| {
            self.git.text(&["rev-parse", "--verify", "--quiet", "--symbolic-full-name", name]).ok()
        };
        let reference = references.iter().find_map(resolve);
        let reference = reference.with_context(|| {
            format!("the clone has no branch {}", base.unwrap_or("with a commit"))
        })?;
        Ok((Remote::at(self.root.display().to_string()), reference))
    }

    fn origin_url(&self) -> Option<String> {
        self.git.text(&["remote", "get-url", "origin"]).ok()
    }

    /// Certificates, proxies, SSH commands and credentials that are set for this clone alone.
    fn transport_settings(&self) -> Vec<(String, String)> {
        self.settings(&["--local"], r"^(http|credential|ssh)\.|^core\.sshcommand$")
    }

    pub(super) fn settings(&self, scope: &[&str], keys: &str) -> Vec<(String, String)> {
        let command = [&["config"], scope, &["--includes", "-z", "--get-regexp", keys]].concat();
        let found = self.git.text(&command).unwrap_or_default();
        let entries = found.split_terminator('\0');
        let pairs = entries.map(|entry| entry.split_once('\n').unwrap_or((entry, "true")));
        pairs.map(|(key, value)| (key.to_owned(), value.to_owned())).collect()
    }
}

impl Remote {
    fn at(url: String) -> Self {
        let advice = "git has no login that may read and write it".into();
        Self { url, settings: Vec::new(), login: None, advice }
    }

    fn logged_in(mut self, address: &Address, site: Option<&Site>) -> Self {
        self.login = address.login.clone();
        if let Some(Site { kind, token, .. }) = site.filter(|site| site.serves(address)) {
            let user = if *kind == Kind::Github { "x-access-token" } else { "oauth2" };
            self.login = Some(Login { user: user.into(), password: token.secret.clone() });
            self.advice = format!("the token in {} needs {}", token.variable, kind.permissions());
            // An empty value clears a list. CI leaves a header with a weaker token in its clones,
            // and another helper might answer first, or store the token.
            self.settings.push((format!("http.{address}.extraHeader"), String::new()));
            self.settings.push(("credential.helper".into(), String::new()));
        }
        if self.login.is_some() {
            let key = format!("credential.{}.helper", address.server());
            self.settings.push((key, CREDENTIAL_HELPER.into()));
        }
        self
    }

    /// Runs `git COMMAND... URL REFERENCES...`, again if the server is only busy or down.
    pub(super) fn run(&self, git: &Git, command: &[&str], references: &[&str]) -> Result<String> {
        let mut git = git.clone();
        git.settings.extend(self.settings.iter().cloned());
        if let Some(Login { user, password }) = &self.login {
            git = git.variable("TFFIX_GIT_USER", user).variable("TFFIX_GIT_PASSWORD", password);
            git.secret.clone_from(password);
        }
        let arguments = [command, &["--", &self.url], references].concat();
        let says = |error: &anyhow::Error, signs: &[&str]| {
            signs.iter().any(|sign| error.to_string().contains(sign))
        };
        let passing =
            ["error: 429", "error: 50", "HTTP 429", "HTTP 50", "too slow", "reset by peer"];
        let denied = [
            "error: 403",
            "HTTP 403",
            "Authentication failed",
            "could not read Username",
            "permission denied",
            "Permission denied",
            "not allowed to push",
        ];
        match with_backoff(|| git.text(&arguments), |error| says(error, &passing)) {
            Err(error) if says(&error, &denied) => {
                Err(error.context(Fatal(format!("no access to {}: {}", self.url, self.advice))))
            }
            result => result,
        }
    }
}
