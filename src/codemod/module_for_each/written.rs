//! The text of a call, with each comment given to what it is about.

use crate::edit::{after_item, before_item};
use crate::syntax::{Span, TokenKind, comments, tokens};
use crate::workspace::{Argument, Declaration};

/// A heading is no longer than this, rules included.
const MOST_HEADING_LINES: usize = 5;

pub struct Written<'p> {
    pub call: &'p Declaration,
    /// With the comments above and after it.
    pub span: Span,
    /// About the call as a whole.
    pub above: Vec<&'p str>,
    pub lines: Vec<Line<'p>>,
    /// After its last argument.
    pub below: Vec<&'p str>,
}

pub struct Line<'p> {
    pub argument: Argument<'p>,
    pub starts_paragraph: bool,
    pub above: Vec<&'p str>,
    pub beside: Vec<&'p str>,
}

impl<'p> Written<'p> {
    /// Where each call stands alone under a heading, the headings go with them.
    pub fn all(calls: &[&'p Declaration]) -> Vec<Self> {
        let start = |call: &Declaration| before_item(&call.file, None, call.block().span.start);
        let headings: Vec<_> = calls.iter().map(|call| own_heading(call, start(call))).collect();
        let takes_headings = headings[1..].iter().any(Option::is_some);
        let read = |(call, heading): (&&'p Declaration, &Option<u32>)| {
            Self::of(call, heading.filter(|_| takes_headings).unwrap_or_else(|| start(call)))
        };
        calls.iter().zip(&headings).map(read).collect()
    }

    fn of(call: &'p Declaration, start: u32) -> Self {
        let (file, block) = (&call.file, call.block());
        let between = |start: u32, end: u32| file.slice(Span::new(start, end));
        let tail = between(block.span.end, after_item(&file.text, block.span.end)).trim_end();
        let mut above = comments_in(between(start, block.open_brace));
        let (mut lines, mut end) = (Vec::<Line<'p>>::new(), block.open_brace + 1);
        let mut take_gap = |lines: &mut Vec<Line<'p>>, start: u32, end: u32| {
            let gap = Gap::of(between(start, end));
            lines.last_mut().map_or(&mut above, |line| &mut line.beside).extend(&gap.on_first_line);
            gap
        };
        for argument in call.arguments() {
            let span = argument.attribute.span;
            let mut gap = take_gap(&mut lines, end, span.start);
            gap.later.extend(comments_in(between(span.start, argument.value().span.start)));
            lines.push(Line {
                argument,
                starts_paragraph: gap.has_blank_line,
                above: gap.later,
                beside: Vec::new(),
            });
            end = span.end;
        }
        let mut below = take_gap(&mut lines, end, block.span.end - 1).later;
        below.extend(comments_in(tail));
        Self {
            call,
            span: Span::new(start, block.span.end + tail.len() as u32),
            above,
            lines,
            below,
        }
    }

    pub fn line(&self, name: &str) -> Option<&Line<'p>> {
        self.lines.iter().find(|line| line.argument.name() == name)
    }
}

impl<'p> Line<'p> {
    pub fn comments_inside(&self) -> Vec<&'p str> {
        comments_in(self.argument.file.slice(self.argument.value().span))
    }
}

/// What stands between two items.
#[derive(Default)]
struct Gap<'p> {
    on_first_line: Vec<&'p str>,
    later: Vec<&'p str>,
    has_blank_line: bool,
}

impl<'p> Gap<'p> {
    fn of(text: &'p str) -> Self {
        let (mut gap, mut is_first_line, mut at_line_start) = (Self::default(), true, false);
        for token in tokens(text).unwrap_or_default() {
            let is_newline = token.kind == TokenKind::Newline;
            gap.has_blank_line |= is_newline && at_line_start;
            is_first_line &= !is_newline;
            at_line_start = is_newline;
            if token.kind == TokenKind::Comment {
                let list = if is_first_line { &mut gap.on_first_line } else { &mut gap.later };
                list.push(text[token.span.range()].trim_end());
            }
        }
        gap
    }
}

fn comments_in(text: &str) -> Vec<&str> {
    comments(text).into_iter().map(|span| text[span.range()].trim_end()).collect()
}

/// The start of a heading that stands a blank line above `start`, if it heads nothing but `call`.
fn own_heading(call: &Declaration, start: u32) -> Option<u32> {
    let (file, span) = (&call.file, call.block().span);
    let earlier = file.body.blocks.iter().rfind(|block| block.span.end <= span.start);
    let floor = earlier.map_or(0, |block| block.span.end);
    let last = *comments(file.slice(Span::new(floor, start))).last()?;
    let end = after_item(&file.text, floor + last.end);
    let heading = before_item(file, None, end);
    let text = file.slice(Span::new(heading, end));
    let is_prose =
        (1..=MOST_HEADING_LINES).contains(&text.lines().count()) && !text.contains(['{', '}']);
    let later = file.body.blocks.iter().find(|block| block.span.start >= span.end);
    let ends_section = later.is_none_or(|next| {
        let gap =
            Span::new(after_item(&file.text, span.end), before_item(file, None, next.span.start));
        !file.slice(gap).trim().is_empty()
    });
    (is_prose && ends_section).then_some(heading)
}
