//! A deployment is one way in which a root is applied: a workspace, its inputs and its state.

mod backend;
mod given;
#[cfg(test)]
mod tests;
mod unlisted;
mod var_files;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

pub(super) use backend::block_of as backend_block;
pub use backend::{Backend, is_backend_settings};
pub use given::StateOwner;
pub use unlisted::Unlisted;

use super::reader::Reader;
use super::{Module, Root, State, Tree, Version};
use crate::problem::Problem;
use crate::syntax::SourceFile;

pub const DEFAULT_WORKSPACE: &str = "default";

/// What selects a deployment on Terraform's command line. Every path is absolute.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DeploymentId {
    pub root: PathBuf,
    pub workspace: Option<String>,
    pub var_files: Vec<PathBuf>,
    pub backend_config: Vec<BackendConfig>,
}

/// One `-backend-config`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum BackendConfig {
    File(PathBuf),
    Setting(String, String),
}

/// As it follows `-backend-config=`.
impl std::fmt::Display for BackendConfig {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::File(path) => write!(out, "{}", path.display()),
            Self::Setting(key, value) => write!(out, "{key}={value}"),
        }
    }
}

/// A `[[deployment]]` of `tffix.toml`.
#[derive(Clone, Debug)]
pub struct Listed {
    pub id: DeploymentId,
    /// It has never been applied.
    pub is_new: bool,
}

#[derive(Clone)]
pub struct Deployment {
    pub id: DeploymentId,
    pub root: Arc<Root>,
    /// The value of `terraform.workspace`, if tffix knows it.
    pub workspace: Option<String>,
    /// The files of `id`, which beat those of the root.
    var_files: Vec<Arc<SourceFile>>,
    is_new: bool,
    given_state: Option<Arc<State>>,
    state: Arc<OnceLock<Result<Option<Arc<State>>, Problem>>>,
}

/// The deployments of one root, as far as tffix knows them.
#[derive(Clone)]
pub struct Deployments {
    pub root: Arc<Root>,
    /// Never empty.
    pub all: Vec<Deployment>,
    /// They are those of `tffix.toml`.
    pub are_listed: bool,
    /// What its backends answered when asked for the workspaces in use.
    pulled_workspaces: Option<Vec<DeploymentId>>,
    /// Another Terragrunt unit plans the same module.
    pub(super) shares_module: bool,
    unlisted: OnceLock<Option<Unlisted>>,
}

impl DeploymentId {
    pub fn of_root(dir: &Path) -> Self {
        Self { root: dir.to_owned(), ..Self::default() }
    }

    pub fn workspace_name(&self) -> &str {
        self.workspace.as_deref().unwrap_or(DEFAULT_WORKSPACE)
    }
}

impl Deployment {
    /// The root as a plain `terraform plan` has it.
    pub fn of_root(root: Arc<Root>) -> Self {
        Self {
            id: DeploymentId::of_root(&root.dir),
            root,
            workspace: None,
            var_files: Vec::new(),
            is_new: false,
            given_state: None,
            state: Arc::default(),
        }
    }

    /// A module by itself, with no caller and no values.
    pub fn of_module(module: &Module, version: Version) -> Self {
        Self::of_root(Arc::new(Root::new(module, version)))
    }

    /// This root with no values and in no known workspace, so that what rests on them shows.
    pub fn without_inputs(&self) -> Self {
        let (value_files, terragrunt) = Default::default();
        let root = Root { value_files, terragrunt, ..(*self.root).clone() };
        Self::of_root(Arc::new(root))
    }

    fn in_workspace(&self, name: &str) -> Self {
        let workspace = Some(name.to_owned());
        let named = workspace.clone().filter(|name| name != DEFAULT_WORKSPACE);
        let id = DeploymentId { workspace: named, ..self.id.clone() };
        Self { id, workspace, given_state: None, state: Arc::default(), ..self.clone() }
    }

    /// Files whose attributes are input values; a later one wins.
    pub fn value_files(&self) -> impl DoubleEndedIterator<Item = &Arc<SourceFile>> {
        self.root.value_files.iter().chain(&self.var_files)
    }

    /// Whether values, a state or `tffix.toml` show that somebody applies it.
    pub fn is_known_to_exist(&self, tree: &Tree) -> bool {
        self.root.has_values()
            || self.workspace.is_some()
            || matches!(self.state(tree), Ok(Some(_)))
    }

