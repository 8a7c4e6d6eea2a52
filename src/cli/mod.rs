//! Arguments, configuration and writing files.

mod analysis;
mod args;
mod baseline;
mod changed;
mod config;
mod deployments;
mod fix;
mod ignores;
mod logging;
mod manuals;
mod paths;
mod plan_log;
mod pr;
mod preview;
mod progress;
mod pull;
mod refactor;
mod refactor_args;
mod review;
mod revision;
mod rule_files;
mod run_config;
mod secret_moves;
mod states;
mod streams;
mod test_rules;
mod vendor;
mod write;

use std::process::ExitCode;

use anyhow::{Context, Result};

use args::{Cli, Command};

use crate::workspace::Host;

/// Evaluation recurses as deep as the input's chains of references. Unused stack costs nothing.
const STACK_SIZE: usize = 256 << 20;

/// `--check` found something.
const FOUND: u8 = 1;
/// Bad usage, or a file that could not be read, parsed or written.
const TROUBLE: u8 = 2;

/// Runs tffix with the arguments of this process.
pub fn run() -> ExitCode {
    let cli = Cli::read();
    let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_SIZE).build_global();
    let status = pool.context("cannot start threads").and_then(|()| rayon::scope(|_| execute(cli)));
    status.unwrap_or_else(|error| {
        streams::print_error(&error);
        ExitCode::from(TROUBLE)
    })
}

fn execute(cli: Cli) -> Result<ExitCode> {
    logging::start()?;
    let host = Host::new(jiff::Timestamp::now(), Default::default());
    let text = match cli.command {
        None => return fix::run(&cli.run, host),
        Some(Command::Pr(args)) => return pr::run(&args, host),
        Some(Command::Rename(args)) => return refactor::rename(&args, host),
        Some(Command::Move(args)) => return refactor::move_blocks(&args, host),
        Some(Command::Moved(args)) => return refactor::moved(&args, host),
        Some(Command::TestRules(args)) => return test_rules::run(&args, &host),
        Some(Command::List(rules)) => manuals::list(&manuals::catalog(&rules)?),
        Some(Command::Explain { name, rules }) => {
            manuals::catalog(&rules)?.find(&name).map_err(anyhow::Error::msg)?.manual.to_owned()
        }
        Some(Command::Completions { shell }) => manuals::completions(shell)?,
        Some(Command::Man) => manuals::man_page()?,
    };
    streams::print(&text)?;
    Ok(ExitCode::SUCCESS)
}
