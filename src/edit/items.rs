//! Edits within a block: its expressions, arguments and nested blocks.

use std::sync::Arc;

use super::ChangeSet;
use super::change_set::{Form, Name, Site};
use super::position::{BLANKS, after_item, before_closer, enclosing_block, line_start, next_line};
use crate::syntax::{Attribute, Block, Expr, ExprKind, SourceFile, Span, TokenKind, tokens};

impl ChangeSet {
    /// Comments within `span` that `code` does not repeat are kept, on the lines above.
    /// A block on one line is opened up for code of several.
    pub fn replace(&mut self, file: &Arc<SourceFile>, span: Span, code: impl Into<String>) {
        let form = if span.start == span.end { Form::Inline } else { Form::Replacement };
        let (site, code) = (Site { span, form }, code.into());
        let is_one_line = |block: &&Block| !file.slice(block.span).contains('\n');
        if code.contains('\n')
            && let Some(block) = enclosing_block(&file.body, span).filter(is_one_line)
        {
            self.open_up(file, block);
        }
        self.add(&file.into(), site, &code, None);
    }

    /// Insertions at one offset keep the order in which they were made.
    #[cfg(test)]
    pub fn insert(&mut self, file: &Arc<SourceFile>, offset: u32, code: impl Into<String>) {
        self.replace(file, Span::at(offset), code);
    }

    /// Adds `name = code` on the line after the argument `after`, or else as the block's last
    /// paragraph. A block on one line is opened up.
    pub fn add_argument(
        &mut self,
        file: &Arc<SourceFile>,
        block: &Block,
        name: &str,
        code: &str,
        after: Option<&Attribute>,
    ) {
        let site = match after {
            Some(attribute) => Site::at(after_item(&file.text, attribute.span.end), Form::Lines),
            None => Site::at(before_closer(&file.text, block.span), Form::Arguments),
        };
        let declared = Name::Argument(file.path.clone(), block.open_brace, name.into());
        self.add_in_block(file, block, site, &format!("{name} = {code}"), Some(declared));
    }

    /// Adds `code`, a whole block, after the last item of `block`.
    pub fn add_nested_block(&mut self, file: &Arc<SourceFile>, block: &Block, code: &str) {
        let site = Site::at(before_closer(&file.text, block.span), Form::BlocksAfter);
        self.add_in_block(file, block, site, code, None);
    }

    /// The same, but before the meta-arguments that usually end a block.
    pub fn add_own_block(&mut self, file: &Arc<SourceFile>, block: &Block, code: &str) {
        let is_own = |name: &str| {
            !matches!(name, "depends_on" | "lifecycle" | "provisioner" | "connection" | "timeouts")
        };
        let arguments = block.body.attributes.iter().filter(|it| is_own(&it.name));
        let blocks = block.body.blocks.iter().filter(|it| is_own(&it.kind)).map(|it| it.span.end);
        let last = arguments.map(|it| it.span.end).chain(blocks).max();
        match last.and_then(|end| next_line(&file.text, end)) {
            Some(line) => {
                self.add_in_block(file, block, Site::at(line, Form::BlocksAfter), code, None)
            }
            None => self.add_nested_block(file, block, code),
        }
    }

    /// Adds `code`, a whole block, to the `lifecycle` of `block`. All that are added share one.
    pub fn add_to_lifecycle(&mut self, file: &Arc<SourceFile>, block: &Block, code: &str) {
        if let Some(lifecycle) = block.body.blocks_of("lifecycle").next() {
            return self.add_nested_block(file, lifecycle, code);
        }
        let site = Site::at(before_closer(&file.text, block.span), Form::Lifecycle);
        self.add_in_block(file, block, site, code, None);
    }

