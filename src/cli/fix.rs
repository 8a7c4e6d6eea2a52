//! The main command: find, then write, preview or check, then report.

use std::mem::ManuallyDrop;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, bail};

use super::analysis::{Analysis, analyze_workspace};
use super::args::{Format, RunArgs};
use super::baseline::Baseline;
use super::paths::current_folder;
use super::preview::preview;
use super::progress::Progress;
use super::review::Review;
use super::run_config::RunConfig;
use super::vendor::{self, ModuleCopy};
use super::{FOUND, TROUBLE, streams, write};
use crate::engine::Level;
use crate::report::{self, Action, Report, counted, relative};
use crate::workspace::{Host, Workspace};

const EMPTY_LOG: &str =
    "The plan log has no `count` or `for_each` that cannot be determined until apply.";

pub fn run(args: &RunArgs, host: Host) -> Result<ExitCode> {
    streams::choose_color(args.color);
    let run_config = run_config(args, host)?;
    // Freeing every tree just before the process ends would only cost time.
    let mut analysis = ManuallyDrop::new(analyze(&run_config, args.interactive)?);
    let checks = args.check || args.fail_on.is_some();
    let copies = vendor::read(&analysis.outcome, &run_config.base)?;
    let action = if args.dry_run {
        Action::Preview
    } else if checks || args.write_baseline.is_some() {
        Action::Check
    } else {
        Action::Write(write::write(&mut analysis.outcome, &copies, &run_config.request.paths)?)
    };

    let mut remarks = Vec::from_iter(analysis.has_empty_log.then(|| EMPTY_LOG.to_owned()));
    remarks.extend(copies.iter().flat_map(|copy| copy.remarks(&action, &run_config.base)));
    remarks.extend((!analysis.applicable.is_empty()).then(|| {
        let names = analysis.applicable.join(",");
        format!("There are upgrades for the versions in use; see `--only {names} --dry-run`.")
    }));
    let report = Report {
        outcome: &analysis.outcome,
        catalog: &run_config.catalog,
        unused_ignores: &analysis.unused_ignores,
        set_aside: analysis.set_aside,
        file_count: analysis.file_count,
        base: &run_config.base,
        config_file: &run_config.config_file,
        paths: &run_config.request.paths,
        choices: args.choices(),
        remarks,
        action,
        unsafe_fixes: run_config.unsafe_fixes,
        shows_latent: run_config.shows_latent(),
        reviewed: args.interactive,
    };
    match &args.write_baseline {
        Some(path) => record_baseline(&run_config.base.join(path), &report, &run_config)?,
        None => print(&report, &copies, args.format)?,
    }

    let unused = analysis.unused_ignores.iter().map(|_| Level::Warning);
    let worst = report.findings().map(|finding| finding.level).chain(unused).max();
    Ok(if !analysis.outcome.problems.is_empty() {
        ExitCode::from(TROUBLE)
    } else if checks && worst >= Some(run_config.fail_on) {
        ExitCode::from(FOUND)
    } else {
        ExitCode::SUCCESS
    })
}

fn run_config(args: &RunArgs, host: Host) -> Result<RunConfig> {
    let current = current_folder()?;
    let mut run_config = RunConfig::resolve(&args.fixes, &args.paths, &current, host)?;
    run_config.changed_since = args.changed_since.clone();
    run_config.fail_on = args.fail_on.map_or(run_config.fail_on, Level::from);
    if args.write_baseline.is_some() {
        run_config.baseline = None;
    }
    run_config.plan_log.clone_from(&args.plan_log);
    let vendor = args.vendor.as_ref().map(|folder| vendor::folder(folder, &run_config.base));
    run_config.request.vendor = vendor.transpose()?;
    let readers = [
        ("--interactive", args.interactive),
        ("--state -", run_config.states.iter().any(|state| state.file.is_none())),
        ("--plan-log -", args.plan_log.as_ref().is_some_and(|name| name == "-")),
    ];
    if let [(one, _), (other, _), ..] = Vec::from_iter(readers.into_iter().filter(|it| it.1))[..] {
        bail!("{one} and {other} both need standard input");
    }
    Ok(run_config)
}

fn analyze(run_config: &RunConfig, interactive: bool) -> Result<Analysis> {
    let load = || ManuallyDrop::new(Workspace::load(&run_config.request, crate::eval::read_unit));
    if interactive {
        let mut workspace = Progress::during(|_| load());
        return analyze_workspace(&mut workspace, run_config, &Review::new(&run_config.base));
    }
    Progress::during(|progress| {
        let mut workspace = load();
        progress.start_checking(workspace.groups.len());
        analyze_workspace(&mut workspace, run_config, progress)
    })
}

fn print(report: &Report, copies: &[ModuleCopy], format: Format) -> Result<()> {
    let palette = streams::stderr_palette();
    if format == Format::Text {
        streams::tell(&report::diagnostics(report, palette));
    }
    let printed = streams::print(&match (format, &report.action) {
        (Format::Text, Action::Preview) => preview(&report.outcome.changes, copies, report.base),
        (Format::Text, _) => String::new(),
        (Format::Json, _) => report::json(report),
        (Format::Sarif, _) => report::sarif(report),
        (Format::Github, _) => report::github(report),
        (Format::Markdown, _) => report::job_summary(report),
    });
    streams::tell(&(report::problems(report, palette) + &report::summary(report, palette)));
    printed
}

fn record_baseline(path: &Path, report: &Report, run_config: &RunConfig) -> Result<()> {
    let findings: Vec<_> = report.findings().collect();
    let problems = &report.outcome.problems;
    let examined = |module: &Path| {
        run_config.request.paths.iter().any(|path| module.starts_with(path))
            && !problems.iter().any(|problem| problem.path.parent() == Some(module))
    };
    Baseline::record(path, &findings, examined, report.base)?;
    streams::tell(&report::problems(report, streams::stderr_palette()));
    let (count, name) = (counted(findings.len(), "finding"), relative(path, report.base));
    streams::tell(&format!("Recorded {count} in {name}.\n"));
    Ok(())
}
