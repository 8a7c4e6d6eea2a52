//! What gets evaluated: each deployment as it is planned, and each module as it might be called.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::eval::{Inputs, Plan, World};
use crate::problem::Problem;
use crate::workspace::{Deployment, Deployments, Group, ModuleId, Root, State, Tree, Version};

#[derive(Clone)]
pub struct Scenario {
    pub deployment: Deployment,
    pub inputs: Inputs,
    siblings: Option<Arc<Deployments>>,
}

impl Scenario {
    /// Whether anyone plans it. The others find latent faults.
    pub fn is_real(&self) -> bool {
        self.inputs == Inputs::Given
    }

    pub fn root(&self) -> &Root {
        &self.deployment.root
    }

    /// For a real one: all the deployments of its root.
    pub fn siblings(&self) -> Option<&Deployments> {
        self.siblings.as_deref()
    }

    /// The root with each var file that lies beside it, and that no known deployment uses.
    pub fn guesses(&self, tree: &Tree) -> Vec<Scenario> {
        let is_first = |it: &&Deployments| it.all[0].id == self.deployment.id;
        let unlisted = self.siblings().filter(is_first).and_then(|it| it.unlisted(tree));
        let guesses =
            unlisted.iter().flat_map(|it| &it.guesses).filter(|id| !id.var_files.is_empty());
        let planned = guesses.filter_map(|id| self.deployment.planned_as(id, tree).ok());
        planned.map(|deployment| Scenario { deployment, ..self.clone() }).collect()
    }

    pub fn is_guess(&self) -> bool {
        self.siblings().is_some_and(|known| known.all.iter().all(|it| it.id != self.deployment.id))
    }

    pub fn plan(&self, tree: &Arc<Tree>) -> Plan {
        Plan::new(tree, &self.deployment, World::with_inputs(self.inputs))
    }

    /// `original` is the tree before any fix.
    pub fn state(&self, original: &Tree) -> Result<Option<&Arc<State>>, &Problem> {
        if self.is_real() { self.deployment.state(original) } else { Ok(None) }
    }
}

pub struct Scenarios {
    /// The real ones first.
    pub all: Vec<Scenario>,
    modules_by_root: FxHashMap<PathBuf, ModuleId>,
    /// Those whose findings may be fixed, by their top module.
    active: FxHashMap<ModuleId, Vec<usize>>,
}

impl Scenarios {
    pub fn of(group: &Group, preventive: bool) -> Self {
        let mut all = Vec::new();
        let mut own_roots: FxHashMap<&Path, &Deployment> = FxHashMap::default();
        for deployments in &group.deployments {
            own_roots.insert(&deployments.root.dir, &deployments.all[0]);
            let siblings = Arc::new(deployments.clone());
            all.extend(deployments.all.iter().map(|deployment| Scenario {
                deployment: deployment.clone(),
                inputs: Inputs::Given,
                siblings: Some(Arc::clone(&siblings)),
            }));
        }
        for module in group.tree.modules().filter(|module| !module.downloaded) {
            let own = own_roots.get(&*module.dir).copied().filter(|it| it.root.module == module.id);
            let is_deployed =
                |own: &&Deployment| module.is_deployed_directly() || has_own_values(own);
            let has_default = module
                .declarations_of("variable")
                .any(|variable| variable.argument("default").is_some());
            let (deployment, inputs) = match own.filter(is_deployed) {
                Some(_) if !has_default => continue,
                Some(own) => (own.clone(), Inputs::Overridable),
                None => {
                    let required = module.required_version.as_ref();
                    let allowed = required.and_then(|required| required.highest(Version::CURRENT));
                    let version =
                        own.map(|it| it.root.version).or(allowed).unwrap_or(Version::CURRENT);
                    (Deployment::of_module(module, version), Inputs::Hypothetical)
                }
            };
            all.push(Scenario { deployment, inputs, siblings: None });
        }
        let mut active: FxHashMap<ModuleId, Vec<usize>> = FxHashMap::default();
        for (index, scenario) in
            all.iter().enumerate().filter(|(_, scenario)| preventive || scenario.is_real())
        {
            active.entry(scenario.root().module).or_default().push(index);
        }
        let modules_by_root = group.roots().map(|root| (root.dir.clone(), root.module)).collect();
        Self { all, modules_by_root, active }
    }

    /// The module that the root in `dir` plans.
    pub fn module_of(&self, dir: &Path) -> Option<ModuleId> {
        self.modules_by_root.get(dir).copied()
    }

    /// The scenarios whose plans an edit of `paths` can change.
    pub fn reaching<'a>(
        &self,
        tree: &Tree,
        paths: impl IntoIterator<Item = &'a Path>,
    ) -> BTreeSet<usize> {
        self.reaching_modules(tree, paths.into_iter().flat_map(|path| tree.modules_with_file(path)))
    }

    pub fn reaching_modules(
        &self,
        tree: &Tree,
        modules: impl IntoIterator<Item = ModuleId>,
    ) -> BTreeSet<usize> {
        let above = tree.modules_above(modules);
        above.iter().filter_map(|module| self.active.get(module)).flatten().copied().collect()
    }
}

fn has_own_values(deployment: &Deployment) -> bool {
    let root = &deployment.root;
    root.terragrunt.is_some()
        || !deployment.id.var_files.is_empty()
        || root.value_files.iter().any(|file| file.path.parent() == Some(&root.dir))
}
