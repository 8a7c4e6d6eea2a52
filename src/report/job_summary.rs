//! `--format markdown`: every finding on one page, as GitHub shows only ten annotations a level.

use super::markdown::{Document, code, prose};
use super::names::{annotated, place};
use super::summary::headline;
use super::{Report, relative};
use crate::engine::{Finding, Level};

/// In bytes. GitHub drops a job summary of more than 1 MiB.
const LIMIT: usize = 1_000_000;

pub fn job_summary(report: &Report) -> String {
    let mut page = Document::new(LIMIT);
    page.paragraph("## tffix");
    page.paragraph(&prose(&headline(report)));
    let problems = report.outcome.problems.iter();
    let problems = problems
        .map(|it| format!("{}: {}", code(&relative(&it.path, report.base)), prose(&it.cause)));
    page.list("### File problems", problems, usize::MAX);
    let item = |finding: &Finding| {
        let lines = Vec::from_iter(report.describe(finding).lines().map(prose)).join("\n  - ");
        format!("{}: {lines}", code(&place(annotated(finding), report.base)))
    };
    for (level, heading) in [
        (Level::Error, "### Errors"),
        (Level::Warning, "### Warnings"),
        (Level::Latent, "### Latent findings"),
        (Level::Note, "### Notes"),
    ] {
        page.list(heading, report.findings().filter(|it| it.level == level).map(item), usize::MAX);
    }
    let unused = report.unused_ignores.iter();
    let unused = unused
        .map(|it| format!("{}: {}", code(&place(&it.location, report.base)), prose(&it.message)));
    page.list("### Unused ignore comments", unused, usize::MAX);
    page.finish()
}
