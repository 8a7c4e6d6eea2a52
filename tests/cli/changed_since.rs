//! `--changed-since`.

use crate::fixtures::*;

#[test]
fn only_findings_that_a_change_has_a_part_in_count() {
    let tree = safe_roots(&["a/", "b/", "c é/", "d/"]);
    tree.init_git();
    tree.tffix(&["--check", "--changed-since=HEAD"]).exits(0).reports("4 in unchanged code");

    tree.git(&["switch", "--quiet", "--create", "topic"]);
    tree.write("a/main.tf", format!("# Committed.\n{CALLER}"));
    tree.commit("Edit a caller");
    tree.write("b/child/main.tf", format!("# Not committed.\n{CHILD}"));
    tree.write("c é/untracked.auto.tfvars", "");
    let expected = ["a/child/main.tf", "b/child/main.tf", "c é/child/main.tf"];
    assert_eq!(finding_paths(&tree, &["--changed-since=main"]), expected);
    tffix_in(&tree, "c é", &["--check", "--changed-since=main"]).exits(1);

    tree.tffix(&["--changed-since=main"]).exits(0);
    assert_eq!(edited_files(&tree, "d/"), 0);
}

#[test]
fn later_work_on_the_other_branch_does_not_count() {
    let tree = one_file(UNFIXABLE);
    tree.init_git();
    tree.git(&["branch", "topic"]);
    tree.write("main.tf", format!("# Later.\n{UNFIXABLE}"));
    tree.commit("Move on");
    tree.git(&["switch", "--quiet", "topic"]);
    tree.tffix(&["--check", "--changed-since=main"]).exits(0);
}

#[test]
fn an_unknown_revision_is_an_error() {
    let tree = one_file(UNFIXABLE);
    tree.init_git();
    for revision in ["--changed-since=nowhere", "--changed-since=--output=x"] {
        tree.tffix(&["--check", revision]).exits(2).reports("no such commit");
    }
}
