//! Puts edits into text, with the line breaks and blank lines that each form calls for.

use std::ops::Range;

use super::change_set::{Form, Site};
use super::items::must_end_line;
use super::position::{BLANKS, next_line, text_start};
use crate::syntax::{TokenKind, tokens};

pub struct Edit {
    pub site: Site,
    pub pieces: Vec<String>,
}

/// New text that knows which of its bytes are old.
#[derive(Default)]
pub struct Spliced {
    pub text: String,
    /// Ranges of `text` in order, each with its start in the old text.
    copies: Vec<(Range<usize>, usize)>,
}

impl Spliced {
    /// Where the byte at `offset` was in the old text.
    pub fn origin(&self, offset: usize) -> Option<usize> {
        let (copy, start) =
            self.copies.get(self.copies.partition_point(|it| it.0.end <= offset))?;
        offset.checked_sub(copy.start).map(|distance| start + distance)
    }

    fn truncate(&mut self, length: usize) {
        self.text.truncate(length);
        while self.copies.pop_if(|(copy, _)| copy.start >= length).is_some() {}
        if let Some((copy, _)) = self.copies.last_mut() {
            copy.end = copy.end.min(length);
        }
    }
}

/// The text of `region` of `file` with `edits` made. Line ends are those of `model` at each place.
pub fn splice(file: &str, region: Range<usize>, edits: &[Edit], model: &str) -> Spliced {
    let mut splicer = Splicer {
        file,
        region: region.clone(),
        out: Spliced::default(),
        offset: 0,
        line_end: "\n",
        seam: Seam::Plain,
    };
    let mut copied = region.start;
    for edit in edits {
        let span = edit.site.span.range();
        splicer.copy(copied..span.start);
        splicer.offset = span.start;
        splicer.line_end = line_end_at(model, span.start);
        splicer.edit(edit);
        copied = span.end;
    }
    splicer.copy(copied..region.end);
    splicer.finish()
}

struct Splicer<'a> {
    file: &'a str,
    region: Range<usize>,
    out: Spliced,
    /// Where the current edit is, and how lines end there.
    offset: usize,
    line_end: &'static str,
    seam: Seam,
}

/// What the last edit asks of the text that comes next.
#[derive(Clone, Copy, PartialEq)]
enum Seam {
    Plain,
    /// A new paragraph ended: a blank line is due, unless the block or the file ends.
    Paragraph,
    /// Lines were removed: no blank line is to be left doubled or at the edge of a block.
    Removal,
    /// A heredoc or a comment ended, which nothing may follow on its line.
    EndOfLine,
}

