//! The body of the dashboard issue. It names no line, so that unrelated edits do not change it.

use super::analysis::Analysis;
use super::forge::{BODY_LIMIT, Forge};
use super::markdown::{Document, code, prose};
use super::marker::{DashboardMarker, Stored};
use super::plan::{Action, Done};
use crate::engine::{Finding, Level};

const MOST: usize = 50;

/// The body, and whether it lists nothing.
pub fn dashboard(
    marker: &DashboardMarker,
    done: &[Done<'_>],
    analysis: &Analysis,
    forge: &Forge,
) -> (String, bool) {
    let (mut open, mut waiting, mut declined) = (Vec::new(), Vec::new(), Vec::new());
    for (step, pull) in done {
        let reference = pull.as_ref().map(|pull| format!(" {}", forge.reference(pull)));
        let mut line = code(step.branch) + &reference.unwrap_or_default();
        if let Some(desired) = step.desired {
            let safety = if desired.marker.is_unsafe { "unsafe" } else { "safe" };
            line += &format!(": {} ({safety})", prose(&desired.title()));
        }
        if let Action::Leave(reason) = step.action {
            line += &format!(", left alone because {reason}");
        }
        match step.action {
            Action::Close { .. } | Action::DeleteBranch => {}
            Action::Declined => declined.push(line),
            _ if pull.as_ref().is_some_and(|pull| pull.issue.is_open) => open.push(line),
            _ => waiting.push(line),
        }
    }
    let say = |text: &str| prose(&analysis.relative(text));
    let (mut held_back, mut unfixable) = (Vec::new(), Vec::new());
    let fails = |finding: &&Finding| finding.level >= Level::Warning;
    for finding in analysis.outcome.findings.iter().filter(fails) {
        let file = analysis.name(&finding.location.file.path);
        let (list, reasons): (_, Vec<_>) = match &finding.fix {
            Some(fix) if fix.accepted => continue,
            Some(fix) => (&mut held_back, fix.risks.iter().map(|risk| say(&risk.reason)).collect()),
            None => (&mut unfixable, finding.notes.iter().map(|note| say(note)).collect()),
        };
        let head =
            format!("{} in {}: {}", code(&finding.address), code(&file), say(&finding.message));
        list.push([vec![head], reasons].concat().join("\n  - "));
    }
    // The cause may quote a state file, which is not for the forge.
    let unread =
        analysis.outcome.problems.iter().map(|problem| code(&analysis.name(&problem.path)));
    let sections = [
        ("## Open", open),
        ("## Waiting\n\nThese open when `max-open` and `max-new` allow.", waiting),
        ("## Declined\n\nReopen one to have it kept up to date again.", declined),
        (
            "## Held back\n\nThese fixes are unsafe. `--unsafe-fixes` opens them as drafts.",
            held_back,
        ),
        (
            "## Unfixable\n\n`tffix --dry-run` explains each, with a way to plan meanwhile.",
            unfixable,
        ),
        ("## Could not be read\n\nThe log of the run says why.", unread.collect()),
    ];
    let is_empty = sections.iter().all(|(_, items)| items.is_empty());
    let mut body = Document::new(BODY_LIMIT - marker.line().len());
    let base = code(&marker.base);
    body.paragraph(&format!(
        "Each `count` and `for_each` on {base} that cannot be determined until apply. `tffix pr` \
         rewrites this issue for as long as it is open."
    ));
    if !analysis.flags.paths.contains(&analysis.root) {
        let paths = analysis.flags.paths.iter().map(|path| code(&analysis.name(path)));
        body.list("The last run looked only at:", paths, MOST);
    }
    if is_empty {
        body.paragraph("There is nothing to fix.");
    }
    for (heading, mut items) in sections {
        items.sort();
        items.dedup();
        body.list(heading, items, MOST);
    }
    (marker.stamp(&body.finish()), is_empty)
}
