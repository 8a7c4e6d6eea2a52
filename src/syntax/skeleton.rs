//! Rewrites a file's tokens as text that hcl-edit reads correctly and in linear time.
//!
//! hcl-edit refuses or misreads some valid newlines, heredocs, escapes and numbers, refuses a
//! repeated object key, and compares each key with all the others. So it is given the structure
//! alone: no comments or idle newlines, placeholders for names and literals, heredocs as quoted
//! strings, and objects as tuples of keys and values. It also takes exponential time on the errors
//! that it backtracks from (a misplaced `!`, `<` or directive), so those are found here.
//!
//! Most of a file is plain strings and references such as `var.a.b`. Each of those is written as
//! one name, and a line that only assigns one is left out, which spares hcl-edit most of its work.

use std::ops::Range;

use super::SyntaxError;
use super::token::{Token, TokenKind};

pub const ALREADY_SET: &str = "this argument is already set in the block";

pub struct Skeleton<'a> {
    pub source: &'a str,
    pub tokens: &'a [Token],
    pub text: String,
    /// For each byte of `text`, the index of the token that it stands for.
    origins: Vec<u32>,
    /// The tokens of each line that is left out, after the offset of the brace that it is in. Sorted.
    plain_lines: Vec<(Option<u32>, Range<usize>)>,
}

/// What the innermost open bracket holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Context {
    Body {
        in_value: bool,
    },
    Object(Item),
    /// Newlines mean nothing here.
    Expression,
    Template,
    /// Between `%{ if }`, `%{ else }` or `%{ for }` and the directive that ends it.
    Directive(&'static str),
}

/// How far an object's current item has come.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Item {
    started: bool,
    in_value: bool,
    /// Each `?` claims a `:`, which could otherwise end the key.
    open_conditionals: u32,
}

impl<'a> Skeleton<'a> {
    pub fn new(source: &'a str, tokens: &'a [Token], top: Context) -> Result<Self, SyntaxError> {
        let capacity = tokens.len() * 3;
        let (text, origins) = (String::with_capacity(capacity), Vec::with_capacity(capacity));
        let mut writer = Writer {
            skeleton: Self { source, tokens, text, origins, plain_lines: Vec::new() },
            context: top,
            outer: Vec::new(),
            index: 0,
            previous: TokenKind::Newline,
            after_operand: false,
            expects_keyword: false,
        };
        while writer.index < tokens.len() {
            writer.token()?;
            writer.index += 1;
        }
        writer.skeleton.plain_lines.sort_by_key(|(brace, _)| *brace);
        Ok(writer.skeleton)
    }

    /// The name and the value of each line that is left out of the braces at that offset, or of the file.
    pub fn plain_lines(
        &self,
        brace: Option<u32>,
    ) -> impl ExactSizeIterator<Item = (Token, &'a [Token])> {
        let rest = &self.plain_lines[self.plain_lines.partition_point(|it| it.0 < brace)..];
        let own = &rest[..rest.iter().take_while(|it| it.0 == brace).count()];
        own.iter()
            .map(|(_, line)| (self.tokens[line.start], &self.tokens[line.start + 2..line.end]))
    }

    /// The indexes of the tokens that a part of the skeleton stands for.
    pub fn token_range(&self, part: Range<usize>) -> Range<usize> {
        self.origins[part.start] as usize..self.origins[part.end - 1] as usize + 1
    }

    /// hcl-edit's error, in plain words and at its place in the source.
    pub fn error(&self, error: &hcl_edit::parser::Error) -> SyntaxError {
        let rest = self.text.get(error.location().offset()..).unwrap_or_default().trim_matches(' ');
        let start = self.text.trim_end_matches(' ').len().saturating_sub(rest.len());
        let offset = match rest {
            "" => self.source.trim_end().len() as u32,
            _ => self.tokens[self.origins[start] as usize].span.start,
        };
        let message = error.message();
        let plain = [
            ("redefined attribute", ALREADY_SET),
            ("invalid expression", "expected an expression"),
            ("invalid structure", "expected `=` or a block's `{` after the name"),
            ("invalid traversal", "expected an attribute name after `.`"),
            ("invalid block body", "expected `}`, or each argument on a line of its own"),
            ("expected newline", "expected a new line"),
            ("expected `]`", "expected `,` or the closing bracket"),
            ("expected `)`", "expected `,` or `)`"),
            ("binary operation", "more than 128 operators in one expression"),
            ("unexpected token", "unexpected text"),
        ];
        if message.contains("nesting depth") {
            return SyntaxError::too_deep(offset);
        }
        let known = plain.iter().find(|(theirs, _)| message.contains(theirs));
        SyntaxError::new(offset, known.map_or(message, |(_, ours)| ours))
    }
}

