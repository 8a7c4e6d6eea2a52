//! The `[[deployment]]` tables of `tffix.toml`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::paths::existing;
use super::states::StateSource;
use crate::report::relative;
use crate::workspace::{BackendConfig, DEFAULT_WORKSPACE, DeploymentId, Listed, StateOwner};

/// A table as written.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct DeploymentTable {
    root: PathBuf,
    workspace: Option<String>,
    #[serde(default)]
    var_files: Vec<PathBuf>,
    /// Each is a file, or `KEY=VALUE`.
    #[serde(default)]
    backend_config: Vec<String>,
    state: Option<PathBuf>,
    #[serde(default)]
    new: bool,
}

impl DeploymentTable {
    /// Where its var files and backend files may be.
    pub fn files(&self, home: &Path) -> Vec<PathBuf> {
        let backend_files =
            self.backend_config.iter().filter(|it| !it.contains('=')).map(Path::new);
        let files = self.var_files.iter().map(PathBuf::as_path).chain(backend_files);
        files.flat_map(|file| self.places(file, home)).collect()
    }

    /// From the folder of `tffix.toml`, or as it is typed in the root.
    fn places(&self, file: &Path, home: &Path) -> [PathBuf; 2] {
        [home.join(file), home.join(&self.root).join(file)]
    }

    fn id(&self, home: &Path, base: &Path) -> Result<DeploymentId> {
        let find = |file: &Path| {
            let [usual, in_root] = self.places(file, home);
            existing(&usual, base).or_else(|error| in_root.canonicalize().map_err(|_| error))
        };
        let backend_config = self.backend_config.iter().map(|text| match text.split_once('=') {
            Some((key, value)) => Ok(BackendConfig::Setting(key.to_owned(), value.to_owned())),
            None => find(Path::new(text)).map(BackendConfig::File),
        });
        let workspace = self.workspace.clone().filter(|name| name != DEFAULT_WORKSPACE);
        let is_name = |name: &String| !name.is_empty() && !name.contains(['/', '\\']);
        ensure!(workspace.iter().all(is_name), "`workspace` is not the name of one");
        ensure!(!(self.new && self.state.is_some()), "it has both `state` and `new = true`");
        Ok(DeploymentId {
            root: existing(&home.join(&self.root), base)?,
            workspace,
            var_files: self.var_files.iter().map(|file| find(file)).collect::<Result<_>>()?,
            backend_config: backend_config.collect::<Result<_>>()?,
        })
    }
}

/// The deployments of the file `config`, and the states that they name.
pub fn resolve(
    tables: &[DeploymentTable],
    config: &Path,
    base: &Path,
) -> Result<(Vec<Listed>, Vec<StateSource>)> {
    let home = config.parent().unwrap_or(base);
    let (mut listed, mut states, mut seen) = (Vec::new(), Vec::new(), BTreeSet::new());
    for (number, table) in (1..).zip(tables) {
        let place = || format!("{}: [[deployment]] number {number}", relative(config, base));
        let id = table.id(home, base).with_context(place)?;
        ensure!(seen.insert(id.clone()), "{}: it repeats an earlier one", place());
        states.extend(table.state.iter().map(|file| StateSource {
            owner: StateOwner::Deployment(id.clone()),
            file: Some(home.join(file)),
            configured: true,
        }));
        listed.push(Listed { id, is_new: table.new });
    }
    Ok((listed, states))
}