    pub fn has_given_state(&self) -> bool {
        self.given_state.is_some()
    }

    fn set_state(&mut self, state: Arc<State>) {
        (self.given_state, self.state) = (Some(state), Arc::default());
    }

    /// What is deployed, at the addresses that it has after the `moved` blocks in `tree`. It is
    /// worked out when first needed, from the tree as it is then.
    pub fn state(&self, tree: &Tree) -> Result<Option<&Arc<State>>, &Problem> {
        self.state.get_or_init(|| self.read_state(tree)).as_ref().map(Option::as_ref)
    }

    /// What was wrong with a state that was needed.
    pub fn state_problem(&self) -> Option<&Problem> {
        self.state.get()?.as_ref().err()
    }

    fn read_state(&self, tree: &Tree) -> Result<Option<Arc<State>>, Problem> {
        let state = match self.given_state.clone().filter(|state| !state.is_blank) {
            Some(given) => Some(given),
            None => Backend::of(tree, &self.root).read_local(&self.id)?.map(Arc::new),
        };
        match state.map(|state| state.after_moves(tree, &self.root)) {
            Some(state) if given::fits(tree, &self.root, &state) => Ok(Some(Arc::new(state))),
            Some(state) => Err(Problem::new(state.path, given::ANOTHER_ROOTS)),
            None => Ok(self.is_new.then(Arc::default)),
        }
    }
}

impl Deployments {
    /// Those of `listed`, which are all of this root, or else the root by itself.
    pub(super) fn new(
        root: Root,
        module: &Module,
        listed: &[&Listed],
        reader: &Reader,
    ) -> Result<Self, Problem> {
        let root = Arc::new(root);
        let plain = Deployment::of_root(Arc::clone(&root));
        // HCP Terraform has no workspace called `default`.
        let default = backend_block(module).is_none_or(|(_, block)| block.kind != "cloud");
        let default = default.then(|| DEFAULT_WORKSPACE.to_owned());
        let deployment = |&Listed { ref id, is_new }: &Listed| {
            let var_files = id.var_files.iter().map(|path| reader.parse_values(path));
            Ok(Deployment {
                id: id.clone(),
                workspace: id.workspace.clone().or_else(|| default.clone()),
                var_files: var_files.collect::<Result<_, _>>()?,
                is_new,
                state: Arc::default(),
                ..plain.clone()
            })
        };
        let all = match listed {
            [] => vec![plain.clone()],
            _ => listed.iter().copied().map(deployment).collect::<Result<_, Problem>>()?,
        };
        Ok(Self {
            root,
            all,
            are_listed: !listed.is_empty(),
            pulled_workspaces: None,
            shares_module: false,
            unlisted: OnceLock::new(),
        })
    }

    /// Takes in `states`, which are all that its backends hold. Unless its deployments are listed,
    /// each is one of them.
    pub fn set_pulled(&mut self, tree: &Tree, states: Vec<(DeploymentId, State)>) {
        self.pulled_workspaces = Some(states.iter().map(|(id, _)| id.clone()).collect());
        self.unlisted = OnceLock::new();
        if !self.are_listed && states.iter().any(|(id, _)| id.workspace.is_some()) {
            self.all = states
                .iter()
                .map(|(id, _)| self.all[0].in_workspace(id.workspace_name()))
                .collect();
        }
        // A local state may be on another machine, and Terragrunt's in its cache.
        let is_shared = !Backend::of(tree, &self.root).is_local() && self.root.terragrunt.is_none();
        if !self.are_listed && states.is_empty() && is_shared {
            (self.all[0].is_new, self.all[0].state) = (true, Arc::default());
        }
        for (id, state) in states.into_iter().map(|(id, state)| (id, Arc::new(state))) {
            let is_its = |it: &&mut Deployment| {
                (&it.id.workspace, &it.id.backend_config) == (&id.workspace, &id.backend_config)
                    && it.given_state.as_ref().is_none_or(|given| given.is_blank)
            };
            self.all.iter_mut().filter(is_its).for_each(|it| it.set_state(Arc::clone(&state)));
        }
    }

    /// Why the root may have deployments besides these, if it may.
    pub fn unlisted(&self, tree: &Tree) -> Option<&Unlisted> {
        self.unlisted.get_or_init(|| unlisted::find(self, tree)).as_ref()
    }
}
