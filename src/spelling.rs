//! Suggestions for misspelt names.

/// The candidate that `word` is most likely a slip for.
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let distances = candidates.into_iter().map(|it| (strsim::damerau_levenshtein(word, it), it));
    let (distance, best) = distances.min()?;
    (distance <= (best.len() / 3).max(1)).then_some(best)
}
