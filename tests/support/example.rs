//! The folders `codemods/NAME/examples/EXAMPLE/`, as `docs/testing.md` describes them.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::{Files, Run, Sandbox, read_tree};

const SETTINGS: &str = "example.toml";

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Example {
    pub expect: Expect,
    /// Flags for every run of tffix.
    pub args: Vec<String>,
    /// What to `-target` first, to deploy the unfixed configuration in two steps.
    pub targets: Vec<String>,
    /// Whether its fixes are all safe, where that matters.
    pub safe: Option<bool>,
    /// What plans it in the real-Terraform suite, if not Terraform and OpenTofu.
    pub tools: Option<Vec<String>>,
    /// It is applied with the AWS provider, against a moto server.
    pub moto: bool,
    /// For a pack: it is applied before the upgrade, with providers that need no cloud.
    pub deploy: bool,
    /// It is the `before` folder of a pack's example.
    #[serde(skip)]
    pub is_upgrade: bool,
    #[serde(skip)]
    pub codemod: String,
    #[serde(skip)]
    pub name: String,
    #[serde(skip)]
    pub files: Files,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Expect {
    #[default]
    Fixed,
    /// A finding, and no edit.
    Explained,
    /// A near miss: no error, and no edit.
    Untouched,
}

impl Example {
    pub fn all() -> Vec<Example> {
        let names = codemods().into_iter().flat_map(|codemod| {
            let examples = folders_in(&codemods_dir().join(&codemod).join("examples"));
            examples.into_iter().map(move |name| (codemod.clone(), name))
        });
        names.map(|(codemod, name)| Example::named(&codemod, &name)).collect()
    }

    pub fn named(codemod: &str, name: &str) -> Example {
        let mut files = read_tree(&codemods_dir().join(codemod).join("examples").join(name));
        let settings = toml::from_slice(&files.remove(SETTINGS).unwrap_or_default());
        let mut settings: Example =
            settings.unwrap_or_else(|why| panic!("{codemod}/{name}/{SETTINGS}: {why}"));
        if packs().iter().any(|pack| pack == codemod) {
            let before = |(name, bytes): (String, _)| {
                Some((name.strip_prefix("before/")?.to_owned(), bytes))
            };
            files = files.into_iter().filter_map(before).collect();
            settings.args.push(format!("--only={codemod}"));
            settings.is_upgrade = true;
        }
        super::downloads::download(&mut files);
        Example { codemod: codemod.to_owned(), name: name.to_owned(), files, ..settings }
    }

    pub fn sandbox(&self) -> Sandbox {
        Sandbox::with_files(&self.files)
    }

    /// Runs tffix in `sandbox`, with the example's flags as well as `args`.
    pub fn tffix(&self, sandbox: &Sandbox, args: &[&str]) -> Run {
        Run::of(sandbox.tffix_command().args(&self.args).args(args), "")
    }

    /// The findings of the JSON report on `sandbox`.
    pub fn findings(&self, sandbox: &Sandbox) -> Vec<Value> {
        let report = self.tffix(sandbox, &["--dry-run", "--format=json"]).exits(0).json();
        report["findings"].as_array().unwrap().clone()
    }

    /// Its files after a run with `args`.
    pub fn after(&self, args: &[&str]) -> Files {
        let sandbox = self.sandbox();
        self.tffix(&sandbox, args).exits(0);
        sandbox.files()
    }
}

/// The names of the codemods that have a folder.
pub fn codemods() -> Vec<String> {
    folders_in(&codemods_dir())
}

/// Those that are written in HCL.
pub fn packs() -> Vec<String> {
    let has_rules =
        |name: &String| codemods_dir().join(name).join(format!("{name}.tffix.hcl")).exists();
    codemods().into_iter().filter(has_rules).collect()
}

pub fn has_error(findings: &[Value]) -> bool {
    findings.iter().any(|finding| finding["level"] == "error")
}

/// The configuration files in the native syntax, each with its text.
pub fn configuration(files: &Files) -> impl Iterator<Item = (&str, &str)> {
    let native = files.iter().filter(|(name, _)| name.ends_with(".tf") || name.ends_with(".tofu"));
    native.map(|(name, bytes)| (name.as_str(), std::str::from_utf8(bytes).unwrap()))
}

pub fn codemods_dir() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("codemods")
}

pub fn folders_in(dir: &Path) -> Vec<String> {
    let entries = dir.read_dir().into_iter().flatten().map(|entry| entry.unwrap());
    let folders = entries.filter(|entry| entry.path().is_dir());
    let mut names: Vec<_> = folders.map(|entry| entry.file_name().into_string().unwrap()).collect();
    names.sort();
    names
}