struct Writer<'a> {
    skeleton: Skeleton<'a>,
    context: Context,
    /// Each with the offset of the bracket that has left it.
    outer: Vec<(Context, u32)>,
    index: usize,
    /// The last token that was written.
    previous: TokenKind,
    after_operand: bool,
    /// The next word starts a directive or a `for` expression.
    expects_keyword: bool,
}

impl<'a> Writer<'a> {
    fn token(&mut self) -> Result<(), SyntaxError> {
        use TokenKind::*;
        let token = self.skeleton.tokens[self.index];
        let text = &self.skeleton.source[token.span.range()];
        match (token.kind, self.context) {
            (Comment, _) | (Newline, Context::Expression) => return Ok(()),
            (Newline, Context::Body { .. }) if self.previous == Newline => return Ok(()),
            (Newline, Context::Object(item)) if !item.started => return Ok(()),
            (Identifier, _) if self.leaves_out_line() => return Ok(()),
            (Identifier | Close, _) => {}
            (_, Context::Body { .. }) if self.previous == Newline => {
                return self.fail("expected the name of an argument or a block");
            }
            _ => {}
        }
        let would_fuse = match (self.previous, token.kind) {
            (Identifier | CloseTemplate, Operator) => text == "-",
            (Identifier | Number | CloseTemplate, Identifier | Number | OpenTemplate)
            | (Operator | Equals | Not | Colon, Operator | Equals | Colon)
            | (Dot, Dot | Ellipsis) => true,
            _ => false,
        };
        if would_fuse {
            self.write(" ");
        }
        let mut ends_operand = matches!(token.kind, Number | Close | CloseTemplate | Ellipsis);
        let written = match (token.kind, &mut self.context) {
            (Newline | Comma | Close, Context::Object(_)) => self.end_item(token.kind)?,
            (Equals | Colon, Context::Object(item))
                if token.kind == Equals || item.open_conditionals == 0 =>
            {
                if std::mem::replace(item, Item { started: true, in_value: true, ..*item }).in_value
                {
                    return self.fail("expected `,` or a new line between the items of an object");
                }
                ","
            }
            (_, Context::Object(item)) => {
                item.started = true;
                item.open_conditionals += u32::from(token.kind == Question);
                item.open_conditionals -= u32::from(token.kind == Colon);
                self.term(token.kind, text, &mut ends_operand)?
            }
            (Newline, Context::Body { in_value }) => {
                if std::mem::take(in_value) && !self.after_operand {
                    return self.fail("expected an expression");
                }
                "\n"
            }
            (Equals, Context::Body { in_value }) => {
                *in_value = true;
                "="
            }
            (OpenBrace, Context::Body { in_value: false }) => {
                self.enter(Context::Body { in_value: false }, "{")
            }
            (Identifier, Context::Body { in_value: false }) => text,
            _ => self.term(token.kind, text, &mut ends_operand)?,
        };
        self.write(written);
        self.previous = self.skeleton.tokens[self.index].kind;
        self.after_operand = ends_operand;
        Ok(())
    }

    /// Passes over the line that starts here if it is like `name = "text"` or `name = var.a`.
    fn leaves_out_line(&mut self) -> bool {
        use TokenKind::*;
        let starts_item = match self.context {
            Context::Body { .. } => self.previous == Newline,
            Context::Object(item) => !item.started,
            _ => false,
        };
        let kind = |place: usize| self.later().get(place).map(|token| token.kind);
        if !starts_item || kind(0) != Some(Equals) {
            return false;
        }
        let length = match (kind(1), kind(2), kind(3)) {
            (Some(OpenTemplate), Some(Literal), Some(CloseTemplate)) => 3,
            (Some(OpenTemplate), Some(CloseTemplate), _) => 2,
            (Some(Identifier), Some(Dot), _)
                if !is_literal(&self.skeleton.source[self.later()[1].span.range()]) =>
            {
                1 + attribute_steps(&self.later()[2..])
            }
            (Some(Identifier | Number), ..) => 1,
            _ => return false,
        };
        let comments = usize::from(kind(1 + length) == Some(Comment));
        if kind(1 + length + comments) != Some(Newline) {
            return false;
        }
        let brace = self.outer.last().map(|(_, brace)| *brace);
        self.skeleton.plain_lines.push((brace, self.index..self.index + 2 + length));
        self.index += 2 + length + comments;
        true
    }

