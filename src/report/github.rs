//! `--format github`: workflow commands that annotate a pull request.

use std::path::Path;

use super::causes::{by_cause, other_blocks};
use super::names::annotated;
use super::terminal::printable;
use super::{Report, relative};
use crate::engine::{Finding, Level};
use crate::syntax::Location;

pub fn github(report: &Report) -> String {
    let base = report.base;
    let mut text = String::new();
    let groups = by_cause(report.findings());
    // Each of the user's own blocks is annotated, but an argument only once for all that it breaks.
    let place = |finding: &Finding| (annotated(finding).file.path.clone(), annotated(finding).span);
    for together in groups.iter().flat_map(|group| group.chunk_by(|a, b| place(a) == place(b))) {
        let (finding, others) = (together[0], other_blocks(&together[1..], base));
        let others: String = others.iter().map(|block| format!("\nalso breaks: {block}")).collect();
        let command = match finding.level {
            Level::Error => "error",
            Level::Warning => "warning",
            Level::Latent | Level::Note => "notice",
        };
        let title = finding.codemod.map_or("tffix".to_owned(), |name| format!("tffix ({name})"));
        text += &line(
            command,
            &title,
            &range(annotated(finding), base),
            &(report.describe(finding) + &others),
        );
    }
    for unused in report.unused_ignores {
        text += &line("warning", "tffix", &range(&unused.location, base), &unused.message);
    }
    for problem in &report.outcome.problems {
        let position = problem.position.map(|(line, column)| format!(",line={line},col={column}"));
        let place = file(&problem.path, base) + &position.unwrap_or_default();
        text += &line("error", "tffix", &place, &problem.cause);
    }
    text
}

fn line(command: &str, title: &str, place: &str, message: &str) -> String {
    format!("::{command} {place},title={title}::{}\n", escape(message))
}

fn range(location: &Location, base: &Path) -> String {
    let file = file(&location.file.path, base);
    let (line, column) = location.position();
    let (end_line, end_column) = location.file.position(location.span.end);
    // GitHub takes columns only within one line.
    if line == end_line {
        format!("{file},line={line},col={column},endLine={line},endColumn={end_column}")
    } else {
        format!("{file},line={line},endLine={end_line}")
    }
}

fn file(path: &Path, base: &Path) -> String {
    format!("file={}", escape(&relative(path, base)).replace(':', "%3A").replace(',', "%2C"))
}

/// `printable` leaves no carriage return to escape.
fn escape(text: &str) -> String {
    printable(text).replace('%', "%25").replace('\n', "%0A")
}
