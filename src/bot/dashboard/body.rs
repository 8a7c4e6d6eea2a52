//! The body of the dashboard issue. It names no line, so that unrelated edits do not change it.

use crate::bot::analysis::Analysis;
use crate::bot::checkbox::{Checkbox, ticked_items};
use crate::bot::desired_pull::DesiredPull;
use crate::bot::forge::{BODY_LIMIT, Forge};
use crate::bot::marker::{DashboardMarker, Stored};
use crate::bot::plan::{Action, Done, Step};
use crate::engine::{Finding, Level};
use crate::report::markdown::{Document, code, prose};

const MOST: usize = 50;
/// What is not listed cannot be ticked.
const MOST_BOXES: usize = 200;

/// The body, and whether it lists nothing. A box that is ticked in `old` stays so until it is served.
pub fn body(
    marker: &DashboardMarker,
    done: &[Done<'_>],
    analysis: &Analysis,
    forge: &Forge,
    old: &str,
) -> (String, bool) {
    let [mut open, mut unapproved, mut waiting, mut declined] = [const { Vec::new() }; 4];
    let mut ticked = unserved_ticks(done, analysis, old);
    for (step, pull) in done {
        let reference = pull.as_ref().map(|pull| format!(" {}", forge.reference(pull)));
        let mut line = code(step.branch) + &reference.unwrap_or_default();
        if let Some(desired) = step.desired {
            let safety = if desired.marker.is_unsafe { "unsafe" } else { "safe" };
            line += &format!(": {} ({safety})", prose(desired.title()));
        }
        if let Action::Leave(reason) = step.action {
            line += &format!(", left alone because {reason}");
        }
        let with = |checkbox: Checkbox<'_>| checkbox.item(&line, checkbox.is_ticked(old));
        match (&step.action, step.desired) {
            (Action::Close { .. } | Action::DeleteBranch, _) => {}
            (Action::Declined, Some(fix)) => declined.push(with(fix.reopen_box())),
            (Action::AwaitApproval, Some(fix)) => unapproved.push(with(fix.approve_box())),
            _ if pull.as_ref().is_some_and(|pull| pull.issue.is_open) => open.push(line),
            _ => match boxes(step).find(|it| it.is_ticked(old)) {
                Some(checkbox) => ticked.push(with(checkbox)),
                None => waiting.push(line),
            },
        }
    }
    let say = |text: &str| prose(&analysis.relative(text));
    let (mut held_back, mut unfixable) = (Vec::new(), Vec::new());
    let is_listed = |finding: &&Finding| finding.level != Level::Latent;
    for finding in analysis.outcome.findings.iter().filter(is_listed) {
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
    // A long body loses its end, so what people have done comes before what they may do.
    let sections = [
        ("## Open", open),
        (
            "## Ticked\n\nEach opens once a run finds its fix, and `max-open` and `max-new` allow.",
            ticked,
        ),
        ("## Declined\n\nTick a box, and the next run offers that fix again.", declined),
        (
            "## Awaiting approval\n\nTick a box, and the next run opens that pull request.",
            unapproved,
        ),
        ("## Waiting\n\nThese open when `max-open` and `max-new` allow.", waiting),
        (
            "## Held back\n\nThese fixes are unsafe. `--unsafe-fixes` opens them as drafts.",
            held_back,
        ),
        ("## Unfixable\n\n`tffix --dry-run` explains each, and says what to do.", unfixable),
        ("## Could not be read\n\nThe log of the run says why.", unread.collect()),
    ];
    let is_empty = sections.iter().all(|(_, items)| items.is_empty());
    let mut body = Document::new(BODY_LIMIT - marker.line().len());
    let base = code(&marker.base);
    body.paragraph(&format!(
        "What tffix finds on {base}. `tffix pr` rewrites this issue for as long as it is open."
    ));
    if !analysis.flags.paths.contains(&analysis.root) {
        let paths = analysis.flags.paths.iter().map(|path| code(&analysis.name(path)));
        body.list("The last run looked only at:", paths, MOST);
    }
    if is_empty {
        body.paragraph("There is nothing to fix.");
    }
    for (heading, mut items) in sections {
        // A tick does not change the order.
        items.sort_by_cached_key(|item| item.trim_start_matches(|it| it != '`').to_owned());
        items.dedup();
        let most = if items.iter().any(|it| it.starts_with('[')) { MOST_BOXES } else { MOST };
        body.list(heading, items, most);
    }
    (marker.stamp(&body.finish()), is_empty)
}

/// A run that may have missed a fix must not take back what someone asked for.
fn unserved_ticks(done: &[Done<'_>], analysis: &Analysis, old: &str) -> Vec<String> {
    let matchers = done.iter().flat_map(|(step, _)| boxes(step)).map(Checkbox::matcher);
    let matchers = Vec::from_iter(matchers);
    let has_step = |item: &str| matchers.iter().any(|matches| matches(item));
    ticked_items(old)
        .filter(|(item, marker)| !has_step(item) && analysis.reason_to_keep(marker).is_some())
        .map(|(item, _)| item.to_owned())
        .collect()
}

fn boxes<'a>(step: &Step<'a>) -> impl Iterator<Item = Checkbox<'a>> {
    step.desired.into_iter().flat_map(DesiredPull::boxes)
}
