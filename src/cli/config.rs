//! `tffix.toml`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use serde::Deserialize;
use toml::Spanned;

use super::args::FailOn;
use super::deployments::DeploymentTable;
use super::paths::repository_of;
use crate::codemod::Catalog;
use crate::report::relative;
use crate::spelling;
use crate::workspace::{Version, downloader_of};

/// The file as written. Its paths are relative to its folder.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    pub only: Vec<Spanned<String>>,
    pub skip: Vec<Spanned<String>>,
    /// `*.tffix.hcl` files, or folders that have some.
    pub rules: Vec<PathBuf>,
    pub preventive: bool,
    pub guards: Option<bool>,
    pub exclude: Vec<String>,
    pub terraform_version: Option<VersionText>,
    pub var_files: Vec<PathBuf>,
    pub provider_schemas: Vec<PathBuf>,
    pub fail_on: Option<FailOn>,
    pub baseline: Option<PathBuf>,
    /// A root's folder, and its state file.
    pub state: BTreeMap<PathBuf, PathBuf>,
    pub deployment: Vec<DeploymentTable>,
    /// A git or registry source, and the folder that holds its code.
    pub sources: BTreeMap<String, PathBuf>,
    pub bot: crate::bot::Config,
    #[serde(skip)]
    text: String,
}

impl Config {
    /// The nearest file in `folder` or above it, within its repository.
    pub fn find(folder: &Path) -> Option<PathBuf> {
        let folder = downloader_of(folder).unwrap_or(folder);
        let top = repository_of(folder);
        let within = folder.ancestors().take_while(|it| top.is_none_or(|top| it.starts_with(top)));
        within.map(|folder| folder.join("tffix.toml")).find(|path| path.is_file())
    }

    /// Errors name the file relative to `base`.
    pub fn read(path: &Path, base: &Path) -> Result<Self> {
        let name = relative(path, base);
        let text = std::fs::read_to_string(path).with_context(|| name.clone())?;
        Self::parse(&text).map_err(|cause| anyhow!("{name}:{cause}"))
    }

    /// An error reads `line:column: cause`.
    fn parse(text: &str) -> Result<Self, String> {
        let text = text.trim_start_matches('\u{feff}');
        let config = toml::from_str(text).map_err(|error| {
            at(text, error.span().map_or(0, |span| span.start), &with_suggestion(error.message()))
        })?;
        Ok(Self { text: text.to_owned(), ..config })
    }

    /// Checks that `catalog` has each codemod that it names. An error is as from [`Self::parse`].
    pub fn check_names(&self, catalog: &Catalog) -> Result<(), String> {
        self.only.iter().chain(&self.skip).try_for_each(|name| {
            let found = catalog.find(name.get_ref());
            found.map(drop).map_err(|cause| at(&self.text, name.span().start, &cause))
        })
    }
}

fn at(text: &str, offset: usize, cause: &str) -> String {
    let before = &text[..text.floor_char_boundary(offset)];
    let line = before.matches('\n').count() + 1;
    let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
    format!("{line}:{column}: {cause}")
}

/// Serde's "unknown field `a`, expected one of `b`, `c`" lists the choices of whichever table it is.
fn with_suggestion(message: &str) -> String {
    let message =
        message.replace("unknown field", "unknown key").replace("unknown variant", "unknown value");
    let Some((unknown, expected)) = message.split_once(", expected ") else { return message };
    let word = unknown.split('`').nth(1).filter(|_| unknown.starts_with("unknown"));
    match word.and_then(|word| spelling::closest(word, expected.split('`').skip(1).step_by(2))) {
        Some(name) => format!("{unknown}; did you mean `{name}`?"),
        None => message,
    }
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct VersionText(pub Version);

impl TryFrom<String> for VersionText {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse().map(Self)
    }
}
