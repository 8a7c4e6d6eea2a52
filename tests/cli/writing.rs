//! Nothing is lost when files are written.

use std::fs::{self, Permissions};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;
use std::time::Duration;

use crate::fixtures::*;
use crate::support::{Run, Sandbox};

#[track_caller]
fn assert_only_good_was_fixed(tree: &Sandbox) {
    assert_eq!(edited_files(tree, "good/"), 2);
    let files = tree.files().into_keys().filter(|name| name.starts_with("bad/"));
    assert_eq!(files.collect::<Vec<_>>(), ["bad/child/main.tf", "bad/main.tf"]);
    assert_eq!(tree.read("bad/child/main.tf"), CHILD);
}

#[test]
fn permissions_and_links_are_kept() {
    let tree = Sandbox::new(&[("shared/main.tf", UNSAFE)]);
    tree.symlink("prod/main.tf", "../shared/main.tf");
    fs::set_permissions(tree.path("shared/main.tf"), Permissions::from_mode(0o750)).unwrap();
    tree.tffix(&["--unsafe-fixes"]).exits(0);
    assert_ne!(tree.read("prod/main.tf"), UNSAFE);
    assert!(tree.path("prod/main.tf").is_symlink());
    assert_eq!(tree.path("shared/main.tf").metadata().unwrap().permissions().mode() & 0o777, 0o750);
}

#[test]
fn a_read_only_file_holds_back_its_whole_fix_and_no_other() {
    let tree = safe_roots(&["bad/", "good/"]);
    fs::set_permissions(tree.path("bad/main.tf"), Permissions::from_mode(0o444)).unwrap();
    let run = tree.tffix(&[]).exits(2).reports("bad/main.tf: not written: it is read-only");
    run.reports("1 fixed, 1 not written");
    assert_only_good_was_fixed(&tree);
    let report = tree.tffix(&["--format=json"]).exits(2).json();
    assert_eq!(report["findings"][0]["fix"]["status"], "write-failed");
}

#[test]
fn a_hard_link_is_not_severed() {
    let tree = safe_roots(&["bad/", "good/"]);
    fs::hard_link(tree.path("bad/main.tf"), tree.path("twin")).unwrap();
    tree.tffix(&[]).exits(2).reports("hard links");
    assert_only_good_was_fixed(&tree);
}

#[test]
fn a_write_that_runs_out_of_room_leaves_no_trace() {
    let tree = safe_roots(&["bad/", "good/"]);
    let large = format!("{CALLER}{}", "# Padding.\n".repeat(10_000));
    tree.write("bad/main.tf", &large);
    let limited = ["-c", "ulimit -f 16 && exec \"$0\"", env!("CARGO_BIN_EXE_tffix")];
    Run::of(tree.command("sh").args(limited), "").exits(2).reports("bad/main.tf: not written");
    assert_only_good_was_fixed(&tree);
    assert_eq!(tree.read("bad/main.tf"), large);
}

#[test]
fn a_file_edited_meanwhile_is_not_overwritten() {
    let tree = safe_roots(&["bad/", "good/"]);
    let mut command = tree.tffix_command();
    command.arg("--interactive").stdin(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut report = BufReader::new(child.stderr.take().unwrap());
    // Once it shows the first fix, it has read every file.
    report.read_line(&mut String::new()).unwrap();
    tree.write("bad/main.tf", "# Mine.\n");
    child.stdin.take().unwrap().write_all(b"a\n").unwrap();

    let report = std::io::read_to_string(report).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(2));
    assert!(report.contains("bad/main.tf: not written: it changed"), "{report}");
    assert_eq!(tree.read("bad/main.tf"), "# Mine.\n");
    assert_only_good_was_fixed(&tree);
}

/// Sends `signal` once writing has begun, and returns the tree and what a whole run makes of it.
/// What the callers assert must hold wherever the signal falls.
fn signalled(signal: &str, roots: &[String]) -> (Sandbox, Sandbox) {
    let roots: Vec<_> = roots.iter().map(String::as_str).collect();
    let (tree, whole) = (safe_roots(&roots), safe_roots(&roots));
    whole.tffix(&[]).exits(0);
    assert_eq!(edited_files(&whole, roots[0]), 2);
    let mut child = tree.tffix_command().stderr(Stdio::null()).spawn().unwrap();
    while edited_files(&tree, roots[0]) == 0 {
        if child.try_wait().unwrap().is_some() {
            return (tree, whole);
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    let script = format!("kill -s {signal} {}", child.id());
    Run::of(tree.command("sh").args(["-c", &script]), "").exits(0);
    child.wait().unwrap();
    (tree, whole)
}

fn many_roots() -> Vec<String> {
    (0..100).map(|number| format!("{number:03}/")).collect()
}

#[test]
fn an_interrupted_run_leaves_each_fix_whole_or_absent() {
    for signal in ["INT", "TERM"] {
        let roots = many_roots();
        let (tree, whole) = signalled(signal, &roots);
        assert!(roots.iter().all(|root| edited_files(&tree, root) != 1));
        tree.tffix(&[]).exits(0);
        assert_eq!(tree.files(), whole.files());
    }
}

#[test]
fn a_kill_leaves_no_half_written_file() {
    let (tree, whole) = signalled("KILL", &many_roots());
    let whole = whole.files();
    for (name, bytes) in tree.files().iter().filter(|(name, _)| !name.ends_with(".tmp")) {
        let is_old = [CALLER, CHILD].map(str::as_bytes).contains(&bytes.as_slice());
        assert!(is_old || whole.get(name) == Some(bytes), "{name}");
    }
}
