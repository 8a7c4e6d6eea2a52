//! Finds files, groups them in modules, resolves calls and tells roots from children.

mod declaration;
mod downloads;
mod file_name;
#[cfg(test)]
mod fixture;
mod folder;
mod generated;
mod graph;
mod groups;
mod load;
mod locator;
mod mentions;
mod module;
mod reader;
mod roots;
mod scope;
mod source_address;
mod state;
mod terragrunt;
#[cfg(test)]
mod tests;
mod tree;
mod variants;
mod version;

use std::path::PathBuf;
use std::sync::Arc;

pub use declaration::{Argument, Declaration};
#[cfg(test)]
pub use fixture::Fixture;
pub use module::{Module, ModuleId, Target};
pub use source_address::{SourceAddress, SourceKind};
pub use state::{InstanceKey, State, StateInstance};
pub use tree::Tree;
pub use version::{Constraint, Version};

use crate::problem::Problem;
use crate::syntax::SourceFile;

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
    pub terraform_version: Option<Version>,
}

pub struct Workspace {
    /// Those that touch the requested paths, in the order of their first root.
    pub groups: Vec<Group>,
    pub problems: Vec<Problem>,
    /// Configuration files read.
    pub file_count: usize,
}

/// Modules joined by calls or shared files. No fix reaches from one group into another.
pub struct Group {
    /// Sorted by folder.
    pub roots: Vec<Root>,
    pub tree: Tree,
}

/// A folder that `terraform plan` runs in.
#[derive(Clone)]
pub struct Root {
    pub module: ModuleId,
    /// The module's folder, or that of the Terragrunt unit that names it.
    pub dir: PathBuf,
    /// Files whose attributes are input values; a later one wins.
    pub value_files: Vec<Arc<SourceFile>>,
    /// The `terragrunt.hcl` whose `inputs` are this root's.
    pub terragrunt: Option<Arc<SourceFile>>,
    /// The files that `terragrunt` includes. Their `inputs` count too, and a later one wins.
    pub terragrunt_includes: Vec<Arc<SourceFile>>,
    /// The version that plans it.
    pub version: Version,
}
