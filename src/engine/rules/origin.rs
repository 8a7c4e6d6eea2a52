//! Where a place in an edited file was in the file as it was read, which is what a report shows.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffOp, capture_diff_slices};

use crate::syntax::{Location, SourceFile, Span, tokens};

/// For each version of a file, by its text: each of its tokens, and the old one that it stands for.
#[derive(Default)]
pub struct Origins(FxHashMap<Arc<str>, Vec<(Span, Span)>>);

impl Origins {
    pub fn locate(&mut self, location: &Location, original: &Arc<SourceFile>) -> Location {
        if Arc::ptr_eq(&location.file, original) {
            return location.clone();
        }
        let text = &location.file.text;
        let pairs = self.0.entry(Arc::clone(text)).or_insert_with(|| paired(&original.text, text));
        let old =
            |place: usize| pairs.get(place).or(pairs.last()).map_or(Span::default(), |it| it.1);
        let first = old(pairs.partition_point(|(new, _)| new.end <= location.span.start));
        let last = old(pairs.partition_point(|(new, _)| new.end < location.span.end));
        Location::new(original, Span::new(first.start, last.end.max(first.end)))
    }
}

/// A new token stands for the one that it replaced, or else for the next that stayed.
fn paired(old: &str, new: &str) -> Vec<(Span, Span)> {
    let spans =
        [old, new].map(|text| Vec::from_iter(tokens(text).into_iter().flatten().map(|it| it.span)));
    let words =
        |text, spans: &[Span]| Vec::from_iter(spans.iter().map(|it| <str>::get(text, it.range())));
    let mut pairs = Vec::with_capacity(spans[1].len());
    for op in
        capture_diff_slices(Algorithm::Patience, &words(old, &spans[0]), &words(new, &spans[1]))
    {
        let olds = op.old_range();
        for (offset, new) in op.new_range().enumerate() {
            let offset =
                if matches!(op, DiffOp::Insert { .. }) { 0 } else { offset.min(olds.len() - 1) };
            let old = spans[0].get(olds.start + offset).or(spans[0].last());
            pairs.push((spans[1][new], old.copied().unwrap_or_default()));
        }
    }
    pairs
}
