//! Words for the names in new code.

use crate::workspace::Declaration;

const NAMELESS: [&str; 4] = ["this", "main", "default", "self"];

/// What a block is called: its name, or its type where the name says nothing.
pub fn label(block: &Declaration) -> String {
    match block.block().labels.first() {
        Some(ty) if NAMELESS.contains(&block.name()) => {
            ty.split_once('_').map_or(ty.as_str(), |(_, kind)| kind).to_owned()
        }
        _ => block.name().to_owned(),
    }
}

pub fn singular(word: &str) -> String {
    let shortened =
        |ending: &str, with: &str| word.strip_suffix(ending).map(|stem| format!("{stem}{with}"));
    let plain = || shortened("s", "").filter(|stem| !stem.is_empty() && !stem.ends_with('s'));
    shortened("ies", "y")
        .or_else(|| shortened("sses", "ss"))
        .or_else(plain)
        .unwrap_or_else(|| word.to_owned())
}

pub fn plural(noun: &str) -> String {
    match noun.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'o'])) {
        Some(stem) => format!("{stem}ies"),
        None if noun.ends_with('s') => format!("{noun}es"),
        None => format!("{noun}s"),
    }
}
