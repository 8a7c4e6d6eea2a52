//! Splits text into tokens where Terraform does, and sees that every bracket and string closes.

use super::{MAX_DEPTH, MAX_TOKENS, Span, SyntaxError, check_size};

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Identifier,
    Number,
    Newline,
    /// Without its line end.
    Comment,
    OpenBrace,
    OpenBracket,
    OpenParenthesis,
    /// `${`, with any `~`.
    OpenInterpolation,
    /// `%{`, with any `~`.
    OpenDirective,
    /// The end of any of the five above, with any `~`.
    Close,
    /// A quote, the `<<EOT` line with its line end, or nothing before a bare template.
    OpenTemplate,
    /// A quote, a heredoc's delimiter, or nothing after a bare template.
    CloseTemplate,
    /// All the text between two other tokens of a template, not decoded.
    Literal,
    Equals,
    Comma,
    Colon,
    Question,
    Dot,
    Ellipsis,
    Not,
    Operator,
}

impl TokenKind {
    /// 1 for an opening bracket, -1 for a closing one.
    pub fn bracket_change(self) -> i32 {
        match self {
            Self::OpenBrace
            | Self::OpenBracket
            | Self::OpenParenthesis
            | Self::OpenInterpolation
            | Self::OpenDirective => 1,
            Self::Close => -1,
            _ => 0,
        }
    }
}

/// The tokens of a file or an expression.
pub fn tokens(text: &str) -> Result<Vec<Token>, SyntaxError> {
    let mut lexer = Lexer::new(text)?;
    if text.starts_with('\u{feff}') {
        lexer.at = '\u{feff}'.len_utf8();
    }
    lexer.code(None)?;
    Ok(lexer.tokens)
}

/// The tokens of text that is a template throughout.
pub(super) fn template_tokens(text: &str) -> Result<Vec<Token>, SyntaxError> {
    let mut lexer = Lexer::new(text)?;
    lexer.template(0, Ending::EndOfText)?;
    Ok(lexer.tokens)
}

/// Whether each byte matches a pattern, as a table: the lexer spends most of its time on this.
macro_rules! byte_table {
    ($pattern:pat) => {{
        let (mut table, mut byte) = ([false; 256], 0);
        while byte < table.len() {
            table[byte] = matches!(byte as u8, $pattern);
            byte += 1;
        }
        table
    }};
}

static IN_WORD: [bool; 256] =
    byte_table!(b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'-' | 0x80..);
static MATTERS_IN_TEMPLATE: [bool; 256] = byte_table!(b'$' | b'%' | b'"' | b'\\' | b'\n');

struct Lexer<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
    tokens: Vec<Token>,
}

#[derive(Clone, Copy, PartialEq)]
enum Ending<'a> {
    Quote,
    Delimiter(&'a str),
    EndOfText,
}

impl<'a> Lexer<'a> {
    fn new(text: &'a str) -> Result<Self, SyntaxError> {
        check_size(text)?;
        let tokens = Vec::with_capacity((text.len() / 4).min(MAX_TOKENS));
        Ok(Self { text, at: 0, depth: 0, tokens })
    }

    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    fn push(&mut self, kind: TokenKind, length: usize) {
        let span = Span::new(self.at as u32, (self.at + length) as u32);
        self.tokens.push(Token { kind, span });
        self.at += length;
    }

    fn fail<T>(&self, cause: impl Into<String>) -> Result<T, SyntaxError> {
        Err(SyntaxError::new(self.at as u32, cause))
    }

