//! The flags of `tffix pr` that are the bot's own.

use std::time::Duration;

use super::config::{Config, Grouping};
use super::forge::SiteArguments;

#[derive(clap::Args, Default)]
pub struct Arguments {
    /// Print the branches, titles, bodies and diffs, and write nothing. In a clone, needs no token
    #[arg(long)]
    pub(super) dry_run: bool,
    #[command(flatten)]
    pub(super) site: SiteArguments,
    /// The branch to fix [default: the repository's default branch]
    #[arg(long, value_name = "BRANCH")]
    pub(super) base: Option<String>,
    /// What makes one pull request [default: root]
    #[arg(long, value_enum, value_name = "UNIT")]
    group_by: Option<Grouping>,
    /// Open no pull request while this many are open [default: 10]
    #[arg(long, value_name = "N")]
    max_open: Option<usize>,
    /// Open at most this many in one run [default: 5]
    #[arg(long, value_name = "N")]
    max_new: Option<usize>,
    /// Run the `after-fix` commands of tffix.toml. Whoever can edit that file can then run code here
    #[arg(long)]
    pub(super) allow_commands: bool,
    /// How long to wait for each answer of the API
    #[arg(long, value_name = "SECONDS", default_value_t = 30, value_parser = clap::value_parser!(u16).range(1..))]
    timeout: u16,
}

impl Arguments {
    pub(super) fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout.into())
    }

    pub(super) fn override_keys(&self, config: &mut Config) {
        config.group_by = self.group_by.unwrap_or(config.group_by);
        config.max_open = self.max_open.unwrap_or(config.max_open);
        config.max_new = self.max_new.unwrap_or(config.max_new);
    }
}
