//! Where a root keeps its states, as far as its files tell.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{BackendConfig, DEFAULT_WORKSPACE, DeploymentId};
use crate::problem::Problem;
use crate::syntax::{Block, ExprKind, SourceFile};
use crate::workspace::file_name::ConfigName;
use crate::workspace::reader::{Reader, read_text};
use crate::workspace::{Declaration, Host, Module, Root, State, Tree, data_dirs};

/// For each kind of backend, the settings that together name one state.
const NAMING: [(&str, &[&str]); 11] = [
    ("azurerm", &["storage_account_name", "container_name", "key"]),
    ("cloud", &["organization"]),
    ("consul", &["path"]),
    ("cos", &["bucket", "key"]),
    ("gcs", &["bucket", "prefix"]),
    ("http", &["address"]),
    ("kubernetes", &["secret_suffix"]),
    ("oci", &["namespace", "bucket", "key"]),
    ("oss", &["bucket", "key"]),
    ("pg", &["conn_str"]),
    ("s3", &["bucket", "key"]),
];

/// The local backend's settings, each with its default.
const STATE_PATH: (&str, &str) = ("path", "terraform.tfstate");
const WORKSPACE_DIR: (&str, &str) = ("workspace_dir", "terraform.tfstate.d");

pub struct Backend<'a> {
    root: &'a Root,
    /// The `backend` or `cloud` block.
    pub block: Option<(&'a Arc<SourceFile>, &'a Block)>,
}

pub fn block_of(module: &Module) -> Option<(&Arc<SourceFile>, &Block)> {
    let nested = module.declarations_of("terraform").flat_map(Declaration::nested_blocks);
    nested.filter(|(_, block)| is_backend(block)).last()
}

/// Whether the file sets a backend and declares nothing, as one that a job writes before `init`.
pub fn is_backend_settings(path: &Path) -> bool {
    let parse = |name: ConfigName<'_>| {
        SourceFile::parse(path.to_owned(), read_text(path).ok()?.into(), name.dialect).ok()
    };
    ConfigName::of(path).and_then(parse).is_some_and(|SourceFile { body, .. }| {
        body.blocks.iter().any(|it| it.body.blocks.iter().any(is_backend))
            && body.blocks.iter().all(|it| matches!(&*it.kind, "terraform" | "provider"))
    })
}

fn is_backend(block: &Block) -> bool {
    matches!(&*block.kind, "backend" | "cloud")
}

impl<'a> Backend<'a> {
    pub fn of(tree: &'a Tree, root: &'a Root) -> Self {
        Self { root, block: block_of(tree.module(root.module)) }
    }

