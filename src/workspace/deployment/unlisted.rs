//! Whether the deployments that tffix knows of are all that a root has.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::{Backend, BackendConfig, DEFAULT_WORKSPACE, DeploymentId, Deployments};
use crate::syntax::{ExprKind, SourceFile};
use crate::workspace::{Root, Target, Tree, is_backend_file};

/// Deployments that a root may have and `tffix.toml` does not list.
#[derive(Clone)]
pub struct Unlisted {
    /// What shows it, as a clause about the root.
    pub reason: String,
    /// Asking the backend would settle it.
    pub needs_only_workspaces: bool,
    /// What the names of its files and workspaces suggest. Never empty.
    pub guesses: Vec<DeploymentId>,
}

pub(super) fn find(deployments: &Deployments, tree: &Tree) -> Option<Unlisted> {
    let root = &*deployments.root;
    let backend = Backend::of(tree, root);
    let files = deployments.unused_files(tree);
    let workspaces = other_workspaces(deployments, &backend);
    let is_presumed = !deployments.are_listed;

    let by_file = files.first().map(|path| {
        let above = root.dir.ancestors().find_map(|dir| path.strip_prefix(dir).ok());
        format!("it is not planned here with `{}`", above.unwrap_or(path).display())
    });
    let by_settings = || {
        backend
            .why_partial()
            .or_else(|| why_unit_has_others(deployments))
            .or_else(|| why_library(deployments, tree))
    };
    let needs_list = by_file.or_else(|| is_presumed.then(by_settings)?);
    let by_workspace = || match workspaces.first() {
        Some(other) => Some(format!("it has the workspace `{}`", other.workspace_name())),
        None if !is_presumed || deployments.pulled_workspaces.is_some() => None,
        None => {
            backend.why_several_workspaces().map(Into::into).or_else(|| workspace_use(tree, root))
        }
    };
    Some(Unlisted {
        needs_only_workspaces: is_presumed && needs_list.is_none(),
        reason: needs_list.or_else(by_workspace)?,
        guesses: guesses(deployments, files, workspaces),
    })
}

/// Those that exist, and that no known deployment is in.
fn other_workspaces(deployments: &Deployments, backend: &Backend<'_>) -> Vec<DeploymentId> {
    let known = || deployments.all.iter().map(|deployment| &deployment.id);
    let on_disk = || {
        let beside = |id: &DeploymentId| {
            let named = |name| DeploymentId { workspace: Some(name), ..id.clone() };
            backend.workspaces_on_disk(id).into_iter().map(named).collect::<Vec<_>>()
        };
        known().flat_map(beside).collect()
    };
    let mut found: Vec<_> = deployments.pulled_workspaces.clone().unwrap_or_else(on_disk);
    for id in &mut found {
        id.var_files.clear();
        id.workspace.take_if(|name| name == DEFAULT_WORKSPACE);
    }
    // A remote backend's selected workspace does not say which `-backend-config` it belongs to.
    let is_placed = backend.is_local() || deployments.pulled_workspaces.is_some();
    found.retain(|other| {
        !known().any(|id| {
            id.workspace_name() == other.workspace_name()
                && (id.backend_config == other.backend_config || !is_placed)
        })
    });
    BTreeSet::from_iter(found).into_iter().collect()
}

fn why_unit_has_others(deployments: &Deployments) -> Option<String> {
    let mut calls_out = None;
    let unit = deployments.root.terragrunt.iter();
    for file in unit.flat_map(|it| it.files.iter().chain(&it.other_files)) {
        file.body.for_each_value(&mut |value| {
            value.walk(&mut |expr, _| {
                if let ExprKind::Call(call) = &expr.kind
                    && matches!(call.name.as_str(), "get_env" | "run_cmd")
                {
                    calls_out.get_or_insert(format!("its Terragrunt files call `{}`", call.name));
                }
                true
            });
        });
    }
    // To give a unit its own state is to list it.
    let is_unnamed = deployments.shares_module && !deployments.all[0].has_given_state();
    calls_out.or_else(|| is_unnamed.then(|| "other Terragrunt units plan its module".to_owned()))
}

