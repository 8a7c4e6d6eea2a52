//! Finds files, groups them in modules, resolves calls and tells roots from children.

mod address;
mod data_dir;
mod declaration;
mod deployment;
mod downloads;
mod editable;
mod file_name;
#[cfg(test)]
mod fixture;
mod folder;
mod generated;
mod graph;
mod groups;
mod host;
mod library;
mod load;
mod locator;
mod mentions;
mod module;
mod moves;
mod overlay;
mod package;
mod paths;
mod provider_names;
mod reader;
mod root;
mod roots;
mod schemas;
mod search;
mod selection;
mod shared_downloads;
mod source_address;
mod state;
mod terragrunt;
mod test_files;
#[cfg(test)]
mod tests;
mod tree;
mod version;

use std::path::{Path, PathBuf};

pub use address::{Address, BlockAddress, BlockId, InstanceKey};
pub use data_dir::{data_dirs, download_folders, downloader_of, is_download};
pub use declaration::{
    Argument, Declaration, address_of, header_of, is_meta_argument_of_call, is_reserved_variable,
};
pub use deployment::{
    Backend, BackendConfig, DEFAULT_WORKSPACE, Deployment, DeploymentId, Deployments, Listed,
    StateOwner, is_backend_settings,
};
pub use editable::Reach;
pub use file_name::{is_backend_file, is_config_file, is_unit_file, is_var_file};
#[cfg(test)]
pub use fixture::Fixture;
pub use generated::is_generated;
pub use host::{Contents, Host};
pub use locator::{resolve, resolve_folder};
pub use module::{Module, ModuleId, Target};
pub use moves::{MovedBlock, Moves};
pub use overlay::Overlay;
pub use package::Package;
pub use paths::{relative, relative_path};
pub use provider_names::{ProviderName, name_of_provider, passed_provider, providers_of};
pub use root::{Program, Root};
pub use schemas::{BlockSchema, Member, Presence, ProviderSchemas};
pub use search::{is_set_in_environment, search_repository};
pub use selection::surrounding;
pub use source_address::{SourceAddress, SourceKind};
pub use state::secrets::is_always_secret;
pub use state::{State, StateInstance};
pub use terragrunt::{CommandLineValue, ParseFile, Unit, UnitInput};
pub use test_files::{TestFile, is_test_file};
pub use tree::Tree;
pub use version::{Constraint, Version};

use crate::problem::Problem;

/// What to load. Every path is absolute.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// The files and folders that the user named: all that may be written.
    pub paths: Vec<PathBuf>,
    /// The folder that `excludes` are relative to.
    pub base: PathBuf,
    /// Patterns in the syntax of `.gitignore`.
    pub excludes: Vec<String>,
    /// Git or registry sources, and the folders that hold their code.
    pub sources: Vec<(String, PathBuf)>,
    pub var_files: Vec<PathBuf>,
    pub deployments: Vec<Listed>,
    pub terraform_version: Option<Version>,
    /// Where the bot works in a checkout: its top, and that of the user's clone.
    pub checkout_and_clone: Option<(PathBuf, PathBuf)>,
    /// The folder for copies of the downloads that fixes edit.
    pub vendor: Option<PathBuf>,
    /// The code has changed since its states were written, so they may have other addresses.
    pub has_unmoved_states: bool,
    pub host: Host,
}

pub struct Workspace {
    /// Those that touch the requested paths, in the order of their first root.
    pub groups: Vec<Group>,
    pub problems: Vec<Problem>,
    /// Configuration files read.
    pub file_count: usize,
    /// The requested Terragrunt units whose module is not on this machine.
    pub unfollowed_units: usize,
}

/// Modules joined by calls or shared files. No fix reaches from one group into another.
pub struct Group {
    /// Those of each root, by folder.
    pub deployments: Vec<Deployments>,
    pub tree: Tree,
}

impl Workspace {
    /// With the group that it is in.
    pub fn module_at(&self, dir: &Path) -> Option<(&Group, &Module)> {
        self.groups.iter().find_map(|group| Some((group, group.tree.module_at(dir)?)))
    }
}

impl Group {
    pub fn roots(&self) -> impl Iterator<Item = &Root> {
        self.deployments.iter().map(|deployments| &*deployments.root)
    }
}
