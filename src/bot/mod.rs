//! `tffix pr`: brings a forge in line with what tffix would fix on the base branch.
//!
//! It reads the forge and a checkout, decides in `plan`, and only then writes, in `apply`.

mod address;
mod after_fix;
mod analysis;
mod apply;
mod arguments;
mod checkbox;
mod config;
mod dashboard;
mod desired_pull;
mod digest;
mod environment;
mod fatal;
mod fix_set;
mod forge;
mod git;
mod history;
mod log;
mod many_repositories;
mod marker;
mod one_repository;
mod plan;
mod preview;
mod pull_text;
#[cfg(test)]
mod samples;
mod tally;
mod title;

use std::path::Path;

use anyhow::Result;

pub use analysis::{Analysis, RunFlags};
pub use arguments::Arguments;
pub use config::Config;
use environment::environment;
use forge::{Forge, Site};
pub use git::Checkout;
use git::UserClone;
use one_repository::{Analyse, Report};

/// Runs in the clone that holds `folder`, or on the repositories that `arguments` name.
pub fn run(arguments: &Arguments, folder: &Path, analyse: Analyse<'_>) -> Result<Report> {
    let clone = UserClone::discover(folder);
    let origin = clone.as_ref().ok().and_then(UserClone::origin);
    let has_origin = clone.as_ref().is_ok_and(UserClone::has_origin);
    if arguments.site.names_others(has_origin, origin.as_ref()) {
        let site = Site::without_repository(&arguments.site, origin.as_ref(), &environment)?;
        return many_repositories::run(arguments, &Forge::new(site, arguments.timeout())?, analyse);
    }
    let clone = clone?;
    let connect = || {
        let site = Site::find(&arguments.site, origin.as_ref(), &environment)?;
        let forge = Forge::new(site, arguments.timeout())?;
        let repository = forge.repository()?;
        one_repository::Connection::new(forge, repository)
    };
    let connection = match connect() {
        Err(error) if arguments.dry_run => {
            let note = "previewing as if there were no pull requests yet";
            log::log(format_args!("note: {note} ({error:#})"));
            None
        }
        connection => Some(connection?),
    };
    let mut report = Report::default();
    one_repository::run(arguments, &clone, connection, analyse, &mut report)?;
    Ok(report)
}
