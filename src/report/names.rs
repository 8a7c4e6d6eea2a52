//! How paths, places, levels and commands are spelt, in every format.

use std::path::Path;

use super::{FixStatus, relative};
use crate::engine::{BlockedFix, Finding, Fix, Grounds, Level};
use crate::eval::TraceStep;
use crate::syntax::Location;

pub fn describe_step(step: &TraceStep, base: &Path) -> String {
    format!("{}: {}", place(&step.location, base), step.message)
}

pub fn place(location: &Location, base: &Path) -> String {
    let (line, column) = location.position();
    format!("{}:{line}:{column}", relative(&location.file.path, base))
}

/// The index, among its file's top-level blocks, of the one that holds `location`.
pub fn enclosing_block(location: &Location) -> Option<usize> {
    let blocks = &location.file.body.blocks;
    let index = blocks.partition_point(|block| block.span.end <= location.span.start);
    blocks.get(index).filter(|block| block.span.contains(location.span)).map(|_| index)
}

/// The finding's address within its own module, which does not depend on who calls that.
pub fn block_address(finding: &Finding) -> String {
    let mut address = finding.address.as_str();
    while let Some((_, rest)) = address.strip_prefix("module.").and_then(|it| it.split_once('.')) {
        address = rest;
    }
    address.to_owned()
}

pub fn level_name(level: Level) -> &'static str {
    match level {
        Level::Error => "error",
        Level::Warning => "warning",
        Level::Latent => "latent",
        Level::Note => "note",
    }
}

pub fn safety(fix: &Fix) -> &'static str {
    if fix.is_safe() { "safe" } else { "unsafe" }
}

/// Why the fix of a rule is safe, as a sentence.
pub fn grounds(fix: &Fix) -> Option<String> {
    match &fix.grounds {
        _ if !fix.is_safe() => None,
        Grounds::Verification => None,
        Grounds::Proof => {
            Some("tffix proved that the values are equal for every input.".to_owned())
        }
        Grounds::Author(place) => Some(format!("The rule's author vouches for it, at {place}.")),
    }
}

pub(super) fn fix_label(fix: &Fix, status: FixStatus) -> String {
    let safety = safety(fix);
    match status {
        FixStatus::Applied => format!("{safety} fix, applied"),
        FixStatus::Available => format!("{safety} fix"),
        FixStatus::HeldBack => format!("{safety} fix, held back"),
        FixStatus::Skipped => format!("{safety} fix, skipped"),
        FixStatus::WriteFailed => format!("{safety} fix, not written"),
    }
}

/// "1 fix", "2 fixes".
pub fn counted(count: usize, noun: &str) -> String {
    let ending = match count {
        1 => "",
        _ if noun.ends_with('x') => "es",
        _ => "s",
    };
    format!("{count} {noun}{ending}")
}

pub fn capitalise(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

pub(super) fn blocked_label(blocked: &BlockedFix) -> String {
    let place =
        if blocked.upstream.is_some() { "in the download" } else { "outside the given paths" };
    format!("{} fix, {place}", safety(&blocked.fix))
}

/// Where an annotation goes: a download is in no pull request.
pub(super) fn annotated(finding: &Finding) -> &Location {
    finding.own_location.as_ref().unwrap_or(&finding.location)
}
