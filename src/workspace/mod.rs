//! Finds files, groups them in modules, resolves calls and tells roots from children.

mod declaration;
mod file_name;
mod module;
mod state;
mod version;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use declaration::{Argument, Declaration};
pub use module::{Module, ModuleId, Target};
pub use state::{InstanceKey, State, StateInstance};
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

impl Workspace {
    pub fn load(request: &Request) -> Self {
        todo!()
    }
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
    /// The version that plans it.
    pub version: Version,
}

/// One version of a group's modules.
#[derive(Clone)]
pub struct Tree {}

impl Tree {
    pub fn module(&self, id: ModuleId) -> &Module {
        todo!()
    }

    /// In the order of their folders.
    pub fn modules(&self) -> impl Iterator<Item = &Module> {
        std::iter::empty()
    }

    /// What the call `name` in `caller` leads to. `path` names the calls from the root down to and
    /// including this one, by which `modules.json` knows a downloaded module.
    pub fn target(&self, root: &Root, caller: ModuleId, path: &[&str]) -> Target {
        todo!()
    }

    /// Every call of `module` in the group: the calling module and its `module` block.
    pub fn callers(&self, module: ModuleId) -> Vec<(&Module, &Declaration)> {
        todo!()
    }

    /// The indexes, in the group's `roots`, of those that reach `module`. Sorted.
    pub fn roots_reaching(&self, module: ModuleId) -> Vec<usize> {
        todo!()
    }

    /// The modules that `path` belongs to, or would belong to once created.
    pub fn modules_with_file(&self, path: &Path) -> Vec<ModuleId> {
        todo!()
    }

    /// Whether `path` is, or lies under, one of the paths that the user named.
    pub fn is_requested(&self, path: &Path) -> bool {
        todo!()
    }

    /// Why tffix may not write or create `path`, as a clause that follows its name.
    pub fn why_not_editable(&self, path: &Path) -> Option<String> {
        todo!()
    }

    /// This tree with files replaced or added. Costs what the changed modules cost, not the tree.
    pub fn with_files(&self, files: &[(PathBuf, Arc<str>)]) -> Result<Tree, Problem> {
        todo!()
    }
}