    /// Reads code through the bracket that closes `opener`, or to the end if there is none.
    fn code(&mut self, opener: Option<Token>) -> Result<(), SyntaxError> {
        use TokenKind::*;
        let in_template =
            opener.is_some_and(|token| matches!(token.kind, OpenInterpolation | OpenDirective));
        loop {
            self.at += run(self.rest(), |byte| matches!(byte, b' ' | b'\t'));
            if self.tokens.len() > MAX_TOKENS {
                return self.fail(format!("the file has more than {MAX_TOKENS} tokens"));
            }
            let rest = self.rest();
            match rest {
                [] => return opener.map_or(Ok(()), |token| Err(self.unclosed(token))),
                [b'a'..=b'z' | b'A'..=b'Z' | b'_' | 0x80.., ..] => self.identifier()?,
                [b'\n', ..] => self.push(Newline, 1),
                [b'\r', b'\n', ..] => self.push(Newline, 2),
                [b'0'..=b'9', ..] => self.number(),
                [b'"', ..] => self.template(1, Ending::Quote)?,
                [b'{', ..] => self.bracket(OpenBrace, 1)?,
                [b'[', ..] => self.bracket(OpenBracket, 1)?,
                [b'(', ..] => self.bracket(OpenParenthesis, 1)?,
                [b'}' | b']' | b')', ..] => return self.close(opener, 1),
                [b'~', b'}', ..] if in_template => return self.close(opener, 2),
                [b'#', ..] | [b'/', b'/', ..] => self.push(Comment, line(rest).len()),
                [b'/', b'*', inside @ ..] => match memchr::memmem::find(inside, b"*/") {
                    Some(length) => self.push(Comment, length + 4),
                    None => return self.fail("this comment is never closed; expected `*/`"),
                },
                [b'<', b'<', ..] => self.heredoc()?,
                [b'.', b'.', b'.', ..] => self.push(Ellipsis, 3),
                [b'=' | b'!' | b'<' | b'>', b'=', ..]
                | [b'&', b'&', ..]
                | [b'|', b'|', ..]
                | [b':', b':', ..]
                | [b'=', b'>', ..] => self.push(Operator, 2),
                [b'+' | b'-' | b'*' | b'/' | b'%' | b'<' | b'>', ..] => self.push(Operator, 1),
                [b'=', ..] => self.push(Equals, 1),
                [b'.', ..] => self.push(Dot, 1),
                [b',', ..] => self.push(Comma, 1),
                [b':', ..] => self.push(Colon, 1),
                [b'?', ..] => self.push(Question, 1),
                [b'!', ..] => self.push(Not, 1),
                [byte, ..] => return self.stray(char::from(*byte)),
            }
        }
    }

    fn stray(&self, character: char) -> Result<(), SyntaxError> {
        self.fail(match character {
            '\0' => "the file holds binary data; expected text".to_owned(),
            '\'' | '`' | '“' | '”' => {
                format!("unexpected {character}; expected `\"` around a string")
            }
            '&' | '|' => format!("unexpected `{character}`; expected `{character}{character}`"),
            _ => format!("unexpected character `{}`", character.escape_default()),
        })
    }

    fn identifier(&mut self) -> Result<(), SyntaxError> {
        let word = self.word_at(self.at);
        if !word.is_ascii() && hcl_edit::Ident::try_new(word).is_err() {
            let odd = |(_, found): &(usize, char)| !found.is_ascii() && !found.is_alphabetic();
            let (offset, character) = word.char_indices().find(odd).unwrap_or_default();
            self.at += offset;
            return self.stray(character);
        }
        self.push(TokenKind::Identifier, word.len());
        Ok(())
    }

