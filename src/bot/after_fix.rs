//! The user's `after-fix` commands, whose edits join the commit of a fix.

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use super::address::redact;
use super::desired_pull::DesiredPull;
use super::digest::digest;
use super::forge::{TOKEN_VARIABLES, Token};
use super::git::{Branch, Checkout, LOCATION_VARIABLES};
use super::log::warn;

/// Of a failed command's output, for the error.
const LAST_LINES: usize = 5;

pub struct AfterFix<'a> {
    commands: &'a [String],
    runs: bool,
}

impl<'a> AfterFix<'a> {
    pub fn new(commands: &'a [String], is_allowed: bool) -> Self {
        if !commands.is_empty() && !is_allowed {
            warn("the `after-fix` commands are not run without --allow-commands");
        }
        Self { commands, runs: is_allowed && !commands.is_empty() }
    }

    /// Whether `branch` still makes the change of `desired`. It runs no command to find out.
    pub fn is_current(
        &self,
        checkout: &Checkout,
        branch: &Branch,
        desired: &DesiredPull,
    ) -> Result<bool> {
        let Some(sealed) = &branch.sealed else { return Ok(false) };
        let has_fix = match &sealed.after_fix {
            Some(stamp) => *stamp == self.stamp(desired),
            None => !self.runs && checkout.would_make(sealed, &desired.changes)?,
        };
        Ok(has_fix && checkout.would_merge(&branch.commit, &sealed.commit)?)
    }

    /// The tree to commit, and the stamp for its message if the commands have run.
    pub fn tree(
        &self,
        checkout: &Checkout,
        desired: &DesiredPull,
        token: &Token,
    ) -> Result<(String, Option<String>)> {
        let tree = checkout.tree_with(&desired.changes)?;
        if !self.runs {
            return Ok((tree, None));
        }
        let run_all = |folder: &Path| {
            self.commands.iter().try_for_each(|command| run(command, folder, desired, token))
        };
        Ok((checkout.tree_after(&tree, run_all)?, Some(self.stamp(desired))))
    }

    /// Stored in the commit.
    fn stamp(&self, desired: &DesiredPull) -> String {
        digest([&desired.marker.fingerprint].into_iter().chain(self.commands))
    }
}

fn run(line: &str, folder: &Path, desired: &DesiredPull, token: &Token) -> Result<()> {
    let (shell, flag) = if cfg!(windows) { ("cmd", "/C") } else { ("sh", "-c") };
    let mut command = Command::new(shell);
    command.args([flag, line]).current_dir(folder).stdin(Stdio::null());
    let variables = std::env::vars_os().filter(|(name, value)| {
        is_passed_on(&name.to_string_lossy(), &value.to_string_lossy(), token)
    });
    command.env_clear().envs(variables);
    command.env("TFFIX_FILES", desired.files.join("\n"));
    command.env("TFFIX_ROOTS", desired.roots.join("\n"));
    let output = command.output().with_context(|| format!("cannot run {shell}"))?;
    let said = if output.stderr.is_empty() { &output.stdout } else { &output.stderr };
    let said = String::from_utf8_lossy(said);
    let lines = Vec::from_iter(said.lines());
    let last = redact(&lines[lines.len().saturating_sub(LAST_LINES)..].join(" "), &token.secret);
    let status = output.status;
    ensure!(status.success(), "the `after-fix` command `{line}` failed ({status}): {last}");
    Ok(())
}

fn is_passed_on(name: &str, value: &str, token: &Token) -> bool {
    // Git's settings can hold the token encoded, and fail if one of them is missing.
    const GIT_SETTINGS: [&str; 4] =
        ["GIT_CONFIG_COUNT", "GIT_CONFIG_KEY_", "GIT_CONFIG_VALUE_", "GIT_CONFIG_PARAMETERS"];
    // CI may pass it under other names too, or inside a URL.
    !value.contains(&token.secret)
        && !TOKEN_VARIABLES.iter().any(|(variable, _)| name.eq_ignore_ascii_case(variable))
        && !LOCATION_VARIABLES.contains(&name)
        && !GIT_SETTINGS.iter().any(|start| name.starts_with(start))
}
