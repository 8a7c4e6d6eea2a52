//! `--interactive`.

use crate::fixtures::*;
use crate::support::Run;

const ROOTS: [&str; 3] = ["a/", "b/", "c/"];

#[test]
fn each_answer_decides_one_fix_in_order() {
    let sessions = [
        ("y\nn\nYes\r\n", [2, 0, 2]),
        ("what?\n\nn\na\n", [0, 2, 2]),
        ("y\nq\ny\n", [2, 0, 0]),
        ("y", [2, 0, 0]),
        ("", [0, 0, 0]),
    ];
    for (answers, expected) in sessions {
        let tree = safe_roots(&ROOTS);
        let run = Run::of(tree.tffix_command().arg("--interactive"), answers).exits(0);
        assert_eq!(ROOTS.map(|root| edited_files(&tree, root)), expected, "{answers:?}");
        assert_eq!(run.stderr.matches("+++ b/a/main.tf").count(), 1);
    }
}

#[test]
fn with_dry_run_the_choices_become_a_patch() {
    let tree = safe_roots(&ROOTS);
    let run = Run::of(tree.tffix_command().args(["-i", "--dry-run"]), "n\ny\nn\n").exits(0);
    tree.git_apply(&run.reports("1 fixable, 2 skipped").stdout);
    assert_eq!(ROOTS.map(|root| edited_files(&tree, root)), [0, 2, 0]);
}

#[test]
fn it_cannot_share_stdin_with_state() {
    one_file(UNSAFE).tffix(&["-i", "--state=-"]).exits(2).reports("both need standard input");
}
