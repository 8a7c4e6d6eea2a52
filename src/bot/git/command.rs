//! Runs one git command.

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, ensure};

use crate::bot::address::redact;
use crate::bot::environment::environment;

/// These would aim git at the user's repository or index, as they do when tffix runs in a hook.
pub const LOCATION_VARIABLES: [&str; 8] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_SHALLOW_FILE",
    "GIT_NAMESPACE",
];

/// Git in one folder. Settings travel in the environment, never in arguments or files.
#[derive(Clone)]
pub struct Git {
    folder: PathBuf,
    pub settings: Vec<(String, String)>,
    variables: Vec<(&'static str, OsString)>,
    /// Kept out of errors.
    pub secret: String,
}

impl Git {
    pub fn new(folder: &Path) -> Self {
        let (settings, variables, secret) = Default::default();
        Self { folder: folder.to_owned(), settings, variables, secret }
    }

    pub fn in_folder(self, folder: &Path) -> Self {
        Self { folder: folder.to_owned(), ..self }
    }

    pub fn setting(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.settings.push((key.into(), value.into()));
        self
    }

    pub fn variable(mut self, name: &'static str, value: impl Into<OsString>) -> Self {
        self.variables.push((name, value.into()));
        self
    }

    /// What git prints, without its last newline.
    pub fn text(&self, arguments: &[&str]) -> Result<String> {
        self.feed(arguments, b"")
    }

    pub fn feed(&self, arguments: &[&str], input: &[u8]) -> Result<String> {
        let printed = self.bytes(arguments, input)?;
        Ok(String::from_utf8_lossy(&printed).trim_end_matches('\n').to_owned())
    }

    pub fn bytes(&self, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        let Output { status, stdout, stderr } =
            self.run(arguments, input).context("cannot run git")?;
        let said = || redact(&String::from_utf8_lossy(&stderr), &self.secret);
        ensure!(status.success(), "git {} failed: {}", arguments[0], said());
        Ok(stdout)
    }

    pub fn run(&self, arguments: &[&str], input: &[u8]) -> std::io::Result<Output> {
        let mut command = Command::new("git");
        command.args(arguments).current_dir(&self.folder);
        for name in LOCATION_VARIABLES {
            command.env_remove(name);
        }
        command.env("GIT_TERMINAL_PROMPT", "0").env("LC_ALL", "C");
        command.envs(self.variables.iter().cloned());
        let inherited = environment("GIT_CONFIG_COUNT");
        let inherited: usize = inherited.and_then(|count| count.parse().ok()).unwrap_or(0);
        for (index, (key, value)) in (inherited..).zip(&self.settings) {
            command.env(format!("GIT_CONFIG_KEY_{index}"), key);
            command.env(format!("GIT_CONFIG_VALUE_{index}"), value);
        }
        command.env("GIT_CONFIG_COUNT", (inherited + self.settings.len()).to_string());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn()?;
        // Each command that is fed reads everything before it prints. If it dies first, its own
        // message says more than the broken pipe.
        let _ = child.stdin.take().map(|mut stdin| stdin.write_all(input));
        child.wait_with_output()
    }
}
