//! The programs that referee.

use std::ffi::OsString;
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use libtest_mimic::Trial;

use crate::runner::trial;
use crate::support::Sandbox;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Terraform,
    Tofu,
    /// 1.5.7, the last under an open licence, which many teams still run.
    OldTerraform,
}

impl Tool {
    pub const CURRENT: [Tool; 2] = [Tool::Terraform, Tool::Tofu];
    pub const ALL: [Tool; 3] = [Tool::Terraform, Tool::Tofu, Tool::OldTerraform];

    pub fn name(self) -> &'static str {
        match self {
            Tool::Terraform => "terraform",
            Tool::Tofu => "tofu",
            Tool::OldTerraform => "terraform-1.5",
        }
    }

    pub fn named(name: &str) -> Tool {
        let tool = Tool::ALL.into_iter().find(|tool| tool.name() == name);
        tool.unwrap_or_else(|| panic!("`{name}` is none of {:?}", Tool::ALL.map(Tool::name)))
    }

    pub fn program(self) -> PathBuf {
        setting(match self {
            Tool::Terraform => "TFFIX_TERRAFORM",
            Tool::Tofu => "TFFIX_TOFU",
            Tool::OldTerraform => "TFFIX_TERRAFORM_1_5",
        })
    }

    pub fn command(self, sandbox: &Sandbox) -> Command {
        let mut command = sandbox.command(self.program());
        command.envs(environment());
        command
    }
}

/// The test `name`, once for each of `tools`.
pub fn with_each(
    tools: &[Tool],
    name: &str,
    test: impl Fn(Tool) + Clone + Send + 'static,
) -> Vec<Trial> {
    let with = |&tool: &Tool| {
        let test = test.clone();
        trial(format!("{name}::{}", tool.name()), move || test(tool))
    };
    tools.iter().map(with).collect()
}

/// Keeps a tool off the network and away from the developer's settings.
pub fn environment() -> [(&'static str, String); 4] {
    // The kubectl provider insists on a host, though its document data sources never call it.
    static CLUSTER: LazyLock<TcpListener> =
        LazyLock::new(|| TcpListener::bind("127.0.0.1:0").unwrap());
    [
        ("CHECKPOINT_DISABLE", "1".into()),
        ("TF_INPUT", "0".into()),
        ("TF_CLI_CONFIG_FILE", "/dev/null".into()),
        ("TF_VAR_cluster_endpoint", format!("http://{}", CLUSTER.local_addr().unwrap())),
    ]
}

/// `PATH`, with `terraform` and `tofu` on it.
pub fn search_path() -> OsString {
    let tools = Tool::CURRENT.map(|tool| tool.program().parent().unwrap().to_owned());
    let usual = std::env::var_os("PATH").unwrap_or_default();
    std::env::join_paths(tools.into_iter().chain(std::env::split_paths(&usual))).unwrap()
}

pub fn number_setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |it| it.parse().expect(name))
}

pub fn plugin_dir() -> PathBuf {
    setting("TFFIX_PLUGIN_DIR")
}

pub fn setting(name: &str) -> PathBuf {
    let value = std::env::var_os(name);
    value.unwrap_or_else(|| panic!("{name} is not set: run `eval \"$(.ci/tools)\"`")).into()
}
