//! A folder that `terraform plan` runs in, and the program that runs it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::reader::read_text;
use super::{Module, ModuleId, Unit, Version};
use crate::syntax::{Block, SourceFile, parse_body};

#[derive(Clone)]
pub struct Root {
    pub module: ModuleId,
    /// The module's folder, or that of the Terragrunt unit that names it.
    pub dir: PathBuf,
    /// Where the bot works in a checkout: the same folder in the user's clone.
    pub(super) dir_in_clone: Option<PathBuf>,
    /// The input values that all of its deployments read; a later file wins.
    pub value_files: Vec<Arc<SourceFile>>,
    pub terragrunt: Option<Arc<Unit>>,
    /// Terragrunt may pass it values that beat all others, and that tffix cannot read.
    pub has_unread_values: bool,
    /// The version of Terraform that plans it, or that plans as its OpenTofu does.
    pub version: Version,
    pub is_tofu: bool,
    /// The version of its program, where a flag or a version file names it.
    pub pinned_version: Option<Version>,
    /// Its states may be from before a change of addresses.
    pub(super) has_unmoved_states: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Program {
    #[default]
    Terraform,
    Tofu,
    Terragrunt,
}

impl Program {
    pub fn name(self) -> &'static str {
        match self {
            Self::Terraform => "terraform",
            Self::Tofu => "tofu",
            Self::Terragrunt => "terragrunt",
        }
    }
}

impl Root {
    pub fn new(module: &Module, version: Version) -> Self {
        Self {
            module: module.id,
            dir: module.dir.clone(),
            dir_in_clone: None,
            value_files: Vec::new(),
            terragrunt: None,
            has_unread_values: false,
            version,
            is_tofu: false,
            pinned_version: None,
            has_unmoved_states: false,
        }
    }

    pub fn has_values(&self) -> bool {
        self.terragrunt.is_some() || !self.value_files.is_empty()
    }

    /// A path from its folder to something that git may not carry.
    pub(super) fn on_disk(&self, path: impl AsRef<Path>) -> PathBuf {
        let own = self.dir.join(&path);
        self.dir_in_clone.as_ref().filter(|_| !own.exists()).map_or(own, |dir| dir.join(path))
    }

    /// Empty where it has none.
    pub(super) fn lock_file(&self) -> String {
        read_text(&self.on_disk(".terraform.lock.hcl")).unwrap_or_default()
    }

    /// What its lock file has selected, by the last part of each provider's address.
    pub fn locked_providers(&self) -> Vec<(String, Version)> {
        let locked = |provider: &Block| {
            let name = provider.labels.first()?.rsplit('/').next()?.to_owned();
            Some((name, provider.body.attribute("version")?.value.as_str()?.parse().ok()?))
        };
        let body = parse_body(&self.lock_file()).unwrap_or_default();
        body.blocks_of("provider").filter_map(locked).collect()
    }

    pub fn program(&self) -> Program {
        match (&self.terragrunt, self.is_tofu) {
            (Some(_), _) => Program::Terragrunt,
            (None, true) => Program::Tofu,
            (None, false) => Program::Terraform,
        }
    }
}
