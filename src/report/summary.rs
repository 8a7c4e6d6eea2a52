//! The lines that close a run.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::names::counted;
use super::terminal::{Palette, printable};
use super::{Action, FixStatus, Report, SetAside, deployment_table, relative};
use crate::engine::Level;
use crate::workspace::{DeploymentId, Program};

const TERRAGRUNT_INIT: &str = "run `terragrunt init` to download the code.";

pub fn summary(report: &Report, palette: Palette) -> String {
    let mut lines = vec![palette.paint(Palette::STRONG, &headline(report))];
    lines.extend(by_codemod(report));
    lines.extend(next_steps(report));
    lines.extend(report.remarks.iter().map(|remark| printable(remark).into_owned()));
    lines.extend(left_out(report));
    let unlisted = report.fixes().flat_map(|fix| &fix.unlisted).collect();
    lines.extend(deployments_to_list(unlisted, report.config_file, report.base));
    lines.extend(move_scripts(&report.action, palette));
    lines.join("\n") + "\n"
}

pub fn move_scripts(action: &Action, palette: Palette) -> Vec<String> {
    let Action::Write(written) = action else { return Vec::new() };
    let warning = |script: &PathBuf| {
        format!(
            "{}: before the next apply, run the `state mv` commands in {}, \
             or instances will be replaced. Then delete that file: it holds secrets.",
            palette.paint(Palette::WARNING, "important"),
            printable(&script.to_string_lossy())
        )
    };
    written.move_scripts.iter().map(warning).collect()
}

pub(super) fn headline(report: &Report) -> String {
    if report.file_count == 0 && report.outcome.problems.is_empty() {
        return "No Terraform or OpenTofu files found.".to_owned();
    }
    let found = listed(
        [
            (report.count(Level::Error), "error"),
            (report.count(Level::Warning), "warning"),
            (if report.shows_latent { report.count(Level::Latent) } else { 0 }, "latent finding"),
            (report.count(Level::Note), "note"),
            (report.unused_ignores.len(), "unused ignore comment"),
            (report.outcome.problems.len(), "file problem"),
        ]
        .map(|(count, noun)| (count, counted(count, noun))),
    );
    let found = found.unwrap_or_else(|| "no errors".to_owned());
    format!("Checked {}: {found}.", counted(report.file_count, "file"))
}

/// Counts findings, so that the rows add up to the headline.
fn by_codemod(report: &Report) -> Vec<String> {
    let mut rows = BTreeMap::<_, BTreeMap<_, usize>>::new();
    for finding in report.findings() {
        let codemod = finding.fix.as_ref().map(|fix| fix.codemod).or(finding.codemod);
        let status = finding.fix.as_ref().map(|fix| report.status(fix));
        let is_vendorable = finding.blocked_fix.as_ref().map(|it| it.upstream.is_some());
        let row = rows.entry((codemod.is_none(), codemod.unwrap_or("other"))).or_default();
        *row.entry((status.is_none(), status, is_vendorable)).or_default() += 1;
    }
    let width = rows.keys().map(|(_, name)| name.len()).max().unwrap_or_default();
    let cell = |((_, status, is_vendorable), count)| match status {
        Some(FixStatus::Applied) => format!("{count} fixed"),
        Some(FixStatus::Available) => format!("{count} fixable"),
        Some(FixStatus::HeldBack) => format!("{count} held back as unsafe"),
        Some(FixStatus::Skipped) => format!("{count} skipped"),
        Some(FixStatus::WriteFailed) => format!("{count} not written"),
        None if is_vendorable == Some(true) => format!("{count} fixable with --vendor"),
        None if is_vendorable == Some(false) => format!("{count} fixable outside the given paths"),
        None => format!("{count} with no fix"),
    };
    let line = |((_, name), cells): ((bool, &str), BTreeMap<_, _>)| {
        format!("  {name:width$}  {}", cells.into_iter().map(cell).collect::<Vec<_>>().join(", "))
    };
    rows.into_iter().map(line).collect()
}