impl Splicer<'_> {
    fn edit(&mut self, Edit { site, pieces }: &Edit) {
        match site.form {
            Form::Inline | Form::InlineTail | Form::Replacement => {
                pieces.iter().for_each(|code| self.inline(code));
            }
            Form::InlineItems { padded: false } => self.inline(&pieces.join(", ")),
            Form::InlineItems { padded: true } => {
                self.trim_blanks();
                self.inline(&format!(" {} ", pieces.join(", ")));
            }
            Form::Lines => pieces.iter().for_each(|code| self.lines(code)),
            Form::SeparatedLines => self.lines(&pieces.join(",\n")),
            Form::BlocksAfter | Form::BlocksBefore => self.paragraph(&pieces.join("\n\n")),
            Form::Arguments => self.paragraph(&join_arguments(pieces)),
            Form::Lifecycle => {
                self.paragraph(&format!("lifecycle {{\n{}\n}}", pieces.join("\n\n")))
            }
            Form::Locals => self.paragraph(&format!("locals {{\n{}\n}}", join_arguments(pieces))),
            Form::Removal if self.seam == Seam::Plain && self.is_at_line_start() => {
                self.seam = Seam::Removal;
            }
            Form::Removal => {}
        }
    }

    fn copy(&mut self, mut range: Range<usize>) {
        let is_blank = |line: &&str| line.ends_with('\n') && line.trim().is_empty();
        if self.seam == Seam::Removal && self.is_at_paragraph_start() {
            let first_line = self.file[range.clone()].split_inclusive('\n').next();
            range.start += first_line.filter(is_blank).map_or(0, str::len);
        }
        if !range.is_empty() {
            self.close_seam(&self.file[range.start..]);
            let start = self.out.text.len();
            self.out.copies.push((start..start + range.len(), range.start - self.region.start));
            self.out.text.push_str(&self.file[range]);
        }
    }

    fn finish(mut self) -> Spliced {
        let rest = &self.file[self.region.end..];
        let is_empty = self.file.len() as u32 == text_start(self.file);
        if rest.is_empty() && !is_empty && !self.file.ends_with('\n') {
            self.drop_blank_line();
            self.out.truncate(without_line_end(&self.out.text).len());
        } else {
            self.close_seam(rest);
        }
        self.out
    }

    fn close_seam(&mut self, next: &str) {
        let next = next.trim_start_matches(BLANKS);
        let ends_body = next.is_empty() || next.starts_with('}');
        let ends_line = next.starts_with(['\r', '\n']);
        match std::mem::replace(&mut self.seam, Seam::Plain) {
            Seam::Paragraph if !ends_body && !ends_line => self.out.text.push_str(self.line_end),
            Seam::EndOfLine if !next.is_empty() && !ends_line => {
                self.out.text.push_str(self.line_end)
            }
            Seam::Removal if ends_body => self.drop_blank_line(),
            _ => {}
        }
    }

    fn inline(&mut self, code: &str) {
        if !code.is_empty() {
            self.write(code);
            self.seam = if must_end_line(code) { Seam::EndOfLine } else { Seam::Plain };
        }
    }

    /// Starts a new line, and writes `code` as whole lines.
    fn lines(&mut self, code: &str) {
        self.start_line();
        if !code.is_empty() {
            self.write(code);
            self.out.text.push_str(self.line_end);
        }
    }

    fn paragraph(&mut self, code: &str) {
        self.start_line();
        if !self.is_at_paragraph_start() {
            self.out.text.push_str(self.line_end);
        }
        self.seam = Seam::Plain;
        self.lines(code);
        self.seam = Seam::Paragraph;
    }

    fn start_line(&mut self) {
        // At the end of the file they may be part of a comment.
        if self.offset < self.file.len() {
            self.trim_blanks();
        }
        if !self.is_at_line_start() {
            self.seam = Seam::Plain;
            self.out.text.push_str(self.line_end);
        }
    }

    /// Writes `code` in the line ends of this place, but a copied heredoc as it is: they are part of its value.
    fn write(&mut self, code: &str) {
        self.close_seam(code);
        let mut written = 0;
        for heredoc in heredocs(code).into_iter().filter(|it| self.file.contains(&code[it.clone()]))
        {
            self.write_converted(&code[written..heredoc.start]);
            written = heredoc.end;
            self.out.text.push_str(&code[heredoc]);
        }
        self.write_converted(&code[written..]);
    }

    fn write_converted(&mut self, code: &str) {
        for line in code.split_inclusive('\n') {
            self.out.text.push_str(without_line_end(line));
            self.out.text.push_str(if line.ends_with('\n') { self.line_end } else { "" });
        }
    }

    fn trim_blanks(&mut self) {
        self.out.truncate(self.out.text.trim_end_matches(BLANKS).len());
    }

    fn drop_blank_line(&mut self) {
        let before = without_line_end(&self.out.text).trim_end_matches(BLANKS);
        if self.out.text.ends_with('\n') && before.ends_with('\n') {
            self.out.truncate(before.len());
        }
    }

    fn is_at_file_start(&self) -> bool {
        self.out.text.is_empty() && self.region.start as u32 <= text_start(self.file)
    }

    fn is_at_line_start(&self) -> bool {
        self.out.text.ends_with('\n') || self.is_at_file_start()
    }

    /// Whether the line above is blank, opens a block or does not exist.
    fn is_at_paragraph_start(&self) -> bool {
        let above = without_line_end(&self.out.text);
        // The region's first line is the rest of one that closes a block.
        let (is_whole, line) = match above.rsplit_once('\n') {
            Some((_, line)) => (true, line),
            None => (self.region.start as u32 <= text_start(self.file), above),
        };
        let opens_block = line.trim_start().starts_with(char::is_alphabetic)
            && line.find('{').is_some_and(|brace| next_line(line, brace as u32 + 1).is_some());
        is_whole && line.trim().is_empty() || opens_block
    }
}

/// One under another, with a blank line around each that takes several lines.
fn join_arguments(arguments: &[String]) -> String {
    let mut joined = arguments.first().cloned().unwrap_or_default();
    for pair in arguments.windows(2) {
        let apart = pair.iter().any(|argument| argument.contains('\n'));
        joined.extend([if apart { "\n\n" } else { "\n" }, &pair[1]]);
    }
    joined
}

/// The outermost heredocs of `code`.
fn heredocs(code: &str) -> Vec<Range<usize>> {
    let (mut found, mut open) = (Vec::<Range<usize>>::new(), Vec::new());
    for token in tokens(code).unwrap_or_default() {
        let range = token.span.range();
        if token.kind == TokenKind::OpenTemplate {
            open.push(range.start);
        } else if token.kind == TokenKind::CloseTemplate
            && let Some(start) = open.pop().filter(|&start| code[start..].starts_with("<<"))
        {
            found.retain(|inner| inner.start < start);
            found.push(start..range.end);
        }
    }
    found
}

/// How the line before `offset` ends, or else the first line.
pub fn line_end_at(text: &str, offset: usize) -> &'static str {
    let before = text.get(..offset).and_then(|before| before.rfind('\n'));
    let newline = before.or_else(|| text.find('\n'));
    if newline.is_some_and(|at| text[..at].ends_with('\r')) { "\r\n" } else { "\n" }
}

fn without_line_end(text: &str) -> &str {
    text.strip_suffix("\r\n").or_else(|| text.strip_suffix('\n')).unwrap_or(text)
}
