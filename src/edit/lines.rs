//! Lines as `terraform fmt` sees them: how deep each is, and where its cells start.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use crate::syntax::{Token, TokenKind};

/// What lies between two newline tokens. A heredoc or a block comment is within one line.
pub struct Line {
    /// From the start of the line to its first token.
    pub indent: Range<usize>,
    pub depth: usize,
    pub role: Role,
    /// The first `=`, then a comment that runs to the end of the line.
    pub cells: [Option<Cell>; 2],
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Blank,
    Comment,
    /// It closes a bracket of an earlier line.
    Closing,
    Code,
}

pub struct Cell {
    /// The spaces before it.
    pub gap: Range<usize>,
    /// An `=` whose value goes on to further lines is not aligned with its neighbours.
    pub aligns: bool,
}

pub const EQUALS: usize = 0;
pub const COMMENT: usize = 1;

pub fn lines(text: &str, tokens: &[Token]) -> Vec<Line> {
    let mut levels = Levels::default();
    let mut start = 0;
    let line = |with_newline: &[Token]| {
        let tokens = match with_newline {
            [tokens @ .., Token { kind: TokenKind::Newline, .. }] => tokens,
            tokens => tokens,
        };
        let gap =
            |index: usize| tokens[index - 1].span.end as usize..tokens[index].span.start as usize;
        let starts = |token: &Token, with: &str| text[token.span.range()].starts_with(with);
        let equals = (1..tokens.len()).find(|&index| tokens[index].kind == TokenKind::Equals);
        let equals =
            equals.map(|at| Cell { gap: gap(at), aligns: net_brackets(&tokens[at..]) == 0 });
        let comment = (tokens.len() > 1).then(|| tokens.len() - 1).filter(|&last| {
            tokens[last].kind == TokenKind::Comment && !starts(&tokens[last], "/*")
        });
        // Like `terraform fmt`, count no brackets after the start of a heredoc.
        let is_heredoc =
            |token: &Token| token.kind == TokenKind::OpenTemplate && starts(token, "<<");
        let net = net_brackets(tokens.split(is_heredoc).next().unwrap_or_default());
        let role = match tokens {
            [] => Role::Blank,
            [first, ..] if first.kind == TokenKind::Comment => Role::Comment,
            [first, ..] if first.kind == TokenKind::Close || net < 0 => Role::Closing,
            _ => Role::Code,
        };
        let indent = start..with_newline[0].span.start as usize;
        start = with_newline[with_newline.len() - 1].span.end as usize;
        let comment = comment.map(|last| Cell { gap: gap(last), aligns: true });
        Line { indent, depth: levels.depth_of_line(net), role, cells: [equals, comment] }
    };
    tokens.split_inclusive(|token| token.kind == TokenKind::Newline).map(line).collect()
}

/// The runs of neighbouring lines whose `cell` is aligned as one. Each line with that cell is in one.
pub fn chains(lines: &[Line], cell: usize) -> impl Iterator<Item = Range<usize>> {
    let aligns = move |line: &Line| line.cells[cell].as_ref().is_some_and(|cell| cell.aligns);
    let mut end = 0;
    lines.chunk_by(move |above, below| aligns(above) && aligns(below)).filter_map(move |chain| {
        end += chain.len();
        chain[0].cells[cell].as_ref().map(|_| end - chain.len()..end)
    })
}

pub fn columns(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.graphemes(true).count() }
}

fn net_brackets(tokens: &[Token]) -> i32 {
    tokens.iter().map(|token| token.kind.bracket_change()).sum()
}

/// For each level of indentation, how many brackets its line left open.
#[derive(Default)]
struct Levels(Vec<i32>);

impl Levels {
    fn depth_of_line(&mut self, net_brackets: i32) -> usize {
        if net_brackets > 0 {
            self.0.push(net_brackets);
            return self.0.len() - 1;
        }
        let mut closed = -net_brackets;
        while let Some(open) = self.0.pop_if(|open| *open <= closed) {
            closed -= open;
        }
        if let Some(open) = self.0.last_mut() {
            *open -= closed;
        }
        self.0.len()
    }
}
