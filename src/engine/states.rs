//! Matches states with roots.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use crate::problem::Problem;
use crate::workspace::{Root, State, Target, Tree, Workspace};

/// By the folder of the root.
pub type States = BTreeMap<PathBuf, Arc<State>>;

pub fn assign(
    workspace: &Workspace,
    given: &[(Option<PathBuf>, Arc<State>)],
) -> (States, Vec<Problem>) {
    let (mut states, mut problems) = (States::new(), Vec::new());
    for (named, state) in given {
        match root_of(workspace, named.as_ref(), state) {
            Ok(root) if states.insert(root.dir.clone(), Arc::clone(state)).is_none() => {}
            Ok(root) => problems.push(Problem::new(
                &state.path,
                format!("a second state for the root {}", root.dir.display()),
            )),
            Err(cause) => problems.push(Problem::new(&state.path, cause)),
        }
    }
    (states, problems)
}

fn root_of<'a>(
    workspace: &'a Workspace,
    named: Option<&PathBuf>,
    state: &State,
) -> Result<&'a Root, String> {
    let roots = workspace
        .groups
        .iter()
        .flat_map(|group| group.roots.iter().map(|root| (&group.tree, root)));
    let mut roots: Vec<(&Tree, &Root)> =
        roots.filter(|(_, root)| named.is_none_or(|named| *named == root.dir)).collect();
    if let (Some(named), true) = (named, roots.is_empty()) {
        return Err(format!("it is given for {}, which is not a root module", named.display()));
    }
    roots.retain(|(tree, root)| fits(tree, root, state));
    if roots.iter().any(|(tree, root)| tree.is_requested(&root.dir)) {
        roots.retain(|(tree, root)| tree.is_requested(&root.dir));
    }
    match roots[..] {
        [(_, root)] => Ok(root),
        [] => Err(ANOTHER_ROOTS.to_owned()),
        _ => Err(format!(
            "this state fits {} roots; name its own with `--state ROOT=FILE`",
            roots.len()
        )),
    }
}

const ANOTHER_ROOTS: &str =
    "this is another root's state: most of its resources are not in the configuration";

/// A root's `terraform.tfstate`, unless a backend keeps its state elsewhere.
pub fn read_own(tree: &Tree, root: &Root) -> Result<Option<Arc<State>>, Problem> {
    let settings = tree
        .module(root.module)
        .declarations_of("terraform")
        .flat_map(|settings| settings.nested_blocks());
    let mut backends = settings
        .map(|(_, block)| block)
        .filter(|block| matches!(block.kind.as_str(), "backend" | "cloud"));
    let elsewhere = backends
        .any(|backend| *backend.labels != ["local"] || backend.body.attribute("path").is_some());
    let path = root.dir.join("terraform.tfstate");
    if elsewhere || !path.is_file() {
        return Ok(None);
    }
    let text = std::fs::read_to_string(&path).map_err(|error| Problem::new(&path, error))?;
    // Terraform leaves an empty file behind when the state moves.
    if text.is_empty() {
        return Ok(None);
    }
    let state = State::parse(path, &text)?;
    if fits(tree, root, &state) {
        Ok(Some(Arc::new(state)))
    } else {
        Err(Problem::new(state.path, ANOTHER_ROOTS))
    }
}

/// A state may hold resources that have since been removed, but not mostly.
fn fits(tree: &Tree, root: &Root, state: &State) -> bool {
    let blocks: BTreeSet<String> =
        state.instances.keys().map(|address| without_keys(address)).collect();
    let declared = blocks.iter().filter(|address| is_declared(tree, root, address)).count();
    declared * 2 >= blocks.len()
}

fn is_declared(tree: &Tree, root: &Root, address: &str) -> bool {
    let names: Vec<&str> = address.split('.').collect();
    let (mut module, mut path, mut rest) = (tree.module(root.module), Vec::new(), &names[..]);
    while let ["module", name, inner @ ..] = rest {
        if module.declaration("module", &[name]).is_none() {
            return false;
        }
        path.push(*name);
        let Target::Module(called) = tree.target(root, module.id, &path) else { return true };
        (module, rest) = (tree.module(called), inner);
    }
    match rest {
        ["data", labels @ ..] => module.declaration("data", labels).is_some(),
        labels => module.declaration("resource", labels).is_some(),
    }
}

/// `module.a["x"].aws_vpc.b[0]` as `module.a.aws_vpc.b`.
pub fn without_keys(address: &str) -> String {
    let (mut in_key, mut quoted, mut escaped) = (false, false, false);
    let outside_keys = |character: &char| {
        let was_in_key = in_key;
        match character {
            _ if escaped => escaped = false,
            '\\' => escaped = true,
            '"' => quoted = !quoted,
            '[' | ']' if !quoted => in_key = *character == '[',
            _ => {}
        }
        !was_in_key && !in_key
    };
    address.chars().filter(outside_keys).collect()
}
