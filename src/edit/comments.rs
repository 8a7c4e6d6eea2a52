//! Keeps the comments that a replacement would drop.

use rustc_hash::FxHashMap;

use super::change_set::{Form, Site};
use super::position::line_start;
use super::splice::Edit;
use crate::syntax::{Token, TokenKind, comments};

/// `edits`, and more that put each dropped comment above the line of its replacement. `tokens` are
/// those of `file` from `base` on, and `moved` the comments that new locals and arguments hold.
pub fn keep_comments(
    file: &str,
    base: u32,
    tokens: &[Token],
    mut edits: Vec<Edit>,
    moved: &mut Comments,
) -> Vec<Edit> {
    let index = |offset: u32| tokens.partition_point(|token| base + token.span.start < offset);
    let mut kept = Vec::new();
    let (mut line, mut previous_end) = (base, base);
    for Edit { site, pieces } in edits.iter().filter(|edit| edit.site.form >= Form::Replacement) {
        // A line that starts inside an earlier replacement is no longer there.
        let since = &tokens[index(previous_end)..index(site.span.start)];
        let newline = since.iter().rfind(|token| token.kind == TokenKind::Newline);
        line = newline.map_or(line, |token| base + token.span.end);
        previous_end = site.span.end;
        if site.form == Form::Removal {
            line = line_start(file, previous_end).unwrap_or(line);
            continue;
        }
        let mut repeated = Comments::of(pieces.iter().map(String::as_str));
        let dropped: Vec<_> = tokens[index(site.span.start)..index(site.span.end)]
            .iter()
            .filter(|token| token.kind == TokenKind::Comment)
            .map(|token| &file[base as usize..][token.span.range()])
            .filter(|comment| !repeated.take(comment) && !moved.take(comment))
            .map(str::to_owned)
            .collect();
        if !dropped.is_empty() {
            kept.push(Edit { site: Site::at(line, Form::Lines), pieces: dropped });
        }
    }
    edits.extend(kept);
    edits.sort_by_key(|edit| edit.site.span);
    edits
}

/// How often each comment occurs in some new code.
pub struct Comments<'a>(FxHashMap<&'a str, usize>);

impl<'a> Comments<'a> {
    pub fn of(pieces: impl Iterator<Item = &'a str>) -> Self {
        let mut counts = FxHashMap::default();
        for code in pieces {
            for comment in comments(code) {
                *counts.entry(code[comment.range()].trim_end()).or_default() += 1;
            }
        }
        Self(counts)
    }

    /// Uses up one occurrence, if there is one left.
    fn take(&mut self, comment: &str) -> bool {
        let count = self.0.get_mut(comment.trim_end()).filter(|count| **count > 0);
        count.map(|count| *count -= 1).is_some()
    }
}
