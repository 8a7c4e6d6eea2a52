//! `tffix pr`: brings a forge in line with what tffix would fix on the base branch.
//!
//! It reads the forge and a checkout, decides in `plan`, and only then writes, in `apply`.

mod address;
mod analysis;
mod apply;
mod config;
mod dashboard;
mod desired_pull;
mod digest;
mod environment;
mod fatal;
mod fix_set;
mod forge;
mod git;
mod log;
mod markdown;
mod marker;
mod plan;
mod preview;
mod pull_text;
#[cfg(test)]
mod samples;

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, anyhow};

pub use analysis::{Analysis, RunFlags};
pub use config::Config;
use config::Grouping;
use desired_pull::DesiredPull;
use environment::environment;
use forge::{Forge, Pull, Repository, Site, SiteArguments};
pub use git::Checkout;
use git::UserClone;
use log::{log, warn};
use plan::Existing;
use preview::preview;

use crate::engine::Level;
use crate::report::counted;

#[derive(clap::Args, Default)]
pub struct Arguments {
    /// Print the branches, titles, bodies and diffs, and write nothing. Needs no token
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    site: SiteArguments,
    /// The branch to fix [default: the repository's default branch]
    #[arg(long, value_name = "BRANCH")]
    base: Option<String>,
    /// What makes one pull request [default: root]
    #[arg(long, value_enum, value_name = "UNIT")]
    group_by: Option<Grouping>,
    /// Open no pull request while this many are open [default: 10]
    #[arg(long, value_name = "N")]
    max_open: Option<usize>,
    /// Open at most this many in one run [default: 5]
    #[arg(long, value_name = "N")]
    max_new: Option<usize>,
    /// How long to wait for each answer of the API
    #[arg(long, value_name = "SECONDS", default_value_t = 30, value_parser = clap::value_parser!(u16).range(1..))]
    timeout: u16,
}

pub struct Report {
    /// What `--dry-run` prints.
    pub preview: String,
    /// Every file could be read, and every step taken.
    pub is_complete: bool,
}

/// Runs in the clone that holds `folder`. `analyse` examines a checkout, with only the named
/// codemod if there is one.
pub fn run(
    arguments: &Arguments,
    folder: &Path,
    analyse: impl Fn(&Checkout, Option<&'static str>) -> Result<Analysis>,
) -> Result<Report> {
    let clone = UserClone::discover(folder)?;
    // The forge is read first. If a pull request were merged between fetching and listing, its
    // fix would seem to be wanted again.
    let (forge, repository, pulls) = match connect(arguments, &clone) {
        Ok((forge, repository, pulls)) => (Some(forge), repository, pulls),
        Err(error) if arguments.dry_run => {
            log(format_args!("note: previewing as if there were no pull requests yet ({error:#})"));
            Default::default()
        }
        Err(error) => return Err(error),
    };
    let checkout = check_out(arguments, &clone, forge.as_ref(), &repository)?;
    let mut analysis = analyse(&checkout, None)?;
    let config = &mut analysis.config;
    config.group_by = arguments.group_by.unwrap_or(config.group_by);
    config.max_open = arguments.max_open.unwrap_or(config.max_open);
    config.max_new = arguments.max_new.unwrap_or(config.max_new);
    for problem in &analysis.outcome.problems {
        log(format_args!("error: {}", problem.describe(&analysis.root)));
    }

    let changes_by = |codemod| Ok(analyse(&checkout, Some(codemod))?.outcome.changes);
    let fix_sets = fix_set::split(&analysis.outcome, analysis.config.group_by, changes_by)?;
    let default = repository.default_branch.as_ref().or(checkout.default_branch.as_ref());
    let side_base = default.filter(|it| **it != checkout.base).map(|_| checkout.base.as_str());
    let desired_pulls: Vec<_> =
        fix_sets.iter().map(|it| DesiredPull::new(it, &analysis, side_base)).collect();
    let prefix = &analysis.config.branch_prefix.0;
    let existing = Existing::new(pulls, checkout.branches(prefix)?, &checkout.base, prefix);
    let is_current =
        |branch: &_, desired: &DesiredPull| checkout.would_make(branch, &desired.changes);
    let steps = plan::decide(&desired_pulls, &existing, &analysis, is_current)?;
    summarise(&analysis, &checkout.base, steps.is_empty());

    let mut report =
        Report { preview: String::new(), is_complete: analysis.outcome.problems.is_empty() };
    match forge.as_ref().filter(|_| !arguments.dry_run) {
        Some(forge) => {
            let (checkout, existing, analysis) = (&checkout, &existing, &analysis);
            report.is_complete &=
                apply::Writer { forge, checkout, existing, analysis }.apply(&steps)?;
        }
        None => report.preview = steps.iter().map(|step| preview(step, &checkout)).collect(),
    }
    Ok(report)
}

fn connect(arguments: &Arguments, clone: &UserClone) -> Result<(Forge, Repository, Vec<Pull>)> {
    let site = Site::find(&arguments.site, clone.origin().as_ref(), &environment)?;
    let forge = Forge::new(site, Duration::from_secs(arguments.timeout.into()))?;
    let (repository, pulls) = forge.read()?;
    Ok((forge, repository, pulls))
}

fn check_out(
    arguments: &Arguments,
    clone: &UserClone,
    forge: Option<&Forge>,
    repository: &Repository,
) -> Result<Checkout> {
    let base = arguments.base.as_deref().or(repository.default_branch.as_deref());
    let timeout = Duration::from_secs(arguments.timeout.into());
    let mut first_error = None;
    for remote in clone.remotes(forge.map(Forge::site), repository.clone_url.as_deref(), timeout) {
        match Checkout::fetch(clone, remote, base) {
            Ok(checkout) => return Ok(checkout),
            Err(error) => first_error = first_error.or(Some(error)),
        }
    }
    let error = first_error.unwrap_or_else(|| anyhow!("the clone has no remote `origin`"));
    if !arguments.dry_run {
        return Err(error);
    }
    warn(format_args!("previewing the base branch as this clone last saw it ({error:#})"));
    Checkout::offline(clone, base)
}

/// What no pull request will tell.
fn summarise(analysis: &Analysis, base: &str, is_idle: bool) {
    let findings = analysis.outcome.findings.iter();
    let failing = findings.filter(|finding| finding.level >= Level::Warning);
    let fixes: Vec<_> =
        failing.map(|finding| finding.fix.as_ref().map(|fix| fix.accepted)).collect();
    let remarks = [
        (Some(false), "with an unsafe fix, which --unsafe-fixes opens as a draft"),
        (None, "without a fix, which `tffix --dry-run` explains"),
    ];
    for (kind, remark) in remarks {
        match fixes.iter().filter(|&&fix| fix == kind).count() {
            0 => {}
            count => log(format_args!("{} {remark}", counted(count, "finding"))),
        }
    }
    if is_idle {
        log(format_args!("no pull request to open for {base}"));
    }
}
