//! One backend, initialised in a private folder that goes when this does.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow, ensure};
use tempfile::TempDir;

use super::backend_only::BackendOnly;
use crate::report::printable;
use crate::workspace::{Backend, DEFAULT_WORKSPACE, Deployment, Program, State, Tree};

pub struct BackendClient<'a> {
    deployment: &'a Deployment,
    backend: Backend<'a>,
    program: Program,
    scratch: TempDir,
    /// The var files of a backend that reads inputs.
    inputs: Vec<OsString>,
    /// Terragrunt leaves a lock file in a unit that had none.
    stray_lock_file: Option<PathBuf>,
}

impl<'a> BackendClient<'a> {
    pub fn start(tree: &'a Tree, deployment: &'a Deployment) -> Result<Self> {
        let (root, module) = (&*deployment.root, tree.module(deployment.root.module));
        let mut private = tempfile::Builder::new();
        #[cfg(unix)]
        private.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let scratch =
            private.prefix("tffix-").tempdir().context("cannot make a temporary folder")?;
        let (backend, program) = (Backend::of(tree, root), root.program());
        let lock_file = root.dir.join(".terraform.lock.hcl");
        let stray_lock_file =
            (program == Program::Terragrunt && !lock_file.exists()).then_some(lock_file);
        let mut client =
            Self { deployment, backend, program, scratch, inputs: Vec::new(), stray_lock_file };
        // Terragrunt initialises by itself.
        if program != Program::Terragrunt {
            client.init(&BackendOnly::of(module, &client.backend))?;
        }
        Ok(client)
    }

    fn init(&mut self, configuration: &BackendOnly) -> Result<()> {
        let (folder, no_plugins) = (self.path("root"), self.path("no-plugins"));
        fs::create_dir(&folder).and_then(|()| fs::create_dir(&no_plugins))?;
        fs::write(folder.join("backend.tf"), &configuration.code)?;
        let files = self.deployment.value_files().filter(|_| configuration.reads_inputs);
        self.inputs = files.map(|file| flag("-var-file=", &file.path)).collect();

        let id = &self.deployment.id;
        let mut init = self.command(id.workspace.as_deref().filter(|_| self.backend.is_hcp()));
        init.args(["init", "-input=false", "-no-color"]).arg(flag("-plugin-dir=", &no_plugins));
        init.args(id.backend_config.iter().map(|it| flag("-backend-config=", it.to_string())));
        if self.backend.is_local() {
            let settings = self.backend.local_settings(id).into_iter();
            init.args(settings.map(|(name, path)| flag(&format!("-backend-config={name}="), path)));
        }
        // Once the backend is set up, `init` fails for want of the state's providers. No pull needs them.
        let initialised = self.run(init.args(&self.inputs), "init").map(drop);
        if self.path("data/terraform.tfstate").exists() { Ok(()) } else { initialised }
    }

    /// Nothing stands for the only one of a backend that has no choice of them.
    pub fn workspaces(&self) -> Result<Vec<Option<String>>> {
        if self.backend.has_one_workspace() {
            return Ok(vec![None]);
        }
        let mut list = self.command(None);
        if self.program == Program::Terragrunt {
            list.args(["run", "--"]);
        }
        let listed =
            match self.run(list.args(["workspace", "list"]).args(&self.inputs), "workspace list") {
                Err(error) if error.to_string().contains("workspaces not supported") => {
                    return Ok(vec![None]);
                }
                listed => listed?,
            };
        let names =
            listed.lines().filter_map(|line| line.strip_prefix("* ").or(line.strip_prefix("  ")));
        let names: Vec<_> = names.map(|name| Some(name.trim().to_owned())).collect();
        ensure!(!names.is_empty(), "`{} workspace list` names none", self.program.name());
        Ok(names.into_iter().map(|name| name.filter(|it| it != DEFAULT_WORKSPACE)).collect())
    }

    pub fn state(&self, workspace: Option<&str>) -> Result<Option<State>> {
        let text = self.run(
            self.command(workspace).args(["state", "pull"]).args(&self.inputs),
            "state pull",
        )?;
        // Warnings come before it, on the same stream.
        let start = text
            .split_inclusive('\n')
            .take_while(|line| !line.starts_with('{'))
            .map(str::len)
            .sum();
        let parse = |text| State::parse(self.deployment.root.dir.join("<pulled>"), text);
        let state = Some(&text[start..]).filter(|text| !text.is_empty()).map(parse);
        state.transpose().map_err(|problem| anyhow!(problem.cause))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// It starts in the root's own folder, where a version manager looks for its file.
    fn command(&self, workspace: Option<&str>) -> Command {
        let mut command = Command::new(self.program.name());
        command.current_dir(&self.deployment.root.dir).stdin(Stdio::null());
        command.env("TF_DATA_DIR", self.path("data")).env("TF_INPUT", "0");
        command.env_remove("TFFIX_TOKEN").env_remove("TF_WORKSPACE");
        command.envs(workspace.map(|name| ("TF_WORKSPACE", name)));
        match self.program {
            Program::Terragrunt => command
                .env("TG_DOWNLOAD_DIR", self.path("cache"))
                .env("TG_TF_FORWARD_STDOUT", "true"),
            Program::Terraform | Program::Tofu => command.arg(flag("-chdir=", self.path("root"))),
        };
        command
    }

    /// What the command printed. An error quotes only its standard error, which never has the state.
    fn run(&self, command: &mut Command, name: &str) -> Result<String> {
        let program = self.program.name();
        let output = command.output().with_context(|| format!("cannot run `{program}`"))?;
        let errors = String::from_utf8_lossy(&output.stderr);
        let errors = anstream::adapter::strip_str(&errors).to_string();
        let words: Vec<_> =
            errors.split_whitespace().filter(|it| !["╷", "│", "╵"].contains(it)).take(80).collect();
        ensure!(
            output.status.success(),
            "`{program} {name}` failed: {}",
            printable(&words.join(" "))
        );
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}

impl Drop for BackendClient<'_> {
    fn drop(&mut self) {
        self.stray_lock_file.iter().for_each(|path| drop(fs::remove_file(path)));
    }
}

fn flag(name: &str, value: impl AsRef<Path>) -> OsString {
    OsString::from_iter([name.as_ref(), value.as_ref().as_os_str()])
}
