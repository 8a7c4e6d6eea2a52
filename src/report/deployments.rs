//! How deployments are named, listed in `tffix.toml`, and selected on a command line.

use std::borrow::Cow;
use std::path::Path;

use super::relative;
use crate::engine::{Basis, Covered, Invocation};
use crate::workspace::{BackendConfig, DeploymentId, Program};

/// "envs/prod, workspace blue, with prod.tfvars (the state in prod.json)". `name` spells a path.
pub fn describe_deployment(
    Covered { id, basis }: &Covered,
    name: &dyn Fn(&Path) -> String,
) -> String {
    let mut parts = vec![name(&id.root)];
    parts.extend(id.workspace.iter().map(|workspace| format!("workspace {workspace}")));
    let files: Vec<_> =
        id.var_files.iter().map(|it| name(it)).chain(backend_config(id, name)).collect();
    parts.extend((!files.is_empty()).then(|| format!("with {}", files.join(" and "))));
    if parts[0] == "." {
        parts.remove(0);
    }
    let deployment = if parts.is_empty() { "the root".to_owned() } else { parts.join(", ") };
    let basis = match basis {
        Basis::State(path) if path.ends_with("<pulled>") => "the pulled state".to_owned(),
        Basis::State(path) if path.ends_with("<stdin>") => "the state on standard input".to_owned(),
        Basis::State(path) => format!("the state in {}", name(path)),
        Basis::New => "not deployed yet".to_owned(),
        Basis::Source => "keys from the configuration".to_owned(),
        Basis::Missing => "no state".to_owned(),
    };
    format!("{deployment} ({basis})")
}

/// The value of a setting that may be a credential is left out.
pub(super) fn backend_config(id: &DeploymentId, name: &dyn Fn(&Path) -> String) -> Vec<String> {
    const PUBLIC: [&str; 5] = ["bucket", "key", "path", "prefix", "workspace_dir"];
    let describe = |config: &BackendConfig| match config {
        BackendConfig::File(path) => name(path),
        BackendConfig::Setting(key, _) if !PUBLIC.contains(&key.as_str()) => format!("{key}=..."),
        setting => setting.to_string(),
    };
    id.backend_config.iter().map(describe).collect()
}

/// The table to add to `config_file`, whose folder its paths start from.
pub fn deployment_table(id: &DeploymentId, config_file: &Path) -> String {
    let name = |path: &Path| relative(path, config_file.parent().unwrap_or(config_file));
    let text = |text: &str| toml::Value::from(text).to_string();
    let mut lines = vec!["[[deployment]]".to_owned(), format!("root = {}", text(&name(&id.root)))];
    lines.extend(id.workspace.iter().map(|workspace| format!("workspace = {}", text(workspace))));
    let var_files = id.var_files.iter().map(|path| name(path)).collect();
    for (key, list) in [("var-files", var_files), ("backend-config", backend_config(id, &name))] {
        lines.extend((!list.is_empty()).then(|| format!("{key} = {}", toml::Value::from(list))));
    }
    lines.join("\n") + "\n"
}

impl Invocation {
    /// A command for a POSIX shell in the folder `base`, or with none, anywhere.
    pub fn command<'a>(
        &self,
        base: Option<&Path>,
        args: impl IntoIterator<Item = Cow<'a, str>>,
    ) -> String {
        let root = &self.deployment.root;
        let root =
            base.map_or_else(|| root.to_string_lossy().into_owned(), |base| relative(root, base));
        let workspace = self.deployment.workspace.iter();
        let mut words: Vec<_> =
            workspace.map(|it| format!("TF_WORKSPACE={}", shell_word(it))).collect();
        words.push(self.program.name().to_owned());
        let is_elsewhere = root != ".";
        if is_elsewhere && self.program != Program::Terragrunt {
            words.push(format!("-chdir={}", shell_word(&root)));
        }
        words.extend(args.into_iter().map(Cow::into_owned));
        match is_elsewhere && self.program == Program::Terragrunt {
            true => format!("(cd {} && {})", shell_word(&root), words.join(" ")),
            false => words.join(" "),
        }
    }

    /// The `init` that selects its backend, if it has a `-backend-config`. Without `base` it is for a
    /// private script, and spells out every setting.
    pub fn init_command(&self, base: Option<&Path>) -> Option<String> {
        let id = &self.deployment;
        let configs = match base {
            Some(_) => backend_config(id, &|path| relative(path, &id.root)),
            None => id.backend_config.iter().map(ToString::to_string).collect(),
        };
        let flags = configs.iter().map(|it| format!("-backend-config={}", shell_word(it)).into());
        let args = ["init".into(), "-reconfigure".into()].into_iter().chain(flags);
        // The workspace may not exist in the backend that was selected before.
        let deployment = DeploymentId::of_root(&id.root);
        (!configs.is_empty()).then(|| Self { deployment, ..*self }.command(base, args))
    }
}

pub fn shell_word(text: &str) -> Cow<'_, str> {
    // Only a NUL can make quoting fail. No path holds one, and addresses spell it as an escape.
    shlex::Quoter::new().allow_nul(true).quote(text).unwrap_or_default()
}
