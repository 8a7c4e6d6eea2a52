//! The steps of a plan in words, for `--dry-run` and the log.

use super::git::Checkout;
use super::plan::{Action, Step};
use crate::report::{patch, printable};

/// A step as `--dry-run` shows it.
pub fn preview(step: &Step<'_>, checkout: &Checkout) -> String {
    let (branch, base, status) = (step.branch, &checkout.base, status(&step.action));
    let mut text = format!("Branch: {branch} (into {base})\nWould be: {status}\n");
    if let Some(desired) = step.desired {
        let description = desired.description(false);
        let draft = if description.is_draft { "yes" } else { "no" };
        text += &format!("Title: {}\nDraft: {draft}\n\n{}\n", description.title, description.body);
        // A body has the whole diff, unless it was cut.
        let diff = patch(&desired.changes, &checkout.root).replace("\r\n", "\n");
        if !description.body.contains(&diff) {
            text += &format!("\n{diff}");
        }
    }
    format!("{}\n", printable(&text))
}

/// What became of a step, for the log.
pub fn status(action: &Action<'_>) -> String {
    match action {
        Action::Open { .. } => "opened".into(),
        Action::Update { .. } | Action::Assign => "updated".into(),
        Action::Keep => "up to date".into(),
        Action::Leave(reason) => format!("left alone because {reason}"),
        Action::Wait => "waiting, as max-open or max-new is reached".into(),
        Action::AwaitApproval => "waiting for approval on the dashboard".into(),
        Action::Declined => "declined earlier".into(),
        Action::Close { reason, .. } => format!("closed because {reason}"),
        Action::DeleteBranch => "deleted".into(),
    }
}
