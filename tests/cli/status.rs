//! Exit status and streams.

use std::process::Stdio;

use crate::fixtures::*;
use crate::support::Sandbox;

#[test]
fn only_a_check_fails_on_findings() {
    let tree = one_file(UNFIXABLE);
    assert_eq!(tree.tffix(&[]).exits(0).stdout, "");
    tree.tffix(&["--dry-run"]).exits(0);
    assert_eq!(tree.tffix(&["--check"]).exits(1).stdout, "");
}

#[test]
fn a_check_writes_nothing_and_can_print_the_patch() {
    let tree = safe_roots(&[""]);
    let before = tree.files();
    tree.tffix(&["--check"]).exits(1);
    tree.tffix(&["--fail-on=warning"]).exits(1);
    let patch = tree.tffix(&["--check", "--dry-run"]).exits(1).stdout;
    assert_eq!(tree.files(), before);
    tree.git_apply(&patch);
    tree.tffix(&["--check"]).exits(0);
}

#[test]
fn fail_on_sets_the_level() {
    let tree = one_file(LATENT);
    tree.tffix(&["--check", "--preventive"]).exits(0);
    tree.tffix(&["--fail-on=warning"]).exits(0);
    tree.tffix(&["--fail-on=latent"]).exits(1).reports("main.tf:6:14");
}

#[test]
fn a_file_that_does_not_parse_wins_and_the_rest_is_processed() {
    let tree = safe_roots(&["good/"]);
    tree.write("bad/main.tf", "locals {\n  a = = 1\n}\n");
    tree.tffix(&["--check"])
        .exits(2)
        .reports("error: bad/main.tf:2:")
        .reports("good/child/main.tf");
    tree.tffix(&[]).exits(2);
    assert_eq!(edited_files(&tree, "good/"), 2);
}

#[test]
fn bad_usage_is_named() {
    let tree = safe_roots(&[""]);
    tree.tffix(&["missing"]).exits(2).reports("error: missing: ");
    tree.tffix(&["--only=static-key"]).exits(2).reports("static-keys");
    tree.tffix(&["--terraform-version=new"]).exits(2).reports("--terraform-version");
    assert_eq!(edited_files(&tree, ""), 0);
}

#[test]
fn a_folder_without_configuration_says_so() {
    Sandbox::new(&[]).tffix(&["--check"]).exits(0).reports("No Terraform or OpenTofu files");
}

#[test]
fn a_closed_pipe_is_not_an_error() {
    let tree = safe_roots(&[""]);
    for (args, status) in
        [(&["--dry-run"][..], 0), (&["--check", "--format=json"], 1), (&["man"], 0)]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = tree.tffix_command();
        command.args(args).stdin(Stdio::null()).stdout(writer.try_clone().unwrap()).stderr(writer);
        assert_eq!(command.status().unwrap().code(), Some(status), "{args:?}");
    }
}

#[test]
fn a_plan_is_made_at_the_time_of_the_run() {
    let status_if = |comparison: &str| {
        let hour_ago = jiff::Timestamp::now() - jiff::SignedDuration::from_hours(1);
        let is_later = format!("timecmp(plantimestamp(), \"{hour_ago:.0}\") {comparison} 0");
        let count = format!("{is_later} ? random_integer.size.result : 0");
        let tree = one_file(&UNFIXABLE.replace("random_integer.size.result", &count));
        tree.tffix(&["--check"]).status
    };
    assert_eq!([status_if(">"), status_if("<")], [Some(1), Some(0)]);
}
