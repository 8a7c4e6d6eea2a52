//! The lines that differ in a file, with their context.

use similar::{Algorithm, ChangeTag, TextDiff};

use crate::edit::FileChange;

const CONTEXT: usize = 3;
/// Lines on each side of the edit that are compared too, so that an added block can be shown whole
/// instead of starting within a neighbour that it resembles.
const SLACK: usize = 30;

pub struct Hunk {
    /// `@@ -1,2 +1,3 @@`
    pub header: String,
    /// Each with its line end, if it has one.
    pub lines: Vec<(ChangeTag, String)>,
}

/// Compares only around the edit, so that many fixes in one large file stay cheap.
pub fn hunks(change: &FileChange) -> Vec<Hunk> {
    let text = change.before.as_deref().unwrap_or_default();
    let (replaced, replacement) = change.splice();
    let start = lines_back(text, replaced.start, SLACK);
    let end = lines_on(text, replaced.end, SLACK);
    let after = [&text[start..replaced.start], replacement, &text[replaced.end..end]].concat();
    let (old, new) = (split(&text[start..end]), split(&after));
    let diff = TextDiff::configure()
        .algorithm(Algorithm::Patience)
        .indent_heuristic(true)
        .diff_slices(&old, &new);

    let first = lines_back(text, start, CONTEXT);
    let unchanged = |part| split(part).into_iter().map(|line| (ChangeTag::Equal, line));
    let mut lines: Vec<_> = unchanged(&text[first..start]).collect();
    lines.extend(diff.iter_all_changes().map(|line| (line.tag(), line.value())));
    lines.extend(unchanged(&text[end..lines_on(text, end, CONTEXT)]));
    group(&lines, memchr::memchr_iter(b'\n', &text.as_bytes()[..first]).count())
}

/// `skipped` is the number of lines before `lines`.
fn group(lines: &[(ChangeTag, &str)], skipped: usize) -> Vec<Hunk> {
    let changed: Vec<_> = (0..lines.len()).filter(|&at| lines[at].0 != ChangeTag::Equal).collect();
    let (mut old_before, mut new_before, mut done) = (skipped, skipped, 0);
    let mut hunks = Vec::new();
    for run in changed.chunk_by(|a, b| b - a <= 2 * CONTEXT + 1) {
        let start = run[0].saturating_sub(CONTEXT);
        let end = lines.len().min(run[run.len() - 1] + 1 + CONTEXT);
        let lines = &lines[start..end];
        let range = |before: &mut usize, other_side| {
            let count = lines.iter().filter(|(tag, _)| *tag != other_side).count();
            let first = *before + (start - done) + usize::from(count > 0);
            *before += start - done + count;
            format!("{first},{count}")
        };
        let old = range(&mut old_before, ChangeTag::Insert);
        let new = range(&mut new_before, ChangeTag::Delete);
        let lines = lines.iter().map(|&(tag, line)| (tag, line.to_owned())).collect();
        hunks.push(Hunk { header: format!("@@ -{old} +{new} @@"), lines });
        done = end;
    }
    hunks
}

/// As git splits them: a lone carriage return does not end a line.
fn split(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}

/// The start of the line `count` lines above the one that holds `offset`.
pub fn lines_back(text: &str, offset: usize, count: usize) -> usize {
    memchr::memrchr_iter(b'\n', &text.as_bytes()[..offset]).nth(count).map_or(0, |at| at + 1)
}

/// The end of the line `count` lines below the one that holds `offset`, after its line end.
pub fn lines_on(text: &str, offset: usize, count: usize) -> usize {
    let mut ends = memchr::memchr_iter(b'\n', &text.as_bytes()[offset..]);
    ends.nth(count).map_or(text.len(), |at| offset + at + 1)
}
