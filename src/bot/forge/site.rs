//! Which forge to talk to, where, about which repository and with which token.

use anyhow::{Context, Result, bail, ensure};

use crate::bot::address::Address;

#[derive(clap::Args, Default)]
pub struct SiteArguments {
    /// The kind of forge [default: told from the remote `origin`]
    #[arg(long, value_enum)]
    forge: Option<Kind>,
    /// The address of its API [default: from `origin`]
    #[arg(long, value_name = "URL")]
    api_url: Option<String>,
    /// A repository on the forge, which needs no clone. Repeat it for more [default: from `origin`]
    #[arg(long, value_name = "OWNER/NAME")]
    repo: Vec<String>,
    /// Every repository of this organisation, group or user, but for forks and archived ones
    #[arg(long, value_name = "OWNER")]
    pub org: Vec<String>,
}

/// In the order in which they are read, each with the forge that it is for.
pub const TOKEN_VARIABLES: [(&str, Option<Kind>); 6] = [
    ("TFFIX_TOKEN", None),
    ("GITHUB_TOKEN", Some(Kind::Github)),
    ("GH_TOKEN", Some(Kind::Github)),
    ("GITLAB_TOKEN", Some(Kind::Gitlab)),
    ("GITEA_TOKEN", Some(Kind::Gitea)),
    ("FORGEJO_TOKEN", Some(Kind::Gitea)),
];

#[derive(Clone)]
pub struct Site {
    pub kind: Kind,
    pub api: Address,
    /// `owner/name`, with subgroups between them on GitLab.
    pub repository: String,
    pub token: Token,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Kind {
    Github,
    Gitlab,
    /// Gitea or Forgejo
    #[value(alias = "forgejo")]
    Gitea,
}

#[derive(Clone)]
pub struct Token {
    pub secret: String,
    /// The environment variable that held it.
    pub variable: &'static str,
}

/// Reads an environment variable that is set and not blank.
pub type Environment<'a> = &'a dyn Fn(&str) -> Option<String>;

impl SiteArguments {
    pub fn repositories(&self) -> impl Iterator<Item = &str> {
        self.repo.iter().map(|name| name.trim_matches('/'))
    }

    /// Whether they name repositories that the current clone is not of. An `origin` on another
    /// server is a mirror of the one repository that is named.
    pub fn names_others(&self, has_origin: bool, origin: Option<&Address>) -> bool {
        let [only] = Vec::from_iter(self.repositories())[..] else {
            return !self.repo.is_empty() || !self.org.is_empty();
        };
        let is_another = |origin: &Address| {
            let api = self.api_url.as_deref().and_then(Address::parse);
            let path = format!("/{}", origin.path.trim_end_matches(".git")).to_lowercase();
            api.is_none_or(|api| is_api_of(&api, origin))
                && !path.ends_with(&format!("/{}", only.to_lowercase()))
        };
        !self.org.is_empty() || !has_origin || origin.is_some_and(is_another)
    }

    fn server(
        &self,
        origin: Option<&Address>,
        environment: Environment<'_>,
    ) -> Result<(Kind, Option<Address>)> {
        if let Some(name) = self.repositories().find(|name| !name.contains('/')) {
            bail!("`{name}` is not OWNER/NAME: pass that to --repo, or an owner to --org");
        }
        let given = self.api_url.as_deref().map(|url| {
            let address = Address::parse(url).filter(Address::is_http);
            address.context("--api-url must start with https:// or http://")
        });
        let given = given.transpose()?;
        let kind = self.forge.or_else(|| Kind::guess(given.as_ref(), origin, environment));
        let kind =
            kind.context("cannot tell which forge this is: pass --forge github, gitlab or gitea")?;
        let api = match given {
            Some(api) if api.path.is_empty() && kind != Kind::Github => {
                Address::parse(&format!("{api}/{}", kind.api_path()))
            }
            Some(api) => Some(api),
            None => origin.and_then(|origin| kind.api_of(origin)),
        };
        Ok((kind, api))
    }
}

impl Site {
    /// That of a clone.
    pub fn find(
        arguments: &SiteArguments,
        origin: Option<&Address>,
        environment: Environment<'_>,
    ) -> Result<Self> {
        let (kind, api) = arguments.server(origin, environment)?;
        let api = api.context("the remote `origin` names no server: pass --api-url and --repo")?;
        let derived = || Some(kind.repository_of(origin?, &api));
        let repository = arguments.repositories().next().map(str::to_owned).or_else(derived);
        let repository = repository
            .context("the remote `origin` names no repository: pass --repo OWNER/NAME")?;
        ensure!(repository.contains('/'), "`{repository}` is not OWNER/NAME: pass --repo");
        Ok(Self { kind, api, repository, token: kind.token(environment)? })
    }

