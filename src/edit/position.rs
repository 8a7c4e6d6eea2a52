//! Finds the places between items where whole lines can go.

use crate::syntax::{Block, Body, SourceFile, Span, TokenKind, tokens};

pub const BLANKS: [char; 2] = [' ', '\t'];

/// Where the text starts, after any byte-order mark.
pub fn text_start(text: &str) -> u32 {
    (text.len() - text.trim_start_matches('\u{feff}').len()) as u32
}

/// The start of the line, if only indentation comes before `offset`.
pub fn line_start(text: &str, offset: u32) -> Option<u32> {
    let before = text.get(..offset as usize)?.trim_end_matches(BLANKS);
    (before.ends_with('\n') || before.len() as u32 == text_start(text))
        .then_some(before.len() as u32)
}

/// The start of the next line or the end of the file, if only comments follow `offset` until then.
pub fn next_line(text: &str, offset: u32) -> Option<u32> {
    let mut rest = text.get(offset as usize..)?.trim_start_matches(BLANKS);
    while let Some(comment) = rest.strip_prefix("/*") {
        rest = comment.split_once("*/")?.1.trim_start_matches(BLANKS);
    }
    let ends_line =
        rest.is_empty() || rest.starts_with(['\r', '\n', '#']) || rest.starts_with("//");
    ends_line.then(|| (text.len() - rest.split_once('\n').map_or(0, |(_, next)| next.len())) as u32)
}

/// Where a last line goes in the brackets that `span` ends with.
pub fn before_closer(text: &str, span: Span) -> u32 {
    line_start(text, span.end - 1).unwrap_or(span.end - 1)
}

/// Where a line goes that comes after the item ending at `end`.
pub fn after_item(text: &str, end: u32) -> u32 {
    next_line(text, end).unwrap_or(end)
}

/// Where a line goes that comes before the item at `start` and the comment that introduces it.
/// The item is in `parent`, or else at the top level.
pub fn before_item(file: &SourceFile, parent: Option<&Block>, start: u32) -> u32 {
    let opening = parent.map(|block| block.open_brace + 1);
    let previous = previous_end(parent.map_or(&file.body, |block| &block.body), start).or(opening);
    let floor = previous.map_or(Some(text_start(&file.text)), |end| next_line(&file.text, end));
    let Some(floor) = floor.filter(|&floor| floor <= start) else { return start };
    let gap = file.slice(Span::new(floor, start));
    let (mut paragraph, mut line, mut is_blank) = (0, 0, true);
    for token in tokens(gap).unwrap_or_default() {
        if token.kind == TokenKind::Newline {
            line = token.span.end;
            paragraph = if is_blank { line } else { paragraph };
        }
        is_blank = token.kind == TokenKind::Newline;
    }
    let is_header = previous.is_none() && is_file_header(&gap[paragraph as usize..]);
    floor + if is_header { line } else { paragraph }
}

/// From the comment that introduces an item through the one that ends its line.
pub fn with_comments(file: &SourceFile, parent: Option<&Block>, item: Span) -> Span {
    let rest = file.slice(Span::new(item.end, after_item(&file.text, item.end)));
    Span::new(before_item(file, parent, item.start), item.end + rest.trim_end().len() as u32)
}

fn previous_end(body: &Body, start: u32) -> Option<u32> {
    let attributes =
        &body.attributes[..body.attributes.partition_point(|it| it.span.start < start)];
    let blocks = &body.blocks[..body.blocks.partition_point(|block| block.span.start < start)];
    attributes.last().map(|it| it.span.end).max(blocks.last().map(|block| block.span.end))
}

/// Whether a comment at the top of a file is about the file, though a block follows it directly.
fn is_file_header(comment: &str) -> bool {
    let comment = comment.to_lowercase();
    // terraform-docs reads a `/**` comment only at the very top.
    comment.starts_with("/**")
        || ["copyright", "spdx-", "licensed ", "ignore-file"]
            .iter()
            .any(|word| comment.contains(word))
}

/// The innermost block of `body` that has `span` between its braces.
pub fn enclosing_block(body: &Body, span: Span) -> Option<&Block> {
    let blocks = &body.blocks;
    let candidate = blocks.get(blocks.partition_point(|block| block.span.end <= span.start))?;
    let inside = Span::new(candidate.open_brace + 1, candidate.span.end - 1);
    inside.contains(span).then(|| enclosing_block(&candidate.body, span).unwrap_or(candidate))
}