/// An author who has tried a module out leaves an empty state behind.
fn why_library(deployments: &Deployments, tree: &Tree) -> Option<String> {
    let (root, state) = (&deployments.root, deployments.all[0].state(tree).ok()??);
    (state.instances.is_empty() && !root.has_values() && tree.module(root.module).looks_published())
        .then(|| "it looks like a library, and its state is empty".to_owned())
}

/// Where the root's modules read `terraform.workspace`, or may.
fn workspace_use(tree: &Tree, root: &Root) -> Option<String> {
    let (mut reads, mut remote_call, mut searched) = (false, None, BTreeSet::new());
    tree.for_each_call_path(root, &mut |path, module| {
        reads |= searched.insert(module.id) && module.files.iter().any(|it| reads_workspace(it));
        for call in module.declarations_of("module") {
            let target = tree.target(root, module.id, &[path, &[call.name()]].concat());
            if !matches!(target, Target::Module(_)) {
                remote_call.get_or_insert_with(|| call.address());
            }
        }
    });
    let may_read = |call| format!("`{call}` is not downloaded and may read `terraform.workspace`");
    reads.then(|| "it reads `terraform.workspace`".to_owned()).or(remote_call.map(may_read))
}

fn reads_workspace(file: &SourceFile) -> bool {
    let mut reads = false;
    file.body.for_each_value(&mut |value| {
        value.free_references(&mut |_, first, steps| {
            let name = steps.first().and_then(|step| step.attribute()).map_or("", |name| name);
            reads |= matches!((first, name), ("terraform" | "tofu", "workspace" | "env"));
        });
    });
    reads
}

/// A var file, a backend file and a workspace go together if they share a name.
fn guesses(
    deployments: &Deployments,
    files: Vec<PathBuf>,
    mut workspaces: Vec<DeploymentId>,
) -> Vec<DeploymentId> {
    let root = &deployments.root;
    let (mut backend_files, mut var_files): (Vec<_>, Vec<_>) =
        files.into_iter().partition(|path| is_backend_file(path));
    if !deployments.are_listed && !var_files.is_empty() {
        // A `--var-file` that lies beside the others is one of their kind.
        let is_alike = |path: &&PathBuf| {
            let name = path.file_name().and_then(|name| name.to_str());
            name.and_then(crate::workspace::file_name::automatic_values_rank).is_none()
                && var_files.iter().any(|other| other.iter().count() == path.iter().count())
        };
        let passed: Vec<_> = root.value_files.iter().map(|it| &it.path).filter(is_alike).collect();
        var_files.extend(passed.into_iter().cloned());
        var_files.sort();
    }
    let mut guesses = Vec::new();
    for file in var_files {
        let name = environment_name(&file);
        let mut id =
            DeploymentId { var_files: vec![file.clone()], ..DeploymentId::of_root(&root.dir) };
        if let Some(found) = workspaces.extract_if(.., |it| it.workspace_name() == name).next() {
            (id.workspace, id.backend_config) = (found.workspace, found.backend_config);
        }
        let namesakes = backend_files.extract_if(.., |path| environment_name(path) == name);
        id.backend_config.extend(namesakes.map(BackendConfig::File));
        guesses.push(id);
    }
    guesses.extend(backend_files.into_iter().map(|path| DeploymentId {
        backend_config: vec![BackendConfig::File(path)],
        ..DeploymentId::of_root(&root.dir)
    }));
    let has_default = !guesses.is_empty()
        || deployments.are_listed
        || workspaces.iter().any(|it| it.workspace_name() == DEFAULT_WORKSPACE);
    guesses.extend((!has_default).then(|| DeploymentId::of_root(&root.dir)));
    guesses.extend(workspaces);
    guesses
}

/// `prod`, for `envs/prod.tfvars`, `prod.s3.tfbackend` and `envs/prod/terraform.tfvars`.
fn environment_name(path: &Path) -> &str {
    let mut names = path.iter().rev().filter_map(|name| name.to_str()?.split('.').next());
    let is_generic = |name: &&str| matches!(*name, "terraform" | "backend" | "main" | "variables");
    names.find(|name| !is_generic(name)).unwrap_or_default()
}
