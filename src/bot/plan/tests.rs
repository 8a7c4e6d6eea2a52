use std::collections::BTreeMap;

use super::*;
use crate::bot::forge::Issue;
use crate::bot::git::Sealed;
use crate::bot::samples::{analysis, desired_pulls, finding};
use crate::engine::{Finding, Risk};
use crate::problem::Problem;

fn in_root(root: &str) -> Finding {
    finding("a", "static-keys", &[root], &[&format!("{root}/main.tf")])
}

/// The forge once each of the desired pull requests has been opened.
fn opened(analysis: &Analysis) -> Existing {
    let (mut pulls, mut branches) = (Vec::new(), BTreeMap::new());
    for (number, desired) in (1..).zip(desired_pulls(analysis)) {
        let body = desired.description(false).body;
        let issue = Issue { number, body, is_open: true, ..Issue::default() };
        let commit = desired.marker.fingerprint;
        let head_commit = Some(commit.clone());
        pulls.push(Pull { issue, branch: desired.branch.clone(), head_commit, ..Pull::default() });
        branches.insert(desired.branch, Branch { commit, sealed: Some(Sealed::default()) });
    }
    Existing::new(pulls, branches, "main", "tffix/")
}

fn actions(analysis: &Analysis, existing: &Existing) -> Vec<String> {
    let desired_pulls = desired_pulls(analysis);
    let is_current = |branch: &Branch, it: &DesiredPull| Ok(branch.commit == it.marker.fingerprint);
    let describe = |step: &Step<'_>| match step.action {
        Action::Close { reason, .. } => format!("{} Close {}", step.branch, &reason[..22]),
        _ => format!("{} {:?}", step.branch, step.action),
    };
    decide(&desired_pulls, existing, analysis, is_current).unwrap().iter().map(describe).collect()
}

#[test]
fn a_pull_request_keeps_its_branch_when_a_root_joins() {
    let existing = opened(&analysis([finding("a", "static-keys", &["b"], &["m/main.tf"])]));
    let joined = analysis([finding("a", "static-keys", &["a", "b"], &["a/main.tf", "m/main.tf"])]);
    assert_eq!(actions(&joined, &existing), ["tffix/b Update { push: true }"]);
}

#[test]
fn two_groups_that_become_one_keep_one_pull_request() {
    let existing = opened(&analysis([in_root("a"), in_root("b")]));
    let joined = analysis([finding("a", "static-keys", &["a", "b"], &["m/main.tf"])]);
    let expected = ["tffix/b Close its fixes now belong t", "tffix/a Update { push: true }"];
    assert_eq!(actions(&joined, &existing), expected);
}

#[test]
fn a_declined_fix_stays_declined_under_another_branch_name() {
    let analysis = analysis([in_root("a")]);
    let mut existing = opened(&analysis);
    existing.pulls[0].pull.issue.is_open = false;
    existing.pulls[0].pull.branch = "tffix/older".into();
    assert_eq!(actions(&analysis, &existing), ["tffix/a Declined"]);
}

#[test]
fn a_declined_fix_stays_declined_without_its_marker() {
    let analysis = analysis([in_root("a")]);
    let mut existing = opened(&analysis);
    existing.pulls[0].pull.issue.is_open = false;
    existing.pulls[0].marker = Found::Nothing;
    assert_eq!(actions(&analysis, &existing), ["tffix/a Declined"]);
}

#[test]
fn an_edited_branch_is_reused_only_once_it_is_merged() {
    let analysis = analysis([in_root("a")]);
    let mut existing = opened(&analysis);
    existing.branches.get_mut("tffix/a").unwrap().sealed = None;
    assert_eq!(actions(&analysis, &existing), [format!("tffix/a Leave({EDITED:?})")]);
    existing.pulls[0].pull.issue.is_open = false;
    existing.pulls[0].pull.is_merged = true;
    assert_eq!(actions(&analysis, &existing), ["tffix/a Open { push: true }"]);
    existing.branches.get_mut("tffix/a").unwrap().commit = "pushed after the merge".into();
    assert_eq!(actions(&analysis, &existing), [format!("tffix/a Leave({EDITED:?})")]);
}

#[test]
fn a_narrower_run_neither_closes_nor_shrinks() {
    let other = finding("b", "explicit-count", &["a"], &["a/other.tf"]);
    let existing = opened(&analysis([in_root("a"), other]));
    for mut narrow in [analysis([in_root("a")]), analysis([])] {
        narrow.flags.codemods = vec!["static-keys"];
        assert!(actions(&narrow, &existing)[0].contains("Leave(\"it needs a codemod"));
    }
    let mut narrow = analysis([]);
    narrow.flags.inputs = vec!["--exclude a".into()];
    assert!(actions(&narrow, &existing)[0].contains("Leave"));
    assert_eq!(actions(&analysis([]), &existing), ["tffix/a Close it is no longer needed"]);
}

#[test]
fn a_fix_that_is_lost_while_a_file_is_broken_is_not_withdrawn() {
    let existing = opened(&analysis([in_root("a")]));
    let mut lost = analysis([Finding { fix: None, ..in_root("a") }]);
    assert_eq!(actions(&lost, &existing), ["tffix/a Close the base branch has ch"]);
    lost.outcome.problems.push(Problem::new("/r/caller/main.tf", "unclosed"));
    assert!(actions(&lost, &existing)[0].contains("could not be read"));
}

#[test]
fn safe_fixes_get_the_room_first() {
    let mut risky = in_root("a");
    risky
        .fix
        .as_mut()
        .unwrap()
        .risks
        .push(Risk { reason: "Old keys.".into(), resolved_by_flag: None });
    let mut analysis = analysis([risky, in_root("b")]);
    analysis.config.max_new = 1;
    let expected = ["tffix/a Wait", "tffix/b Open { push: true }"];
    assert_eq!(actions(&analysis, &Existing::default()), expected);
}