    /// What to write for a token that is part of an expression.
    fn term(
        &mut self,
        kind: TokenKind,
        text: &'a str,
        ends_operand: &mut bool,
    ) -> Result<&'a str, SyntaxError> {
        use TokenKind::*;
        Ok(match kind {
            Identifier => {
                let infix = self.after_operand && matches!(text, "if" | "in");
                let keyword = std::mem::take(&mut self.expects_keyword) || infix;
                *ends_operand = !keyword;
                if keyword && text == "for" && !self.next_word().starts_with(starts_name) {
                    return self.fail("expected a name after `for`");
                }
                if keyword || is_literal(text) {
                    return Ok(text);
                }
                self.one_name(if self.previous == Dot { 0 } else { attribute_steps(self.later()) })
            }
            Number => "0",
            Literal => "a",
            Not | OpenBrace if self.after_operand => {
                return self.fail(format!("unexpected `{text}`; expected an operator or `,`"));
            }
            Operator if !self.after_operand && text.starts_with('<') => {
                return self.fail("expected an expression");
            }
            OpenBrace | OpenBracket if !self.after_operand && self.next_word() == "for" => {
                self.expects_keyword = true;
                self.enter(Context::Expression, text)
            }
            OpenBrace => self.enter(Context::Object(Item::default()), "["),
            OpenBracket | OpenParenthesis => self.enter(Context::Expression, text),
            OpenInterpolation => self.enter(Context::Expression, "${"),
            OpenDirective => {
                self.directive()?;
                self.expects_keyword = true;
                self.enter(Context::Expression, "%{")
            }
            OpenTemplate => {
                let literals = usize::from(self.later()[0].kind == Literal);
                let is_label = self.context == Context::Body { in_value: false };
                *ends_operand = !is_label && self.later()[literals].kind == CloseTemplate;
                if *ends_operand {
                    self.one_name(literals + 1)
                } else {
                    self.enter(Context::Template, "\"")
                }
            }
            CloseTemplate => match self.context {
                Context::Directive("for") => return self.fail("expected `%{ endfor }`"),
                Context::Directive(_) => return self.fail("expected `%{ endif }`"),
                _ => self.leave("\""),
            },
            Close => self.leave(text.trim_start_matches('~')),
            _ => {
                *ends_operand |= self.previous == Dot && text == "*";
                text
            }
        })
    }

    fn end_item(&mut self, kind: TokenKind) -> Result<&'a str, SyntaxError> {
        if let Context::Object(item) = self.context {
            if item.started && !item.in_value {
                return self.fail("expected `=` after the key");
            }
            if item.started && !self.after_operand || !item.started && kind == TokenKind::Comma {
                return self.fail("expected an expression");
            }
        }
        self.context = Context::Object(Item::default());
        Ok(if kind == TokenKind::Close { self.leave("]") } else { "," })
    }

    fn directive(&mut self) -> Result<(), SyntaxError> {
        match (self.next_word(), self.context) {
            ("if", _) => _ = self.enter(Context::Directive("if"), ""),
            ("for", _) => _ = self.enter(Context::Directive("for"), ""),
            ("else", Context::Directive("if")) => self.context = Context::Directive("else"),
            ("endif", Context::Directive("if" | "else"))
            | ("endfor", Context::Directive("for")) => {
                self.leave("");
            }
            (word @ ("else" | "endif" | "endfor"), _) => {
                return self.fail(format!("this `{word}` matches no open directive"));
            }
            _ => return self.fail("expected `if`, `else`, `endif`, `for` or `endfor` after `%{`"),
        }
        Ok(())
    }

    /// Starts a name that stands for this token and `more` after it, and gives the rest of it.
    fn one_name(&mut self, more: usize) -> &'a str {
        self.write("a");
        self.index += more;
        "a"
    }

    fn later(&self) -> &'a [Token] {
        &self.skeleton.tokens[self.index + 1..]
    }

    fn next_word(&self) -> &'a str {
        let is_idle =
            |token: &&Token| matches!(token.kind, TokenKind::Newline | TokenKind::Comment);
        let next = self.later().iter().find(|token| !is_idle(token));
        next.map_or("", |token| &self.skeleton.source[token.span.range()])
    }

    fn enter(&mut self, context: Context, written: &'a str) -> &'a str {
        let bracket = self.skeleton.tokens[self.index].span.start;
        self.outer.push((std::mem::replace(&mut self.context, context), bracket));
        written
    }

    fn leave(&mut self, written: &'a str) -> &'a str {
        self.context = self.outer.pop().map_or(self.context, |(outer, _)| outer);
        written
    }

    fn write(&mut self, text: &str) {
        self.skeleton.text.push_str(text);
        self.skeleton.origins.extend(std::iter::repeat_n(self.index as u32, text.len()));
    }

    fn fail<T>(&self, cause: impl Into<String>) -> Result<T, SyntaxError> {
        Err(SyntaxError::new(self.skeleton.tokens[self.index].span.start, cause))
    }
}

fn is_literal(word: &str) -> bool {
    matches!(word, "null" | "true" | "false")
}

/// How many of the first tokens are steps like `.name`.
fn attribute_steps(tokens: &[Token]) -> usize {
    let is_step =
        |step: &&[Token]| (step[0].kind, step[1].kind) == (TokenKind::Dot, TokenKind::Identifier);
    2 * tokens.chunks_exact(2).take_while(is_step).count()
}

fn starts_name(first: char) -> bool {
    first.is_alphabetic() || first == '_'
}
