//! A run on one repository.

use anyhow::{Context, Result, anyhow};

use super::after_fix::AfterFix;
use super::analysis::Analysis;
use super::apply::Writer;
use super::arguments::Arguments;
use super::dashboard::Dashboard;
use super::desired_pull::DesiredPull;
use super::forge::{Forge, Pull, Repository};
use super::git::{Branch, Checkout, UserClone};
use super::log::{log, optional, warn};
use super::plan::{self, Existing};
use super::preview::preview;
use super::tally::Tally;
use super::{fix_set, history};
use crate::engine::Level;
use crate::report::counted;

/// Examines a checkout, with only the named codemod if there is one.
pub type Analyse<'a> = &'a dyn Fn(&Checkout, Option<&'static str>) -> Result<Analysis>;

#[derive(Default)]
pub struct Report {
    /// What `--dry-run` prints.
    pub preview: String,
    /// A file could not be read, or a step failed.
    pub has_failures: bool,
    pub(super) tally: Tally,
}

/// The forge is read before the base branch. If a pull request were merged between fetching and
/// listing, its fix would seem to be wanted again.
pub struct Connection {
    forge: Forge,
    repository: Repository,
    open_pulls: Vec<Pull>,
}

impl Connection {
    pub fn new(forge: Forge, repository: Repository) -> Result<Self> {
        // After a transfer the old name still leads here, but matches in no filter.
        let forge = match repository.name.as_str() {
            "" => forge,
            name => forge.for_repository(name),
        };
        let open_pulls = forge.open_pulls()?;
        // The first push may have set another default branch.
        let repository = if repository.seems_empty { forge.repository()? } else { repository };
        Ok(Self { forge, repository, open_pulls })
    }
}

/// Only a preview can do without a `connection`. `report` also has what was done before an error.
pub fn run(
    arguments: &Arguments,
    clone: &UserClone,
    connection: Option<Connection>,
    analyse: Analyse<'_>,
    report: &mut Report,
) -> Result<()> {
    let (forge, repository, pulls) = match connection {
        Some(it) => (Some(it.forge), it.repository, it.open_pulls),
        None => Default::default(),
    };
    let checkout = check_out(arguments, clone, forge.as_ref(), &repository)?;
    let mut analysis = analyse(&checkout, None)?;
    arguments.override_keys(&mut analysis.config);
    let (analysis, config) = (&analysis, &analysis.config);
    config.check()?;
    for problem in &analysis.outcome.problems {
        log(format_args!("error: {}", problem.describe(&analysis.root)));
        report.has_failures = true;
    }

    let changes_by = |codemod| Ok(analyse(&checkout, Some(codemod))?.outcome.changes);
    let fix_sets = fix_set::split(&analysis.outcome, config.group_by, changes_by)?;
    let default = repository.default_branch.as_ref().or(checkout.default_branch.as_ref());
    let side_base = default.filter(|it| **it != checkout.base).map(|_| checkout.base.as_str());
    let desired_pulls: Vec<_> =
        fix_sets.iter().map(|it| DesiredPull::new(it, analysis, side_base)).collect();

    let prefix = &config.branch_prefix.0;
    let branches = checkout.branches(prefix, &config.ignored_authors)?;
    let mut existing = Existing::new(pulls, branches, &checkout.base, prefix);
    let dashboard = forge.as_ref().filter(|_| config.dashboard);
    let dashboard = dashboard.map(|forge| Dashboard::find(forge, &existing)).transpose();
    // Without it nothing can be approved.
    let about_dashboard = |result: Result<()>| match config.approval {
        true => result.context("`approval` needs the dashboard issue"),
        false => {
            optional("keep the dashboard issue", result);
            Ok(())
        }
    };
    let dashboard = dashboard.or_else(|error| about_dashboard(Err(error)).map(|()| None))?;
    existing.dashboard = dashboard.as_ref().map(Dashboard::body).unwrap_or_default().to_owned();
    if let Some(forge) = &forge {
        history::read(forge, &checkout, &desired_pulls, config, &mut existing)?;
    }

    let after_fix = AfterFix::new(&config.after_fix, arguments.allow_commands);
    let is_current =
        |branch: &Branch, desired: &DesiredPull| after_fix.is_current(&checkout, branch, desired);
    let steps = plan::decide(&desired_pulls, &existing, analysis, is_current)?;
    summarise(analysis, &checkout.base, steps.is_empty());

    let Some(forge) = forge.as_ref().filter(|_| !arguments.dry_run) else {
        report.preview.extend(steps.iter().map(|step| preview(step, &checkout)));
        steps.iter().for_each(|step| report.tally.add(&step.action));
        return Ok(());
    };
    let writer = Writer { forge, checkout: &checkout, existing: &existing, config, after_fix };
    let done = writer.apply(&steps, &mut report.tally)?;
    report.has_failures |= report.tally.failed > 0;
    about_dashboard(dashboard.map_or(Ok(()), |it| it.write(&done, analysis)))
}

pub fn check_out(
    arguments: &Arguments,
    clone: &UserClone,
    forge: Option<&Forge>,
    repository: &Repository,
) -> Result<Checkout> {
    let base = arguments.base.as_deref().or(repository.default_branch.as_deref());
    let (site, clone_url) = (forge.map(Forge::site), repository.clone_url.as_deref());
    let mut first_error = None;
    for remote in clone.remotes(site, clone_url, arguments.timeout()) {
        match Checkout::fetch(clone, remote, base) {
            Ok(checkout) => return Ok(checkout),
            Err(error) => first_error = first_error.or(Some(error)),
        }
    }
    let error = first_error.unwrap_or_else(|| anyhow!("the clone has no remote `origin`"));
    if !arguments.dry_run || clone.is_temporary() {
        return Err(error);
    }
    warn(format_args!("previewing the base branch as this clone last saw it ({error:#})"));
    Checkout::offline(clone, base)
}

/// What no pull request will tell.
fn summarise(analysis: &Analysis, base: &str, is_idle: bool) {
    let findings = analysis.outcome.findings.iter().filter(|it| it.level != Level::Latent);
    let fixes: Vec<_> = findings.map(|it| it.fix.as_ref().map(|fix| fix.accepted)).collect();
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
