//! The `[bot]` table of `tffix.toml`.

use serde::Deserialize;

use crate::report::capitalise;

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    pub group_by: Grouping,
    pub max_open: usize,
    pub max_new: usize,
    pub labels: Vec<String>,
    /// User names, or `organisation/team`.
    pub reviewers: Vec<String>,
    pub branch_prefix: BranchPrefix,
    pub commit_author: Author,
    /// Its first line is also the title of the pull request.
    pub commit_message: Template,
    pub dashboard: bool,
    /// A pull request opens only once its box on the dashboard is ticked.
    pub approval: bool,
    /// The addresses whose commits do not keep the bot from a branch.
    pub ignored_authors: Vec<String>,
    /// Lines for the shell.
    pub after_fix: Vec<String>,
}

impl Config {
    pub fn check(&self) -> anyhow::Result<()> {
        let cause =
            "tffix.toml: `approval = true` is given on the dashboard, which is switched off";
        anyhow::ensure!(self.dashboard || !self.approval, cause);
        Ok(())
    }
}

impl Default for Config {
    fn default() -> Self {
        Self {
            group_by: Grouping::Root,
            max_open: 10,
            max_new: 5,
            labels: Vec::new(),
            reviewers: Vec::new(),
            branch_prefix: BranchPrefix("tffix/".into()),
            commit_author: Author { name: "tffix".into(), email: "tffix@tffix.invalid".into() },
            commit_message: Template("{Summary}".into()),
            dashboard: true,
            approval: false,
            ignored_authors: Vec::new(),
            after_fix: Vec::new(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Grouping {
    /// One pull request for each root, or for roots that share an edited module
    Root,
    /// One for each codemod
    Codemod,
    /// One for everything
    All,
}

/// The start of every branch name. It is never empty, so it tells the bot's branches from others.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct BranchPrefix(pub String);

impl TryFrom<String> for BranchPrefix {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let allowed = |c: char| c.is_ascii_alphanumeric() || "-_/".contains(c);
        let starts_well = text.starts_with(|c: char| c.is_ascii_alphanumeric());
        if starts_well && text.chars().all(allowed) && !text.contains("//") {
            Ok(Self(text))
        } else {
            Err("expected letters, digits, `-`, `_` and `/`, as in \"tffix/\"")
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Author {
    pub name: String,
    pub email: String,
}

impl TryFrom<String> for Author {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let valid = |part: &str| !part.trim().is_empty() && !part.contains(['<', '>', '\n']);
        match text.trim().strip_suffix('>').and_then(|rest| rest.split_once('<')) {
            Some((name, email)) if valid(name) && valid(email) => {
                Ok(Self { name: name.trim().into(), email: email.trim().into() })
            }
            _ => Err("expected \"Name <address>\""),
        }
    }
}

/// A commit message in which `{summary}` or `{Summary}` stands for what the change does.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Template(String);

impl Template {
    pub fn fill(&self, summary: &str) -> String {
        let capitalised = capitalise(summary);
        let parts = self.0.split("{summary}").map(|part| part.replace("{Summary}", &capitalised));
        parts.collect::<Vec<_>>().join(summary)
    }
}

impl TryFrom<String> for Template {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let template = Self(text.trim().to_owned());
        if template.0.is_empty() || template.fill("").contains('{') {
            return Err("expected text whose only placeholders are {summary} and {Summary}");
        }
        Ok(template)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_an_author_and_a_message_style() {
        let text = "commit-author = 'Infra Bot <bot@example.com>'\n\
                    commit-message = 'fix(tf): {summary}'";
        let config: Config = toml::from_str(text).unwrap();
        assert_eq!(config.commit_author.name, "Infra Bot");
        assert_eq!(config.commit_author.email, "bot@example.com");
        assert_eq!(config.commit_message.fill("mend {Summary}"), "fix(tf): mend {Summary}");
        assert_eq!(Config::default().commit_message.fill("mend it"), "Mend it");
    }

    #[test]
    fn says_what_a_bad_value_should_be() {
        for (text, expected) in [
            ("commit-author = 'bot'", "Name <address>"),
            ("commit-message = '{title}'", "{summary}"),
            ("branch-prefix = ''", "tffix/"),
            ("branch-prefix = 'a b/'", "tffix/"),
            ("group-by = 'file'", "codemod"),
            ("lables = []", "labels"),
        ] {
            let error = toml::from_str::<Config>(text).unwrap_err();
            assert!(error.message().contains(expected), "{text}: {error}");
        }
    }
}
