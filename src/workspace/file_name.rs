//! What Terraform and OpenTofu make of a file's name.

use std::path::Path;

use crate::syntax::Dialect;

/// The name of a configuration file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct ConfigName<'a> {
    pub stem: &'a str,
    pub dialect: Dialect,
    pub is_tofu: bool,
}

impl<'a> ConfigName<'a> {
    /// Nothing for other files, and for the hidden ones and editors' backups that Terraform skips.
    pub fn of(path: &'a Path) -> Option<Self> {
        let name = path.file_name()?.to_str().filter(|name| !name.starts_with('.'))?;
        let (name, dialect) = match name.strip_suffix(".json") {
            Some(name) => (name, Dialect::Json),
            None => (name, Dialect::Native),
        };
        let (stem, extension) = name.rsplit_once('.')?;
        let is_tofu = extension == "tofu";
        (is_tofu || extension == "tf").then_some(Self { stem, dialect, is_tofu })
    }

    pub fn is_override(self) -> bool {
        self.stem == "override" || self.stem.ends_with("_override")
    }

    /// OpenTofu reads `x.tofu` in place of `x.tf`, and `x.tofu.json` in place of `x.tf.json`.
    pub fn hides(self, other: ConfigName<'_>) -> bool {
        self.is_tofu && !other.is_tofu && self.stem == other.stem && self.dialect == other.dialect
    }
}

/// For a file of input values that Terraform reads unasked, a key that sorts it after those it beats.
pub(super) fn automatic_values_rank(name: &str) -> Option<(bool, &str)> {
    let stem = name.strip_suffix(".json").unwrap_or(name).strip_suffix(".tfvars")?;
    (stem == "terraform" || stem.ends_with(".auto")).then_some((stem != "terraform", name))
}

pub fn is_var_file(path: &Path) -> bool {
    let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    name.ends_with(".tfvars") || name.ends_with(".tfvars.json")
}

/// A file that gives a root its inputs.
pub(super) fn holds_inputs(path: &Path) -> bool {
    is_unit_file(path) || is_var_file(path)
}

pub fn is_backend_file(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "tfbackend")
}

pub fn is_unit_file(path: &Path) -> bool {
    path.ends_with("terragrunt.hcl") || path.ends_with("terragrunt.hcl.json")
}

/// Whether Terraform or OpenTofu reads it as part of the module in its folder.
pub fn is_config_file(path: &Path) -> bool {
    ConfigName::of(path).is_some()
}