    fn kind(&self) -> &'a str {
        self.block.map_or("local", |(_, block)| block.labels.first().unwrap_or(&block.kind))
    }

    fn is_set_by_terragrunt(&self) -> bool {
        self.root.terragrunt.as_ref().is_some_and(|it| it.has("remote_state") || it.has("generate"))
    }

    /// What `init` has noted in the data folder.
    fn noted(&self, name: &str) -> String {
        let read = |dir: &Path| read_text(&self.root.on_disk(dir.join(name))).ok();
        data_dirs().find_map(read).unwrap_or_default()
    }

    pub fn is_local(&self) -> bool {
        self.kind() == "local" && !self.is_set_by_terragrunt()
    }

    /// HCP Terraform or Terraform Enterprise.
    pub fn is_hcp(&self) -> bool {
        matches!(self.kind(), "cloud" | "remote")
    }

    /// Whether it names its one workspace, or is of a kind that has no others.
    pub fn has_one_workspace(&self) -> bool {
        self.kind() == "http" || self.is_hcp() && self.why_several_workspaces().is_none()
    }

    /// A setting that is written as a plain string.
    fn written(&self, name: &str) -> Option<&'a str> {
        self.block?.1.body.attribute(name)?.value.as_str()
    }

    /// Why it takes a `-backend-config` to tell which state is meant, as a clause, if it does.
    pub fn why_partial(&self) -> Option<String> {
        let kind = if self.is_hcp() { "cloud" } else { self.kind() };
        let naming = match NAMING.iter().find(|(known, _)| *known == kind) {
            _ if self.is_set_by_terragrunt() => return None,
            Some((_, naming)) => *naming,
            None if kind != "local" => {
                return Some(format!("tffix does not know the backend `{kind}`"));
            }
            // An empty block is there to be filled in, unless the state is where it is by default.
            None if self.block.is_some_and(|(_, block)| block.body.attributes.is_empty())
                && !self.root.on_disk(STATE_PATH.1).exists() =>
            {
                &["path"]
            }
            None => &[][..],
        };
        if let Some(name) = naming.iter().find(|name| self.written(name).is_none()) {
            return Some(format!("its backend does not spell out `{name}`"));
        }
        let local = [STATE_PATH.0, WORKSPACE_DIR.0];
        let names = if kind == "local" { &local } else { naming };
        let initialised = serde_json::from_str(&self.noted("terraform.tfstate"));
        let initialised: serde_json::Value = initialised.unwrap_or_default();
        let differs = |name: &&&str| {
            let used = initialised["backend"]["config"][**name].as_str();
            let is_computed = self.block.is_some_and(|(_, it)| it.body.attribute(name).is_some())
                && self.written(name).is_none();
            is_computed || used.is_some() && used != self.written(name)
        };
        names.iter().find(differs).map(|name| format!("its backend gets `{name}` from `init`"))
    }

    /// What its settings say of further workspaces, as a clause.
    pub(super) fn why_several_workspaces(&self) -> Option<&'static str> {
        let body = &self.block?.1.body;
        if self.is_hcp() {
            let as_block =
                body.blocks_of("workspaces").any(|it| it.body.attribute("name").is_some());
            // JSON does not tell a block from an argument.
            let as_argument = body.attribute("workspaces").is_some_and(|it| {
                matches!(&it.value.kind, ExprKind::Object(items) if items.iter().any(|it| it.key.as_str() == Some("name")))
            });
            return (!as_block && !as_argument)
                .then_some("it picks workspaces by tags or a prefix");
        }
        body.attribute("workspace_key_prefix").map(|_| "its backend sets `workspace_key_prefix`")
    }

    /// The local backend's settings for `id`, as absolute paths.
    pub fn local_settings(&self, id: &DeploymentId) -> [(&'static str, PathBuf); 2] {
        [STATE_PATH, WORKSPACE_DIR].map(|(name, default)| {
            let passed = id.backend_config.iter().rev().find_map(|config| match config {
                BackendConfig::Setting(key, value) => (key == name).then(|| value.clone()),
                BackendConfig::File(path) => {
                    let file = Reader::new(&Host::default()).parse_values(path).ok()?;
                    Some(file.body.attribute(name)?.value.as_str()?.to_owned())
                }
            });
            (name, self.root.on_disk(passed.as_deref().or(self.written(name)).unwrap_or(default)))
        })
    }

    /// The state of `id`, if the local backend has a file for it that needs no key.
    pub(super) fn read_local(&self, id: &DeploymentId) -> Result<Option<State>, Problem> {
        let [(_, default), (_, others)] = self.local_settings(id);
        let path = match id.workspace_name() {
            DEFAULT_WORKSPACE => default,
            name => others.join(name).join(STATE_PATH.1),
        };
        if !self.is_local() || !path.is_file() {
            return Ok(None);
        }
        let bytes = std::fs::read(&path).map_err(|error| Problem::new(&path, error))?;
        // Terraform leaves an empty file behind when the state moves.
        match (!bytes.is_empty()).then(|| State::from_bytes(path, &bytes)).transpose() {
            Err(problem) if problem.cause == State::ENCRYPTED => Ok(None),
            read => read,
        }
    }

    /// The workspaces beside that of `id` that show on this machine.
    pub(super) fn workspaces_on_disk(&self, id: &DeploymentId) -> Vec<String> {
        let [_, (_, others)] = self.local_settings(id);
        let entries = others.read_dir().into_iter().flatten().flatten();
        let folders = entries.filter(|it| self.is_local() && it.path().is_dir());
        let mut names: Vec<_> =
            folders.filter_map(|it| it.file_name().into_string().ok()).collect();
        let selected = self.noted("environment");
        // HCP Terraform selects the one workspace that the block names.
        if !matches!(selected.trim(), "" | DEFAULT_WORKSPACE) && !self.has_one_workspace() {
            names.push(selected.trim().to_owned());
        }
        let default = DeploymentId { workspace: None, ..id.clone() };
        if self.read_local(&default).is_ok_and(|it| it.is_some_and(|it| !it.instances.is_empty())) {
            names.push(DEFAULT_WORKSPACE.to_owned());
        }
        names.sort();
        names.dedup();
        names
    }
}