    /// Outside a clone, the server is the one whose CI this runs in. No public one is assumed, as
    /// it would get the token of a company's own.
    pub fn without_repository(
        arguments: &SiteArguments,
        origin: Option<&Address>,
        environment: Environment<'_>,
    ) -> Result<Self> {
        let (kind, api) = arguments.server(origin, environment)?;
        let variable = if kind == Kind::Gitlab { "CI_API_V4_URL" } else { "GITHUB_API_URL" };
        let is_own_ci = Kind::guess(None, None, environment) == Some(kind);
        let of_ci = || Address::parse(&environment(variable).filter(|_| is_own_ci)?);
        let api = api.or_else(of_ci).context(
            "outside a clone, name the server: pass --api-url, such as https://api.github.com",
        )?;
        Ok(Self { kind, api, repository: String::new(), token: kind.token(environment)? })
    }

    /// Whether git may be given the token for `remote`.
    pub fn serves(&self, remote: &Address) -> bool {
        is_api_of(&self.api, remote)
            && (remote.scheme == "https" || remote.scheme == self.api.scheme)
    }
}

fn is_api_of(api: &Address, remote: &Address) -> bool {
    let is_loopback = |host: &str| matches!(host, "localhost" | "127.0.0.1" | "[::1]");
    let (api, git) = (api.host.as_str(), remote.host.as_str());
    api == git || api.strip_prefix("api.") == Some(git) || (is_loopback(api) && is_loopback(git))
}

impl Kind {
    fn guess(
        api: Option<&Address>,
        origin: Option<&Address>,
        environment: Environment<'_>,
    ) -> Option<Self> {
        let mut kinds = [Self::Github, Self::Gitlab, Self::Gitea].into_iter();
        let by_api = api.and_then(|api| kinds.find(|kind| api.path.ends_with(kind.api_path())));
        let hosts = [
            ("github", Self::Github),
            (".ghe.com", Self::Github),
            ("gitlab", Self::Gitlab),
            ("gitea", Self::Gitea),
            ("forgejo", Self::Gitea),
            ("codeberg.org", Self::Gitea),
        ];
        let by_host =
            |address: &Address| hosts.iter().find(|(word, _)| address.host.contains(word));
        // Gitea's runners set GITHUB_ACTIONS too.
        let runners = [
            ("GITEA_ACTIONS", Self::Gitea),
            ("FORGEJO_ACTIONS", Self::Gitea),
            ("GITLAB_CI", Self::Gitlab),
            ("GITHUB_ACTIONS", Self::Github),
        ];
        let by_runner = || runners.iter().find(|(variable, _)| environment(variable).is_some());
        let hint = api.into_iter().chain(origin).find_map(by_host).or_else(by_runner);
        by_api.or(hint.map(|(_, kind)| *kind))
    }

    fn api_path(self) -> &'static str {
        match self {
            Self::Github => "api/v3",
            Self::Gitlab => "api/v4",
            Self::Gitea => "api/v1",
        }
    }

    fn api_of(self, origin: &Address) -> Option<Address> {
        let host = match origin.host.as_str() {
            "ssh.github.com" | "www.github.com" => "github.com",
            "altssh.gitlab.com" => "gitlab.com",
            host => host,
        };
        let server = if origin.is_http() { origin.server() } else { format!("https://{host}") };
        let path = self.api_path();
        Address::parse(&match (self, origin.path.rsplitn(3, '/').nth(2)) {
            (Self::Github, _) if host == "github.com" || host.ends_with(".ghe.com") => {
                format!("https://api.{host}")
            }
            (Self::Gitea, Some(folder)) if origin.is_http() => format!("{server}/{folder}/{path}"),
            _ => format!("{server}/{path}"),
        })
    }

    fn repository_of(self, origin: &Address, api: &Address) -> String {
        let path = origin.path.strip_suffix(".git").unwrap_or(&origin.path);
        let folder = match self {
            // Subgroups look like the folder that a server is installed in: only the API tells.
            Self::Gitlab => api.path.strip_suffix(self.api_path()).filter(|_| origin.is_http()),
            _ => path.rsplitn(3, '/').nth(2),
        };
        let path = folder.and_then(|folder| path.strip_prefix(folder)).unwrap_or(path);
        path.trim_start_matches('/').to_owned()
    }

    fn token(self, environment: Environment<'_>) -> Result<Token> {
        let own = TOKEN_VARIABLES.iter().filter(|(_, kind)| kind.is_none_or(|kind| kind == self));
        let names = Vec::from_iter(own.map(|(name, _)| *name));
        let read = |&variable| Some(Token { secret: environment(variable)?, variable });
        let token = names.iter().find_map(read).with_context(|| {
            format!("no token: set {}, or preview a clone with --dry-run", names[..2].join(" or "))
        })?;
        let fits_a_header = token.secret.bytes().all(|byte| byte.is_ascii_graphic());
        ensure!(
            fits_a_header,
            "the token in {} holds a space or a stray character",
            token.variable
        );
        Ok(token)
    }

