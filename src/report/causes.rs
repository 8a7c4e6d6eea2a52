//! Findings that are told as one: they have one cause, and one fix or none.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::names::place;
use crate::engine::Finding;

const BLOCKS_NAMED: usize = 12;

/// In the order of their first findings. None is empty.
pub fn by_cause<'a>(findings: impl Iterator<Item = &'a Finding>) -> Vec<Vec<&'a Finding>> {
    let (mut groups, mut places) = (Vec::<Vec<&Finding>>::new(), FxHashMap::default());
    for finding in findings {
        let cause = finding.trace.last().map_or(&finding.location, |step| &step.location);
        let fix = finding.fix.as_ref().map(|fix| fix.id);
        let key = (&cause.file.path, cause.span, finding.level, &finding.roots, fix);
        let at = *places.entry(key).or_insert(groups.len());
        groups.resize_with(groups.len().max(at + 1), Vec::new);
        groups[at].push(finding);
    }
    groups
}

/// A line for each of `others`, or for the first few.
pub fn other_blocks(others: &[&Finding], base: &Path) -> Vec<String> {
    let named = others
        .iter()
        .take(BLOCKS_NAMED)
        .map(|finding| format!("`{}` at {}", finding.address, place(&finding.location, base)));
    let more = others.len().saturating_sub(BLOCKS_NAMED);
    named.chain((more > 0).then(|| format!("and {more} more"))).collect()
}
