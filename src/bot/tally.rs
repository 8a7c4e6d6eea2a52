//! What became of a repository's pull requests, and the table that closes a run on many.

use super::plan::Action;

const HEADINGS: [&str; 5] = ["opened", "updated", "closed", "waiting", "unchanged"];

#[derive(Default)]
pub struct Tally {
    /// One for each heading.
    counts: [usize; HEADINGS.len()],
    pub failed: usize,
}

impl Tally {
    pub fn add(&mut self, action: &Action<'_>) {
        let column = match action {
            Action::Open { .. } => 0,
            Action::Update { .. } | Action::Assign => 1,
            Action::Close { .. } => 2,
            Action::Wait | Action::AwaitApproval => 3,
            Action::Keep | Action::Leave(_) | Action::Declined => 4,
            Action::DeleteBranch => return,
        };
        self.counts[column] += 1;
    }
}

/// Each row is a repository, its tally and how the run on it ended.
pub fn table(rows: &[(String, Tally, String)]) -> String {
    const FIRST: &str = "repository";
    let width = rows.iter().map(|(name, ..)| name.chars().count()).fold(FIRST.len(), usize::max);
    let line = |(name, tally, result): &(String, Tally, String)| {
        let cell = |(count, heading): (&usize, &str)| format!("  {count:0$}", heading.len());
        let cells = String::from_iter(tally.counts.iter().zip(HEADINGS).map(cell));
        format!("\n{name:width$}{cells}  {}", result.lines().next().unwrap_or_default())
    };
    let lines = String::from_iter(rows.iter().map(line));
    format!("{FIRST:width$}  {}  result{lines}", HEADINGS.join("  "))
}
