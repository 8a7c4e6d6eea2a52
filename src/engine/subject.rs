//! What gets evaluated: each root as it is planned, and each module as it might be called.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::states::{self, States};
use crate::eval::{Inputs, Plan, World};
use crate::problem::Problem;
use crate::workspace::{Group, ModuleId, Root, State, Tree, Version};

pub struct Subject {
    pub root: Root,
    pub inputs: Inputs,
    /// Another Terragrunt unit plans the same folder, with another state.
    pub shares_module: bool,
    state: OnceLock<Result<Option<Arc<State>>, Problem>>,
}

impl Subject {
    /// Whether anyone plans it. The others find latent faults.
    pub fn is_real(&self) -> bool {
        self.inputs == Inputs::Given
    }

    pub fn plan(&self, tree: &Arc<Tree>) -> Plan {
        Plan::new(tree, &self.root, World::with_inputs(self.inputs))
    }

    /// The state that was given for it or else its own, which is read only when needed.
    pub fn state(&self, tree: &Tree) -> Result<Option<&Arc<State>>, &Problem> {
        let read = || if self.is_real() { states::read_own(tree, &self.root) } else { Ok(None) };
        self.state.get_or_init(read).as_ref().map(Option::as_ref)
    }

    pub fn state_problem(&self) -> Option<&Problem> {
        self.state.get()?.as_ref().err()
    }
}

pub struct Subjects {
    /// The real ones first.
    pub all: Vec<Subject>,
    /// Those whose findings may be fixed, by their top module.
    active: FxHashMap<ModuleId, Vec<usize>>,
}

impl Subjects {
    pub fn of(group: &Group, states: &States, preventive: bool) -> Self {
        let tree = &group.tree;
        let mut roots_by_module: FxHashMap<ModuleId, Vec<&Root>> = FxHashMap::default();
        group
            .roots
            .iter()
            .for_each(|root| roots_by_module.entry(root.module).or_default().push(root));
        let subject = |root: Root, inputs: Inputs| {
            let given = states.get(&root.dir).filter(|_| inputs == Inputs::Given);
            let state = given
                .map_or_else(OnceLock::new, |state| OnceLock::from(Ok(Some(Arc::clone(state)))));
            let shares_module =
                roots_by_module.get(&root.module).is_some_and(|roots| roots.len() > 1);
            Subject { root, inputs, shares_module, state }
        };
        let mut all: Vec<Subject> =
            group.roots.iter().map(|root| subject(root.clone(), Inputs::Given)).collect();
        for module in tree.modules().filter(|module| !module.downloaded) {
            let own = roots_by_module
                .get(&module.id)
                .and_then(|roots| roots.iter().find(|root| root.dir == module.dir));
            let is_deployed = |root: &&&Root| module.is_deployed_directly() || has_own_values(root);
            let has_default = module
                .declarations_of("variable")
                .any(|variable| variable.argument("default").is_some());
            all.push(match own.filter(is_deployed) {
                Some(_) if !has_default => continue,
                Some(root) => subject((*root).clone(), Inputs::Overridable),
                None => {
                    let allowed = module
                        .required_version
                        .as_ref()
                        .and_then(|required| required.highest(Version::CURRENT));
                    let version =
                        own.map(|root| root.version).or(allowed).unwrap_or(Version::CURRENT);
                    let dir = module.dir.clone();
                    subject(
                        Root {
                            module: module.id,
                            dir,
                            value_files: Vec::new(),
                            terragrunt: None,
                            terragrunt_includes: Vec::new(),
                            version,
                        },
                        Inputs::Supposed,
                    )
                }
            });
        }
        let mut active: FxHashMap<ModuleId, Vec<usize>> = FxHashMap::default();
        for (index, subject) in
            all.iter().enumerate().filter(|(_, subject)| preventive || subject.is_real())
        {
            active.entry(subject.root.module).or_default().push(index);
        }
        Self { all, active }
    }

    /// The subjects whose plans an edit of `paths` can change.
    pub fn reaching<'a>(
        &self,
        tree: &Tree,
        paths: impl IntoIterator<Item = &'a Path>,
    ) -> BTreeSet<usize> {
        let mut waiting: Vec<ModuleId> =
            paths.into_iter().flat_map(|path| tree.modules_with_file(path)).collect();
        let mut seen = BTreeSet::new();
        while let Some(module) = waiting.pop() {
            if seen.insert(module) {
                waiting.extend(tree.callers(module).iter().map(|(caller, _)| caller.id));
            }
        }
        seen.iter().filter_map(|module| self.active.get(module)).flatten().copied().collect()
    }
}

fn has_own_values(root: &Root) -> bool {
    root.terragrunt.is_some()
        || root.value_files.iter().any(|file| file.path.parent() == Some(&root.dir))
}
