//! Which state belongs to which root, and reading it.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use rustc_hash::FxHashSet;

use super::paths::existing;
use crate::report::relative;
use crate::workspace::{Group, State, StateOwner, Workspace};

pub struct StateSource {
    pub owner: StateOwner,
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
        let is_second =
            source.owner.root().is_some() && sources.iter().any(|it| it.owner == source.owner);
        ensure!(!is_second, "--state {flag}: that root already has a state");
        sources.push(source);
    }
    let flagged: FxHashSet<_> = sources.iter().map(|source| source.owner.clone()).collect();
    for (root, file) in table {
        let owner =
            StateOwner::Root(existing(&home.join(root), base).context("a root under [state]")?);
        if !flagged.contains(&owner) && !flagged.contains(&StateOwner::Unnamed) {
            sources.push(StateSource { owner, file: Some(home.join(file)), configured: true });
        }
    }
    Ok(sources)
}

fn from_flag(flag: &str, base: &Path) -> Result<StateSource> {
    let (owner, file) = match flag.split_once('=') {
        Some((root, file)) if !base.join(flag).exists() => {
            (StateOwner::Root(existing(&base.join(root), base)?), file)
        }
        _ => (StateOwner::Unnamed, flag),
    };
    Ok(StateSource { owner, file: (file != "-").then(|| base.join(file)), configured: false })
}

/// Reads the states that concern `workspace`, and gives each to its deployment.
pub fn read(sources: &[StateSource], workspace: &mut Workspace, base: &Path) -> Result<()> {
    let roots = workspace.groups.iter().flat_map(Group::roots);
    let roots: FxHashSet<_> = roots.map(|root| root.dir.clone()).collect();
    let mut flagged = FxHashSet::default();
    for source in sources {
        if let Some(root) = source.owner.root().filter(|root| !roots.contains(*root)) {
            // A root that does not parse is missing too, and that is the error to show.
            let is_broken = workspace.problems.iter().any(|it| it.path.parent() == Some(root));
            let name = relative(root, base);
            ensure!(source.configured || is_broken, "--state: {name} is not a root of this run");
            continue;
        }
        let (path, bytes) = match &source.file {
            Some(path) => (path.clone(), std::fs::read(path)),
            None => (base.join("<stdin>"), std::io::stdin().lock().bytes().collect()),
        };
        let name = relative(&path, base);
        let bytes = bytes.with_context(|| name.clone())?;
        let given =
            State::from_bytes(path, &bytes).and_then(|it| workspace.give_state(&source.owner, it));
        let owner = given.map_err(|problem| anyhow!(problem.describe(base)))?;
        let root = relative(&owner.root, base);
        ensure!(
            source.configured || flagged.insert(owner),
            "{name}: a second state for the root {root}"
        );
    }
    Ok(())
}
