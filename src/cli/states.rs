//! Which state belongs to which root, and reading it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use rustc_hash::FxHashSet;

use super::paths::existing;
use crate::report::{describe_problem, relative};
use crate::workspace::{State, Workspace};

pub struct StateSource {
    pub root: Option<PathBuf>,
    /// Nothing for standard input.
    pub file: Option<PathBuf>,
    /// It is from `tffix.toml`, which also lists roots that a run does not touch.
    pub configured: bool,
}

/// The `--state` flags, relative to `base`, then the `[state]` table, relative to `home`.
pub fn sources(
    flags: &[String],
    base: &Path,
    table: &BTreeMap<PathBuf, PathBuf>,
    home: &Path,
) -> Result<Vec<StateSource>> {
    let mut sources = Vec::<StateSource>::new();
    for flag in flags {
        let source = from_flag(flag, base).with_context(|| format!("--state {flag}"))?;
        let reads_stdin_again = source.file.is_none() && sources.iter().any(|it| it.file.is_none());
        ensure!(!reads_stdin_again, "--state {flag}: standard input can hold only one state");
        let is_second = source.root.is_some() && sources.iter().any(|it| it.root == source.root);
        ensure!(!is_second, "--state {flag}: that root already has a state");
        sources.push(source);
    }
    let flagged: FxHashSet<_> = sources.iter().map(|source| source.root.clone()).collect();
    for (root, file) in table {
        let root = Some(existing(&home.join(root), base).context("a root under [state]")?);
        if !flagged.contains(&root) && !flagged.contains(&None) {
            sources.push(StateSource { root, file: Some(home.join(file)), configured: true });
        }
    }
    Ok(sources)
}

fn from_flag(flag: &str, base: &Path) -> Result<StateSource> {
    let (root, file) = match flag.split_once('=') {
        Some((root, file)) if !base.join(flag).exists() => {
            (Some(existing(&base.join(root), base)?), file)
        }
        _ => (None, flag),
    };
    Ok(StateSource { root, file: (file != "-").then(|| base.join(file)), configured: false })
}

/// Reads the states that concern `workspace`, each with its root if one was named.
pub fn read(
    sources: &[StateSource],
    workspace: &Workspace,
    base: &Path,
) -> Result<Vec<(Option<PathBuf>, Arc<State>)>> {
    let roots = workspace.groups.iter().flat_map(|group| &group.roots);
    let roots: FxHashSet<_> = roots.map(|root| &root.dir).collect();
    let mut states = Vec::new();
    for source in sources {
        if let Some(root) = source.root.as_ref().filter(|root| !roots.contains(root)) {
            // A root that does not parse is missing too, and that is the error to show.
            let is_broken = workspace.problems.iter().any(|it| it.path.parent() == Some(root));
            let name = relative(root, base);
            ensure!(source.configured || is_broken, "--state: {name} is not a root of this run");
            continue;
        }
        let (path, text) = match &source.file {
            Some(path) => (path.clone(), std::fs::read_to_string(path)),
            None => (base.join("<stdin>"), std::io::read_to_string(std::io::stdin())),
        };
        let text = text.with_context(|| relative(&path, base))?;
        let state = State::parse(path, &text).map_err(|it| anyhow!(describe_problem(&it, base)))?;
        states.push((source.root.clone(), Arc::new(state)));
    }
    Ok(states)
}
