//! Applies a file's edits, reading and laying out only the top-level blocks that they touch.

use std::ops::Range;
use std::sync::Arc;

use super::FileChange;
use super::change_set::{Additions, FileEdits, Target};
use super::comments::{Comments, keep_comments};
use super::layout::lay_out;
use super::position::{line_start, text_start};
use super::splice::{Edit, splice};
use crate::syntax::{Block, SourceFile, Span, tokens};

impl FileEdits {
    pub(super) fn apply(&self) -> FileChange {
        let text = self.target.text();
        let (file, model) = match &self.target {
            Target::Existing(file) => (Some(file), Some(file)),
            Target::New { like, .. } => (None, like.as_ref()),
        };
        let regions = self.regions(file.map_or(&[], |file| &file.body.blocks));
        let additions = self.sites.values().flat_map(Additions::in_order);
        let mut moved = Comments::of(additions.filter_map(|(code, name)| name.and(Some(&**code))));
        let start = regions.first().map_or(0, |region| region.range.start);
        let (mut after, mut end) = (String::new(), start);
        for region in regions {
            after.push_str(&text[end..region.range.start]);
            end = region.range.end;
            after.push_str(&self.rewrite(region, model.map(Arc::as_ref), &mut moved));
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
    fn rewrite(&self, region: Region, model: Option<&SourceFile>, moved: &mut Comments) -> String {
        let Region { range, edits } = region;
        let text = self.target.text();
        let old_tokens = tokens(&text[range.clone()]).unwrap_or_default();
        let edits = keep_comments(text, range.start as u32, &old_tokens, edits, moved);
        let spliced = splice(text, range.clone(), &edits, model.map_or("", |file| &file.text));
        let unit = model.and_then(|file| indent_unit(file, range.start as u32)).unwrap_or("  ");
        lay_out(&text[range], &old_tokens, spliced, unit)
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
