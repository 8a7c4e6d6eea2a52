//! `--plan-log`

use crate::downloads::{CALL, with_host};
use crate::support::{Run, Sandbox};

const TWO_FAULTS: &str = r#"resource "terraform_data" "zone" {}

resource "terraform_data" "one" {
  count = terraform_data.zone.id != "" ? 1 : 0
  input = terraform_data.zone.id
}

resource "terraform_data" "two" {
  count = terraform_data.zone.id != "" ? 2 : 0
  input = terraform_data.zone.id
}
"#;

fn error_at(file: &str, name: &str) -> String {
    format!(
        "Error: Invalid count argument\n\n  on {file} line 99, in resource \"terraform_data\" \"{name}\":\n\n\
         The \"count\" value depends on resource attributes that cannot be determined\nuntil apply.\n"
    )
}

fn with_log(tree: &Sandbox, log: &str, args: &[&str]) -> Run {
    Run::of(tree.tffix_command().arg("--plan-log=-").args(args), log)
}

#[test]
fn only_the_faults_of_the_log_are_fixed() {
    let tree = Sandbox::new(&[("main.tf", TWO_FAULTS)]);
    with_log(&tree, &error_at("main.tf", "two"), &[]).exits(0).reports("1 not in the plan log");
    assert_eq!(
        tree.read("main.tf"),
        TWO_FAULTS.replace("terraform_data.zone.id != \"\" ? 2 : 0", "2")
    );
}

#[test]
fn the_root_in_the_current_folder_is_the_one_that_was_planned() {
    let tree = Sandbox::new(&[("main.tf", TWO_FAULTS), ("other/main.tf", TWO_FAULTS)]);
    with_log(&tree, &error_at("main.tf", "one"), &[]).exits(0).reports("1 fixed");
    assert_eq!(tree.read("other/main.tf"), TWO_FAULTS);
}

#[test]
fn the_log_makes_an_error_of_a_warning() {
    let code = "variable \"on\" {\n  type = bool\n}\n\nresource \"terraform_data\" \"zone\" {}\n\n\
                resource \"terraform_data\" \"one\" {\n  count = var.on ? length(terraform_data.zone.id) : 0\n}\n";
    let tree = Sandbox::new(&[("main.tf", code)]);
    tree.tffix(&["--check"]).exits(0).reports("1 warning");
    with_log(&tree, &error_at("main.tf", "one"), &["--check"]).exits(1).reports("1 error.");
}

#[test]
fn an_error_that_tffix_does_not_see_is_reported_as_such() {
    let tree =
        Sandbox::new(&[("main.tf", "resource \"terraform_data\" \"one\" {\n  count = 1\n}\n")]);
    let run = with_log(&tree, &error_at("main.tf", "one"), &["--check"]).exits(1);
    run.reports("main.tf:2:11").reports("tffix sees no apply-time value");
    with_log(&tree, &error_at("main.tf", "gone"), &[])
        .exits(2)
        .reports("<stdin>: no root")
        .reports("main.tf:99");
    with_log(&tree, "No changes.\n", &["--check"]).exits(0).reports("The plan log has no");
    tree.tffix(&["--plan-log=absent.log"]).exits(2).reports("absent.log");
    tree.write("utf-16.log", b"\xff\xfeE\0");
    tree.tffix(&["--plan-log=utf-16.log"]).exits(2).reports("utf-16.log").reports("UTF-8");
    with_log(&tree, "", &["--state=-"]).exits(2).reports("both need standard input");
}

#[test]
fn an_error_in_a_download_leads_to_its_call() {
    let log = error_at(".terraform/modules/host/main.tf", "record");
    with_log(&Sandbox::new(&[("main.tf", CALL)]), &log, &["--check"])
        .exits(1)
        .reports("not downloaded");
    let tree = with_host(CALL);
    with_log(&tree, &log, &["--vendor=vendor"]).exits(0).reports("1 fixed");
    tree.tffix(&["--check"]).exits(0);
}