    /// What a token needs, as the forge's settings word it.
    pub fn permissions(self) -> &'static str {
        match self {
            Self::Github => {
                "write access to contents, pull requests and issues (in Actions, also the setting \
                 \"Allow GitHub Actions to create and approve pull requests\")"
            }
            Self::Gitlab => "the Developer role and the scopes api and write_repository",
            Self::Gitea => "write access and the scopes write:repository and write:issue",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn find(origin: &str, forge: Option<Kind>, api_url: Option<&str>) -> Result<Site> {
        let arguments =
            SiteArguments { forge, api_url: api_url.map(Into::into), ..Default::default() };
        let environment = |name: &str| (name == "TFFIX_TOKEN").then(|| "secret".to_owned());
        Site::find(&arguments, Address::parse(origin).as_ref(), &environment)
    }

    #[test]
    fn the_api_and_repository_come_from_the_remote() {
        for (origin, expected) in [
            ("git@github.com:a/b.git", "Github https://api.github.com a/b"),
            ("ssh://git@ssh.github.com:443/a/b", "Github https://api.github.com a/b"),
            ("https://corp.ghe.com/a/b", "Github https://api.corp.ghe.com a/b"),
            ("https://github.example/a/b.git", "Github https://github.example/api/v3 a/b"),
            ("https://u:p@gitlab.com/a/b/c.git", "Gitlab https://gitlab.com/api/v4 a/b/c"),
            ("ssh://git@gitlab.example:22/a/b", "Gitlab https://gitlab.example/api/v4 a/b"),
            ("http://gitea.example:3000/x/a/b", "Gitea http://gitea.example:3000/x/api/v1 a/b"),
        ] {
            let site = find(origin, None, None).unwrap();
            assert_eq!(format!("{:?} {} {}", site.kind, site.api, site.repository), expected);
        }
    }

    #[test]
    fn an_api_address_tells_the_forge_and_its_folder() {
        let api = Some("https://git.example/lab/api/v4/");
        let site = find("https://git.example/lab/a/b/c.git", None, api).unwrap();
        assert_eq!((site.kind, site.repository.as_str()), (Kind::Gitlab, "a/b/c"));
    }

    #[test]
    fn names_the_flag_that_is_missing() {
        let error = |result: Result<Site>| result.err().unwrap().to_string();
        assert!(error(find("https://git.example/a/b", None, None)).contains("--forge"));
        assert!(error(find("/srv/b.git", Some(Kind::Gitea), None)).contains("--api-url"));
        assert!(
            error(find("/srv/b.git", None, Some("https://x.example/api/v1"))).contains("--repo")
        );
    }

    #[test]
    fn one_repository_is_the_clones_own_unless_origin_is_another_on_that_server() {
        let is_another = |origin: &str, api_url: Option<&str>| {
            let (repo, api_url) = (vec!["acme/Infra".into()], api_url.map(Into::into));
            let arguments = SiteArguments { repo, api_url, ..Default::default() };
            arguments.names_others(!origin.is_empty(), Address::parse(origin).as_ref())
        };
        assert!(is_another("", None) && is_another("git@github.com:acme/jobs.git", None));
        assert!(!is_another("https://git.example/lab/acme/infra.git", None));
        assert!(!is_another("https://mirror.example/a/b", Some("https://git.example/api/v1")));
        assert!(!is_another("/srv/b.git", Some("https://git.example/api/v1")));
    }

    #[test]
    fn without_a_clone_the_server_is_that_of_the_ci_and_never_a_guess() {
        let api = |forge, variables: &[(&str, &str)]| {
            let all = [variables, &[("TFFIX_TOKEN", "secret")]].concat();
            let environment = |name: &str| Some(all.iter().find(|it| it.0 == name)?.1.to_owned());
            let arguments = SiteArguments { forge, ..Default::default() };
            Site::without_repository(&arguments, None, &environment).map(|it| it.api.to_string())
        };
        let url = "https://git.example/api/v1";
        let gitea = [("GITEA_ACTIONS", "true"), ("GITHUB_API_URL", url)];
        assert_eq!(api(None, &gitea).unwrap(), url);
        assert!(api(Some(Kind::Github), &gitea).unwrap_err().to_string().contains("--api-url"));
    }

    #[test]
    fn git_gets_the_token_only_for_the_host_of_the_api() {
        let site = find("git@github.com:a/b", None, None).unwrap();
        let serves = |remote| site.serves(&Address::parse(remote).unwrap());
        assert!(serves("https://github.com/a/b"));
        assert!(!serves("http://github.com/a/b"));
        assert!(!serves("https://github.com.mirror.example/a/b"));
    }
}