    fn word_at(&self, start: usize) -> &'a str {
        let length = run(&self.text.as_bytes()[start..], |byte| IN_WORD[usize::from(byte)]);
        &self.text[start..start + length]
    }

    fn number(&mut self) {
        let rest = self.rest();
        let digits_end = |from: usize| from + run(&rest[from..], |byte| byte.is_ascii_digit());
        let mut length = digits_end(0);
        // After a dot it is an old-style index, which has no fraction.
        if self.tokens.last().is_none_or(|token| token.kind != TokenKind::Dot) {
            if let [b'.', b'0'..=b'9', ..] = rest[length..] {
                length = digits_end(length + 1);
            }
            if let [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] =
                rest[length..]
            {
                length = digits_end(length + 2);
            }
        }
        self.push(TokenKind::Number, length);
    }

    fn bracket(&mut self, kind: TokenKind, length: usize) -> Result<(), SyntaxError> {
        if self.depth == MAX_DEPTH {
            return Err(SyntaxError::too_deep(self.at as u32));
        }
        self.push(kind, length);
        self.depth += 1;
        self.code(self.tokens.last().copied())?;
        self.depth -= 1;
        Ok(())
    }

    fn close(&mut self, opener: Option<Token>, length: usize) -> Result<(), SyntaxError> {
        let found = char::from(self.rest()[length - 1]);
        let Some(opener) = opener else {
            return self.fail(format!("this `{found}` closes nothing"));
        };
        let expected = closer(opener.kind);
        if found != expected {
            let line = self.text[..opener.span.start as usize].matches('\n').count() + 1;
            let opening = &self.text[opener.span.range()];
            return self.fail(format!(
                "expected `{expected}` to close the `{opening}` of line {line}, found `{found}`"
            ));
        }
        self.push(TokenKind::Close, length);
        Ok(())
    }

    fn unclosed(&self, opener: Token) -> SyntaxError {
        let (opening, expected) = (&self.text[opener.span.range()], closer(opener.kind));
        let cause = format!("this `{opening}` is never closed; expected `{expected}`");
        SyntaxError::new(opener.span.start, cause)
    }

    fn heredoc(&mut self) -> Result<(), SyntaxError> {
        if self.rest().starts_with(b"<<<<<<<") {
            return self.fail("unresolved merge conflict");
        }
        let marker = if self.rest().starts_with(b"<<-") { 3 } else { 2 };
        let delimiter = self.word_at(self.at + marker);
        let length = marker + delimiter.len();
        let line_end = match self.rest()[length..] {
            [b'\n', ..] if !delimiter.is_empty() => 1,
            [b'\r', b'\n', ..] if !delimiter.is_empty() => 2,
            _ => return self.fail("expected a heredoc's delimiter, then a new line, after `<<`"),
        };
        self.template(length + line_end, Ending::Delimiter(delimiter))
    }

    /// Reads a template whose opening token is `opening` bytes long.
    fn template(&mut self, opening: usize, ending: Ending) -> Result<(), SyntaxError> {
        let start = self.at as u32;
        let bytes = self.text.as_bytes();
        let quoted = ending == Ending::Quote;
        self.push(TokenKind::OpenTemplate, opening);
        let mut end = self.at;
        let (indent, closing) = loop {
            if let Ending::Delimiter(delimiter) = ending
                && bytes[end - 1] == b'\n'
            {
                let content = &self.text[end..end + line(&bytes[end..]).len()];
                if content.trim() == delimiter {
                    break (content.len() - content.trim_start().len(), delimiter.len());
                }
            }
            end += run(&bytes[end..], |byte| !MATTERS_IN_TEMPLATE[usize::from(byte)]);
            match (&bytes[end..], ending) {
                ([b'"', ..], Ending::Quote) => break (0, 1),
                ([], Ending::EndOfText) => break (0, 0),
                ([] | [b'\n', ..], Ending::Quote) => {
                    let cause = "this string is never closed; expected `\"` on the same line";
                    return Err(SyntaxError::new(start, cause));
                }
                ([], Ending::Delimiter(delimiter)) => {
                    let cause = format!("this heredoc is never closed; expected `{delimiter}`");
                    return Err(SyntaxError::new(start, cause));
                }
                ([b'\\', b'"' | b'\\', ..], _) if quoted => end += 2,
                ([b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..], _) => end += 3,
                ([sigil @ (b'$' | b'%'), b'{', inside @ ..], _) => {
                    self.literal_up_to(end);
                    let kind = match sigil {
                        b'$' => TokenKind::OpenInterpolation,
                        _ => TokenKind::OpenDirective,
                    };
                    self.bracket(kind, 2 + usize::from(inside.starts_with(b"~")))?;
                    end = self.at;
                }
                _ => end += 1,
            }
        };
        self.literal_up_to(end);
        self.at += indent;
        self.push(TokenKind::CloseTemplate, closing);
        Ok(())
    }

    fn literal_up_to(&mut self, end: usize) {
        if end > self.at {
            self.push(TokenKind::Literal, end - self.at);
        }
    }
}

fn closer(opener: TokenKind) -> char {
    match opener {
        TokenKind::OpenBracket => ']',
        TokenKind::OpenParenthesis => ')',
        _ => '}',
    }
}

/// How many bytes at the start are `wanted`.
fn run(bytes: &[u8], wanted: impl Fn(u8) -> bool) -> usize {
    bytes.iter().position(|&byte| !wanted(byte)).unwrap_or(bytes.len())
}

/// The first line, without its line end.
fn line(bytes: &[u8]) -> &[u8] {
    let line = &bytes[..memchr::memchr(b'\n', bytes).unwrap_or(bytes.len())];
    line.strip_suffix(b"\r").unwrap_or(line)
}
