//! Splits the fixes into sets that can each be merged alone, in any order.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use anyhow::Result;

use super::config::Grouping;
use crate::edit::FileChange;
use crate::engine::{Finding, Fix, Outcome};

/// Findings with accepted fixes, in the order of the outcome.
#[derive(Default)]
pub struct FixSet<'a>(Vec<(&'a Finding, &'a Fix)>);

/// `changes_by` gives what one codemod changes when it runs alone.
pub fn split<'a>(
    outcome: &'a Outcome,
    grouping: Grouping,
    mut changes_by: impl FnMut(&'static str) -> Result<Vec<FileChange>>,
) -> Result<Vec<FixSet<'a>>> {
    let fixed = outcome.findings.iter().filter_map(|finding| {
        finding.fix.as_ref().filter(|fix| fix.accepted).map(|fix| (finding, fix))
    });
    let all = FixSet(fixed.collect());
    match grouping {
        _ if all.0.is_empty() => return Ok(Vec::new()),
        Grouping::All => return Ok(vec![all]),
        Grouping::Root => return Ok(all.components()),
        Grouping::Codemod => {}
    }
    let mut alone = HashMap::new();
    let mut by_codemods: BTreeMap<_, FixSet<'_>> = BTreeMap::new();
    for component in all.components() {
        // Fixes were verified one on top of another. They part only if each codemod, run alone,
        // writes the same files.
        let mut parts = component.by_codemod();
        let mut can_part = parts.len() > 1
            && parts.values().map(|part| part.files().len()).sum::<usize>()
                == component.files().len();
        for (&codemod, part) in &parts {
            if can_part && !alone.contains_key(codemod) {
                alone.insert(codemod, changes_by(codemod)?);
            }
            let text = |change: &FileChange| (change.path.clone(), change.after());
            let texts = |changes| part.changes(changes).iter().map(text).collect::<Vec<_>>();
            can_part = can_part && texts(&alone[codemod]) == texts(&outcome.changes);
        }
        if !can_part {
            parts = BTreeMap::from([("", component)]);
        }
        for part in parts.into_values() {
            by_codemods.entry(part.codemods()).or_default().0.extend(part.0);
        }
    }
    Ok(by_codemods.into_values().collect())
}

impl<'a> FixSet<'a> {
    pub fn findings(&self) -> impl Iterator<Item = &'a Finding> {
        self.0.iter().map(|(finding, _)| *finding)
    }

    /// Each once, although several findings may share it.
    pub fn fixes(&self) -> impl Iterator<Item = &'a Fix> {
        let mut seen = BTreeSet::new();
        self.0.iter().map(|(_, fix)| *fix).filter(move |fix| seen.insert(fix.id))
    }

    pub fn codemods(&self) -> BTreeSet<&'static str> {
        self.fixes().map(|fix| fix.codemod).collect()
    }

    pub fn roots(&self) -> BTreeSet<&'a Path> {
        self.0.iter().flat_map(|(finding, fix)| roots(finding, fix)).collect()
    }

    /// The part of `changes` that is this set's.
    pub fn changes(&self, changes: &[FileChange]) -> Vec<FileChange> {
        let files = self.files();
        changes.iter().filter(|change| files.contains(change.path.as_path())).cloned().collect()
    }

    fn files(&self) -> BTreeSet<&'a Path> {
        self.fixes().flat_map(files).collect()
    }

    /// Fixes belong together if they edit one file or one root reaches both.
    fn components(self) -> Vec<Self> {
        fn leader(leaders: &mut [usize], mut index: usize) -> usize {
            while leaders[index] != index {
                leaders[index] = leaders[leaders[index]];
                index = leaders[index];
            }
            index
        }
        let mut leaders: Vec<_> = (0..self.0.len()).collect();
        let mut first_at = HashMap::new();
        for (index, (finding, fix)) in self.0.iter().enumerate() {
            for place in roots(finding, fix).chain(files(fix)) {
                let other = leader(&mut leaders, *first_at.entry(place).or_insert(index));
                let own = leader(&mut leaders, index);
                leaders[own.max(other)] = own.min(other);
            }
        }
        let mut components: BTreeMap<_, Self> = BTreeMap::new();
        for (index, item) in self.0.into_iter().enumerate() {
            components.entry(leader(&mut leaders, index)).or_default().0.push(item);
        }
        components.into_values().collect()
    }

    fn by_codemod(&self) -> BTreeMap<&'static str, Self> {
        let mut parts: BTreeMap<_, Self> = BTreeMap::new();
        for &(finding, fix) in &self.0 {
            parts.entry(fix.codemod).or_default().0.push((finding, fix));
        }
        parts
    }
}

fn roots<'a>(finding: &'a Finding, fix: &'a Fix) -> impl Iterator<Item = &'a Path> {
    finding.roots.iter().chain(&fix.roots).map(|root| root.as_path())
}

fn files(fix: &Fix) -> impl Iterator<Item = &Path> {
    fix.changes.iter().map(|change| change.path.as_path())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bot::samples::{finding, outcome};

    fn addresses(fix_sets: &[FixSet<'_>]) -> Vec<String> {
        let names =
            |fix_set: &FixSet<'_>| fix_set.findings().map(|it| it.address.clone()).collect();
        fix_sets.iter().map(names).collect()
    }

    #[test]
    fn roots_that_share_an_edit_are_one_group() {
        let outcome = outcome([
            finding("a", "static-keys", &["one"], &["one/main.tf"]),
            finding("b", "static-keys", &["two"], &["two/main.tf"]),
            finding("c", "static-keys", &["three"], &["three/main.tf"]),
            finding("d", "explicit-count", &["one", "three"], &["shared/main.tf"]),
        ]);
        let split = |grouping| addresses(&split(&outcome, grouping, |_| Ok(Vec::new())).unwrap());
        assert_eq!(split(Grouping::Root), ["acd", "b"]);
        assert_eq!(split(Grouping::All), ["abcd"]);
    }

    #[test]
    fn codemods_part_only_where_each_stands_alone() {
        let outcome = outcome([
            finding("a", "static-keys", &["one"], &["one/a.tf"]),
            finding("b", "explicit-count", &["one"], &["one/b.tf"]),
            finding("c", "static-keys", &["two"], &["two/main.tf"]),
            finding("d", "explicit-count", &["two"], &["two/main.tf"]),
            finding("e", "static-keys", &["three"], &["three/main.tf"]),
        ]);
        let same = split(&outcome, Grouping::Codemod, |_| Ok(outcome.changes.clone())).unwrap();
        assert_eq!(addresses(&same), ["b", "cd", "ae"]);
        let uncovered = split(&outcome, Grouping::Codemod, |_| Ok(Vec::new())).unwrap();
        assert_eq!(addresses(&uncovered), ["abcd", "e"]);
    }
}