fn next_steps(report: &Report) -> Vec<String> {
    let count = |status| report.fixes().filter(|fix| report.status(fix) == status).count();
    let mut lines = Vec::new();
    let files = counted(report.outcome.changes.len(), "file");
    match (&report.action, count(FixStatus::Available)) {
        (Action::Write(written), _) if written.file_count > 0 => {
            let fixes = counted(count(FixStatus::Applied), "fix");
            lines.push(format!("Wrote {fixes} to {}.", counted(written.file_count, "file")));
        }
        (Action::Write(_), _) | (_, 0) => {}
        (action, available) => {
            let flag = if matches!(action, Action::Check) { "--check" } else { "--dry-run" };
            let fixes = counted(available, "fix");
            lines.push(format!(
                "Nothing was written. Without `{flag}`, tffix writes {fixes} to {files}."
            ));
        }
    }
    if let held_back @ 1.. = count(FixStatus::HeldBack) {
        lines.push(format!("`--unsafe-fixes` applies {}.", counted(held_back, "held-back fix")));
    }
    lines
}

/// The lines to paste, for the roots that may have deployments which tffix does not know of.
pub fn deployments_to_list(
    unlisted: BTreeSet<&DeploymentId>,
    config_file: &Path,
    base: &Path,
) -> Option<String> {
    let tables: Vec<_> = unlisted.iter().map(|id| deployment_table(id, config_file)).collect();
    let text = format!(
        "\nA change of addresses is safe only once every deployment is listed in {}.\n\
         These are guesses. Correct them, and give each a `state = \"FILE\"` or `new = true`, or pass `--pull-state`:\n\n{}",
        relative(config_file, base),
        tables.join("\n")
    );
    (!tables.is_empty()).then(|| printable(text.trim_end()).into_owned())
}

fn left_out(report: &Report) -> Vec<String> {
    let unfit = |(name, why)| format!("A rule of `{name}` was not applied: {why}.");
    let unfit = report.outcome.unfit.iter().map(unfit);
    let mut lines = Vec::from_iter(unfit.map(|line| printable(&line).into_owned()));
    if let latent @ 1.. = report.count(Level::Latent)
        && !report.shows_latent
    {
        let findings = counted(latent, "latent finding");
        lines.push(format!(
            "{findings} could fail if a caller changes; see `--preventive --dry-run`."
        ));
    }
    if let calls @ 1.. = report.outcome.unfollowed_calls {
        let calls = counted(calls, "module call");
        lines.push(match report.outcome.downloader.unwrap_or_default() {
            Program::Terragrunt => format!("{calls} not followed; {TERRAGRUNT_INIT}"),
            program => {
                format!("{calls} not followed; run `{} get` to download the code.", program.name())
            }
        });
    }
    if let units @ 1.. = report.outcome.unfollowed_units {
        lines
            .push(format!("{} not followed; {TERRAGRUNT_INIT}", counted(units, "Terragrunt unit")));
    }
    let SetAside { ignored, baselined, unchanged, not_in_plan_log } = report.set_aside;
    let reasons = [
        (ignored, "ignored by comment"),
        (baselined, "in the baseline"),
        (unchanged, "in unchanged code"),
        (not_in_plan_log, "not in the plan log"),
    ];
    let reasons = listed(reasons.map(|(count, reason)| (count, format!("{count} {reason}"))));
    lines.extend(reasons.map(|reasons| format!("Findings left out: {reasons}.")));
    lines
}

/// The texts whose count is not zero, if there are any.
fn listed(items: impl IntoIterator<Item = (usize, String)>) -> Option<String> {
    let texts: Vec<_> = items.into_iter().filter(|(count, _)| *count > 0).map(|it| it.1).collect();
    (!texts.is_empty()).then(|| texts.join(", "))
}
