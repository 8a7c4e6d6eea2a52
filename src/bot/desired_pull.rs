//! The pull request that a set of fixes calls for: its branch, its commit and what it says.

use similar::{ChangeTag, TextDiff};

use super::analysis::Analysis;
use super::checkbox::Checkbox;
use super::config::Grouping;
use super::digest::digest;
use super::fix_set::FixSet;
use super::forge::Description;
use super::marker::{Marker, Stored};
use super::pull_text::pull_body;
use super::title::{commit_message, title};
use crate::edit::FileChange;
use crate::engine::Level;

/// In bytes, for each of a marker's lists.
const LIST_LIMIT: usize = 4000;
/// Of a pull request's roots, those whose branches are searched for an earlier one.
const MOST_FIRST_ROOTS: usize = 5;

pub struct DesiredPull {
    /// Its own branch. An open pull request keeps the one it has when its roots change.
    pub branch: String,
    /// Where it may have been offered before other roots joined, or with another `group-by`.
    pub other_branches: Vec<String>,
    /// Every root and every file, however many the marker lists.
    pub roots: Vec<String>,
    pub files: Vec<String>,
    pub marker: Marker,
    pub message: String,
    pub changes: Vec<FileChange>,
    body: String,
}

impl DesiredPull {
    /// `side_base` is the base branch, unless that is the default one.
    pub fn new(fix_set: &FixSet<'_>, analysis: &Analysis, side_base: Option<&str>) -> Self {
        let config = &analysis.config;
        let changes = fix_set.changes(&analysis.outcome.changes);
        let roots: Vec<_> = fix_set.roots().into_iter().map(|root| analysis.name(root)).collect();
        let codemods: Vec<_> = fix_set.codemods().into_iter().map(str::to_owned).collect();
        let files: Vec<_> = changes.iter().map(|change| analysis.name(&change.path)).collect();
        let side = side_base.map(|base| format!("{}.", slug(base))).unwrap_or_default();
        let prefixed = |name: String| format!("{}{side}{name}", config.branch_prefix.0);
        let branch_by = |grouping| match grouping {
            Grouping::Root => prefixed(slug(roots.first().map_or(".", |root| root))),
            Grouping::Codemod => prefixed(codemods.join("_")),
            Grouping::All => prefixed("all".into()),
        };
        let branch = branch_by(config.group_by);
        let of_roots = roots.iter().take(MOST_FIRST_ROOTS).map(|root| prefixed(slug(root)));
        let other_branches =
            of_roots.chain([Grouping::Codemod, Grouping::All].map(branch_by)).collect();
        let (listed_roots, listed_files) = (head_of(&roots), head_of(&files));
        let marker = Marker {
            fingerprint: fingerprint(&files, &changes),
            codemods,
            partial: listed_roots.len() < roots.len() || listed_files.len() < files.len(),
            roots: listed_roots,
            files: listed_files,
            is_unsafe: fix_set.fixes().any(|fix| !fix.is_safe() || !fix.secret_moves.is_empty()),
            preventive: fix_set.findings().any(|finding| finding.level == Level::Latent),
            inputs: analysis.inputs_digest(),
            ..Marker::default()
        };
        let message = commit_message(fix_set, (&roots, &files), analysis);
        let room = super::forge::BODY_LIMIT - marker.line().len();
        let body = pull_body(fix_set, &changes, analysis, room);
        Self { branch, other_branches, roots, files, marker, message, changes, body }
    }

    pub fn title(&self) -> &str {
        title(&self.message)
    }

    pub fn reopen_box(&self) -> Checkbox<'_> {
        Checkbox::Reopen(&self.branch, &self.marker)
    }

    pub fn approve_box(&self) -> Checkbox<'_> {
        Checkbox::Approve(&self.branch, &self.marker)
    }

    pub fn boxes(&self) -> [Checkbox<'_>; 2] {
        [self.reopen_box(), self.approve_box()]
    }

    pub fn description(&self, unassigned: bool) -> Description {
        let body = Marker { unassigned, ..self.marker.clone() }.stamp(&self.body);
        Description { title: self.title().to_owned(), body, is_draft: self.marker.is_unsafe }
    }
}

/// A part of a branch name that is valid, and differs for each folder even where case is ignored.
fn slug(folder: &str) -> String {
    let lower = folder.to_ascii_lowercase();
    let words = lower.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let mut slug = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    slug.truncate(60);
    if slug == folder {
        return slug;
    }
    format!("{}-{}", if slug.is_empty() { "root" } else { &slug }, &digest([folder])[..8])
}

/// Stored: a declined fix must keep its fingerprint in later releases, and when unrelated edits
/// move it. The lines are sorted because such an edit can change how a diff aligns them.
fn fingerprint(files: &[String], changes: &[FileChange]) -> String {
    let mut parts = Vec::new();
    for (file, change) in files.iter().zip(changes) {
        let after = change.after();
        let diff = TextDiff::from_lines(change.before.as_deref().unwrap_or_default(), &after);
        let changed = diff.iter_all_changes().filter(|line| line.tag() != ChangeTag::Equal);
        let mut lines: Vec<_> =
            changed.map(|line| format!("{}{}", line.tag(), line.value().trim_end())).collect();
        lines.sort();
        parts.push(file.clone());
        parts.extend(lines);
    }
    digest(parts)
}

fn head_of(names: &[String]) -> Vec<String> {
    let mut size = 0;
    let fits = |name: &&String| {
        size += name.len() + 3;
        size <= LIST_LIMIT
    };
    names.iter().take_while(fits).cloned().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn branch_names_are_valid_distinct_and_never_change() {
        assert_eq!(slug("prod-eu"), "prod-eu");
        assert_eq!(slug("envs/prod"), "envs-prod-65277ae6");
        let long = "x".repeat(300);
        let folders = [".", "a/b", "a-b", "A-b", "a b", "é", "-x", "a..b.lock", "@{", &long];
        let slugs: std::collections::BTreeSet<_> = folders.map(slug).into();
        assert_eq!(slugs.len(), folders.len());
        let valid = regex::Regex::new("^[a-z0-9_][a-z0-9_-]{0,70}$").unwrap();
        assert!(slugs.iter().all(|slug| valid.is_match(slug)), "{slugs:?}");
    }

    #[test]
    fn a_fingerprint_follows_the_fix_and_not_its_surroundings() {
        let of = |before: &str, after| {
            let change = FileChange::new("/r/main.tf".into(), Some(before.into()), after);
            fingerprint(&["main.tf".into()], &[change])
        };
        assert_eq!(of("a\nold\n", "a\nnew\n"), "ead7778edc971c9c3e5ca52ebfcbb1ca");
        assert_eq!(of("b\r\nc\r\nold\r\n", "b\r\nc\r\nnew\r\n"), of("a\nold\n", "a\nnew\n"));
        assert_ne!(of("a\nold\n", "a\nnewer\n"), of("a\nold\n", "a\nnew\n"));
    }
}