    /// Adds `code` as the last item of a tuple or object, in the style of the others.
    pub fn append_item(&mut self, file: &Arc<SourceFile>, collection: &Expr, code: &str) {
        let Expr { span, kind } = collection.unwrapped();
        let (last, is_object) = match kind {
            ExprKind::Tuple(items) => (items.last(), false),
            ExprKind::Object(items) => (items.last().map(|item| &item.value), true),
            _ => return self.conflicted = true,
        };
        let mut add = |offset, form, code: &str| {
            self.add(&file.into(), Site::at(offset, form), code, None);
        };
        let (code, closer) = (code.trim(), span.end - 1);
        let last_end = last.map_or(span.start + 1, |last| last.span.end);
        let tail = tokens(file.slice(Span::new(last_end, closer))).unwrap_or_default();
        let has_comma = tail.iter().any(|token| token.kind == TokenKind::Comma);
        let ends_line = must_end_line(code);
        let code = &if ends_line && !is_object { format!("{code}\n") } else { code.to_owned() };
        let with_comma = &format!("{code},");
        let own_line = line_start(&file.text, closer);
        match (own_line, last) {
            (None, _) if is_object && (ends_line || code.contains('\n')) => {
                add(span.start + 1, Form::Lines, "");
                add(closer, Form::Lines, code);
            }
            (None, None) => add(closer, Form::InlineItems { padded: is_object }, code),
            (None, Some(_)) => {
                // What ends the last item's line, and its comments, stay with it.
                let comma = tail.iter().position(|token| token.kind == TokenKind::Comma);
                let before_comma = &tail[..comma.unwrap_or(tail.len())];
                let after_last = before_comma.last().map_or(0, |token| token.span.end);
                let end = last_end + comma.map_or(after_last, |comma| tail[comma].span.start);
                if is_object && before_comma.iter().any(|token| token.kind == TokenKind::Newline) {
                    add(closer, Form::Lines, code);
                } else {
                    add(end, Form::InlineTail, &format!(", {code}"));
                }
            }
            (Some(line), _) if is_object => {
                add(line, Form::Lines, if has_comma && !ends_line { with_comma } else { code });
            }
            (Some(line), Some(last)) if !has_comma => {
                if must_end_line(file.slice(last.span)) {
                    add(line, Form::Lines, ",");
                } else {
                    add(last_end, Form::InlineTail, ",");
                }
                add(line, Form::SeparatedLines, code);
            }
            (Some(line), _) => add(line, Form::Lines, with_comma),
        }
    }

    /// Removes an attribute or a block with its lines, and a blank line that this leaves doubled.
    /// Comments in `span` go too: the caller has carried them elsewhere.
    pub fn remove_item(&mut self, file: &Arc<SourceFile>, span: Span) {
        let text = &*file.text;
        let rest = text.get(span.end as usize..).unwrap_or_default().trim_start_matches(BLANKS);
        let end = (text.len() - rest.len()) as u32;
        let span = match line_start(text, span.start) {
            Some(start) if rest.is_empty() || rest.starts_with(['\r', '\n']) => {
                Span::new(start, after_item(text, end))
            }
            _ if rest.starts_with('}') => {
                let before = file.slice(Span::new(0, span.start)).trim_end_matches(BLANKS);
                Span::new(before.len() as u32, end)
            }
            _ => Span::new(span.start, end),
        };
        self.add(&file.into(), Site { span, form: Form::Removal }, "", None);
    }

    /// Gives the braces of `block` lines of their own.
    fn open_up(&mut self, file: &Arc<SourceFile>, block: &Block) {
        let inside = block.open_brace + 1;
        if next_line(&file.text, inside).is_none() {
            for offset in [inside, block.span.end - 1] {
                self.add(&file.into(), Site::at(offset, Form::Lines), "", None);
            }
        }
    }

    pub(super) fn add_in_block(
        &mut self,
        file: &Arc<SourceFile>,
        block: &Block,
        site: Site,
        code: &str,
        name: Option<Name>,
    ) {
        self.open_up(file, block);
        self.add(&file.into(), site, code.trim(), name);
    }
}

/// Whether `code` ends with a heredoc or a line comment, so that nothing may follow on its line.
pub(super) fn must_end_line(code: &str) -> bool {
    let last = tokens(code).ok().and_then(|mut tokens| tokens.pop());
    last.is_some_and(|token| match token.kind {
        TokenKind::CloseTemplate => !code[token.span.range()].starts_with('"'),
        TokenKind::Comment => !code[token.span.range()].starts_with("/*"),
        _ => false,
    })
}
