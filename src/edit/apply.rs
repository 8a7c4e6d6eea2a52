//! Applies a file's edits, reading and laying out only the top-level blocks that they touch.

use std::ops::Range;
use std::sync::Arc;

use super::FileChange;
use super::change_set::{FileEdits, Form, Site, Target};
use super::layout::lay_out;
use super::position::{line_start, text_start};
use super::splice::{Edit, splice};
use crate::syntax::{Block, SourceFile, Span, Token, TokenKind, tokens};

impl FileEdits {
    pub(super) fn apply(&self) -> FileChange {
        let text = self.target.text();
        let (file, model) = match &self.target {
            Target::Existing(file) => (Some(file), Some(file)),
            Target::New { like, .. } => (None, like.as_ref()),
        };
        let regions = self.regions(file.map_or(&[], |file| &file.body.blocks));
        let start = regions.first().map_or(0, |region| region.range.start);
        let (mut after, mut end) = (String::new(), start);
        for region in regions {
            after.push_str(&text[end..region.range.start]);
            end = region.range.end;
            after.push_str(&self.rewrite(region, model.map(Arc::as_ref)));
        }
        let before = file.map(|file| Arc::clone(&file.text));
        FileChange::of_part(self.target.path().to_owned(), before, start..end, &after)
    }

    /// Groups the edits by the stretches between the blocks that none of them touches.
    fn regions(&self, blocks: &[Block]) -> Vec<Region> {
        let text = self.target.text();
        let mut regions: Vec<Region> = Vec::new();
        for (&site, additions) in &self.sites {
            let earlier =
                &blocks[..blocks.partition_point(|block| block.span.end < site.span.start)];
            let later = &blocks[blocks.partition_point(|block| block.span.start < site.span.end)..];
            let start = earlier.last().map_or(text_start(text), |block| block.span.end);
            let start = start.min(site.span.start) as usize;
            let end = later.first().map_or(text.len(), |block| block.span.start as usize);
            let pieces = additions.in_order().into_iter().map(|(code, _)| code.to_string());
            let edit = Edit { site, pieces: pieces.collect() };
            match regions.last_mut() {
                Some(region) if start <= region.range.end => {
                    region.range.end = end;
                    region.edits.push(edit);
                }
                _ => regions.push(Region { range: start..end, edits: vec![edit] }),
            }
        }
        regions
    }

    /// The new text of a region, in the style of `model`.
    fn rewrite(&self, region: Region, model: Option<&SourceFile>) -> String {
        let Region { range, edits } = region;
        let text = self.target.text();
        let old_tokens = tokens(&text[range.clone()]).unwrap_or_default();
        let edits = self.keep_comments(edits, &old_tokens, range.start as u32);
        let spliced = splice(text, range.clone(), &edits, model.map_or("", |file| &file.text));
        let unit = model.and_then(|file| indent_unit(file, range.start as u32)).unwrap_or("  ");
        lay_out(&text[range], &old_tokens, spliced, unit)
    }

    /// Adds edits that put the comments which replacements would drop on the lines above them.
    /// `tokens` are those of the text from `base` on.
    fn keep_comments(&self, mut edits: Vec<Edit>, tokens: &[Token], base: u32) -> Vec<Edit> {
        let mut kept = Vec::new();
        let (mut line, mut previous_end) = (base, base);
        for Edit { site, pieces } in edits.iter().filter(|edit| edit.site.form >= Form::Replacement)
        {
            let from =
                |offset: u32| tokens.partition_point(|token| base + token.span.start < offset);
            let since = &tokens[from(previous_end)..from(site.span.start)];
            // A line that starts inside an earlier replacement is no longer there.
            let newline = since.iter().rfind(|token| token.kind == TokenKind::Newline);
            line = newline.map_or(line, |token| base + token.span.end);
            previous_end = site.span.end;
            if site.form == Form::Removal {
                line = line_start(self.target.text(), previous_end).unwrap_or(line);
                continue;
            }
            let inside = tokens[from(site.span.start)..from(site.span.end)].iter();
            let comments = inside.filter(|token| token.kind == TokenKind::Comment);
            let rest = &self.target.text()[base as usize..];
            let pieces = self.dropped(comments.map(|token| &rest[token.span.range()]), &pieces[0]);
            if !pieces.is_empty() {
                kept.push(Edit { site: Site::at(line, Form::Lines), pieces });
            }
        }
        edits.extend(kept);
        edits.sort_by_key(|edit| edit.site.span);
        edits
    }

    /// Those of `comments` that neither `code` repeats nor a new local or argument has taken over.
    fn dropped<'a>(&self, comments: impl Iterator<Item = &'a str>, code: &str) -> Vec<String> {
        let mut comments: Vec<&str> = comments.collect();
        let additions = self.sites.values().flat_map(|additions| additions.in_order());
        let named = additions.filter(|(_, name)| name.is_some()).map(|(code, _)| &**code);
        for code in std::iter::once(code).chain(named) {
            if comments.is_empty() {
                break;
            }
            for repeated in crate::syntax::comments(code) {
                let repeated = code[repeated.range()].trim_end();
                if let Some(index) = comments.iter().position(|it| it.trim_end() == repeated) {
                    comments.remove(index);
                }
            }
        }
        comments.into_iter().map(str::to_owned).collect()
    }
}

struct Region {
    range: Range<usize>,
    edits: Vec<Edit>,
}

/// One level of indentation, as in the first block from `offset` on that has any, or else before.
fn indent_unit(file: &SourceFile, offset: u32) -> Option<&str> {
    let blocks = &file.body.blocks;
    let (earlier, later) =
        blocks.split_at(blocks.partition_point(|block| block.span.start < offset));
    later.iter().chain(earlier.iter().rev()).find_map(|block| {
        let attribute = block.body.attributes.first().map(|attribute| attribute.span);
        let start = attribute.or(block.body.blocks.first().map(|block| block.span))?.start;
        let indent = |start| Some(file.slice(Span::new(line_start(&file.text, start)?, start)));
        indent(start)?.strip_prefix(indent(block.span.start)?).filter(|unit| !unit.is_empty())
    })
}
