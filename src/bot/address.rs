//! The addresses of remotes and APIs, and the secrets that go to them.

use std::fmt;

use percent_encoding::percent_decode_str;

/// A URL, or git's `user@host:path`. It is displayed without a login.
#[derive(Clone)]
pub struct Address {
    pub scheme: String,
    pub host: String,
    port: Option<String>,
    /// Without a slash at either end.
    pub path: String,
    pub login: Option<Login>,
}

#[derive(Clone)]
pub struct Login {
    pub user: String,
    pub password: String,
}

impl Address {
    /// Nothing for a local path.
    pub fn parse(text: &str) -> Option<Self> {
        let (scheme, authority, path) = match text.split_once("://") {
            Some((scheme, rest)) => {
                let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
                (scheme, authority, path)
            }
            None => {
                let (authority, path) = text.split_once(':')?;
                let is_path = authority.contains('/') || authority.len() == 1;
                (!is_path).then_some(("ssh", authority, path))?
            }
        };
        let (login, place) = authority.rsplit_once('@').unwrap_or(("", authority));
        let (host, port) = match place.rsplit_once(':') {
            Some((host, port)) if !port.ends_with(']') => (host, Some(port.to_owned())),
            _ => (place, None),
        };
        let decode = |part| percent_decode_str(part).decode_utf8_lossy().into_owned();
        let (user, password) = login.split_once(':').unwrap_or((login, ""));
        (!host.is_empty() && scheme != "file").then(|| Self {
            scheme: scheme.to_ascii_lowercase(),
            host: host.to_ascii_lowercase(),
            port,
            path: path.trim_matches('/').to_owned(),
            login: (!login.is_empty())
                .then(|| Login { user: decode(user), password: decode(password) }),
        })
    }

    pub fn is_http(&self) -> bool {
        matches!(self.scheme.as_str(), "http" | "https")
    }

    /// The scheme, host and port.
    pub fn server(&self) -> String {
        let port = self.port.as_ref().map(|port| format!(":{port}")).unwrap_or_default();
        format!("{}://{}{port}", self.scheme, self.host)
    }
}

impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let slash = if self.path.is_empty() { "" } else { "/" };
        write!(out, "{}{slash}{}", self.server(), self.path)
    }
}

/// What a server said, on one line and without `secret`, which a server may echo.
pub fn redact(text: &str, secret: &str) -> String {
    let text = if secret.is_empty() { text.to_owned() } else { text.replace(secret, "***") };
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ").chars().take(600).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_each_form_of_remote_and_shows_no_login() {
        for (text, shown) in [
            ("https://Forge.example/a/b.git/", "https://forge.example/a/b.git"),
            ("https://ci:p@ss@forge.example:8443/a/b", "https://forge.example:8443/a/b"),
            ("git@forge.example:a/b.git", "ssh://forge.example/a/b.git"),
            ("ssh://git@forge.example:2222/a/b", "ssh://forge.example:2222/a/b"),
            ("http://[::1]/a/b", "http://[::1]/a/b"),
            ("http://[::1]:3000", "http://[::1]:3000"),
        ] {
            assert_eq!(Address::parse(text).unwrap().to_string(), shown);
        }
        let login = Address::parse("https://ci:p%40ss@forge.example/a").unwrap().login.unwrap();
        assert_eq!((login.user.as_str(), login.password.as_str()), ("ci", "p@ss"));
    }

    #[test]
    fn a_path_is_no_address() {
        for text in ["/srv/a.git", "../a:b", "file:///srv/a.git", "C:\\repos\\a"] {
            assert!(Address::parse(text).is_none(), "{text}");
        }
    }
}
