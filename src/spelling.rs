//! Suggestions for misspelt names.

use crate::codemod::CODEMODS;

/// The candidate that `word` is most likely a slip for.
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let distances = candidates.into_iter().map(|it| (strsim::damerau_levenshtein(word, it), it));
    let (distance, best) = distances.min()?;
    (distance <= (best.len() / 3).max(1)).then_some(best)
}

pub fn closest_codemod(word: &str) -> Option<&'static str> {
    closest(word, CODEMODS.iter().map(|codemod| codemod.name))
}

pub fn unknown_codemod(word: &str) -> String {
    match closest_codemod(word) {
        Some(name) => format!("unknown codemod `{word}`; did you mean `{name}`?"),
        None => format!("unknown codemod `{word}`; `tffix list` shows them all"),
    }
}
