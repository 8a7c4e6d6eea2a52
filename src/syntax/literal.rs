//! Decodes the literal text of strings, heredocs and templates as Terraform does.

use std::borrow::Cow;

use smol_str::SmolStr;

use super::token::{Token, TokenKind};
use super::{Span, SyntaxError};

/// The value of each `Literal` token of a template, but not of those nested in it.
pub fn template_literals(source: &str, tokens: &[Token]) -> Result<Vec<SmolStr>, SyntaxError> {
    let text = |index: usize| &source[tokens[index].span.range()];
    let mut literals = Vec::new();
    let mut depth = 0;
    for (index, token) in tokens.iter().enumerate().skip(1) {
        depth += token.kind.bracket_change();
        if token.kind == TokenKind::Literal && depth == 0 {
            literals.push(Literal {
                text: decode(source, token.span, text(0) == "\"")?,
                strip_start: text(index - 1) == "~}",
                strip_end: matches!(text(index + 1), "${~" | "%{~"),
                ends_template: tokens[index + 1].kind == TokenKind::CloseTemplate,
            });
        }
    }
    let by_line = text(0) != "\"";
    if text(0).starts_with("<<-") && tokens[1].kind == TokenKind::Literal {
        return Ok(dedent(&literals));
    }
    let stripped = |literal: &Literal| {
        if literal.strip_start || literal.strip_end {
            literal.pieces(by_line).collect()
        } else {
            SmolStr::new(&literal.text)
        }
    };
    Ok(literals.iter().map(stripped).collect())
}

/// The value of a quoted string with nothing interpolated.
pub fn unquote(source: &str, span: Span) -> Result<SmolStr, SyntaxError> {
    decode(source, Span::new(span.start + 1, span.end - 1), true).map(SmolStr::new)
}

struct Literal<'a> {
    text: Cow<'a, str>,
    strip_start: bool,
    strip_end: bool,
    ends_template: bool,
}

impl Literal<'_> {
    /// Outside quotes Terraform cuts a literal into lines, and `~` strips only the nearest one.
    fn pieces(&self, by_line: bool) -> impl Iterator<Item = &str> {
        let mut end = 0;
        self.text.split_inclusive(move |found| by_line && found == '\n').map(move |piece| {
            let first = end == 0;
            end += piece.len();
            let piece = if first && self.strip_start { piece.trim_start() } else { piece };
            if end == self.text.len() && self.strip_end { piece.trim_end() } else { piece }
        })
    }
}

/// Takes the least indentation off each line that is not blank, after `~` has had its effect.
fn dedent(literals: &[Literal]) -> Vec<SmolStr> {
    let mut least = usize::MAX;
    let mut starts_line = true;
    let mut lines: Vec<Vec<(&str, bool)>> = Vec::new();
    for literal in literals {
        let pieces = literal.pieces(true).map(|piece| {
            let blank = piece.ends_with('\n') && piece.trim_start().is_empty();
            let indented = starts_line && !blank;
            if indented {
                least = least.min(piece.chars().take_while(|found| found.is_whitespace()).count());
            }
            starts_line = piece.ends_with('\n');
            (piece, indented)
        });
        lines.push(pieces.collect());
        // An interpolation or a directive is at the very start of the line.
        if std::mem::take(&mut starts_line) && !literal.ends_template {
            least = 0;
        }
    }
    let cut = |piece: &str| piece.chars().take(least).map(char::len_utf8).sum::<usize>();
    let join = |pieces: Vec<(&str, bool)>| {
        let kept =
            pieces.iter().map(|&(piece, indented)| &piece[if indented { cut(piece) } else { 0 }..]);
        kept.collect()
    };
    lines.into_iter().map(join).collect()
}

fn decode(source: &str, span: Span, quoted: bool) -> Result<Cow<'_, str>, SyntaxError> {
    let text = &source[span.range()];
    let next_special = |text: &str| memchr::memchr3(b'\\', b'$', b'%', text.as_bytes());
    if next_special(text).is_none() {
        return Ok(text.into());
    }
    let mut decoded = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(found) = next_special(rest) {
        decoded.push_str(&rest[..found]);
        rest = &rest[found..];
        let length = if rest.starts_with("$${") || rest.starts_with("%%{") {
            decoded.push_str(&rest[1..3]);
            3
        } else if quoted && rest.starts_with('\\') {
            let (character, length) = escape(rest).ok_or_else(|| {
                let cause = r#"invalid escape; expected \n, \r, \t, \", \\, \uNNNN or \UNNNNNNNN"#;
                SyntaxError::new(span.end - rest.len() as u32, cause)
            })?;
            decoded.push(character);
            length
        } else {
            decoded.push_str(&rest[..1]);
            1
        };
        rest = &rest[length..];
    }
    Ok((decoded + rest).into())
}

/// The character that the escape at the start of `text` stands for, and the escape's length.
fn escape(text: &str) -> Option<(char, usize)> {
    let code_point = |length: usize| {
        let digits = text.get(2..length).filter(|digits| !digits.starts_with('+'))?;
        Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, length))
    };
    match text.as_bytes().get(1)? {
        b'n' => Some(('\n', 2)),
        b'r' => Some(('\r', 2)),
        b't' => Some(('\t', 2)),
        b'"' => Some(('"', 2)),
        b'\\' => Some(('\\', 2)),
        b'u' => code_point(6),
        b'U' => code_point(10),
        _ => None,
    }
}
