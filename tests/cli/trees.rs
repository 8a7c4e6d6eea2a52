//! Trees as people really keep them.

use crate::fixtures::{CALLER, CHILD, UNSAFE, edited_files, finding_paths, safe_roots, tffix_in};
use crate::support::{Sandbox, assert_same_files};

/// It fails only where `var.enabled` is true.
const SWITCHED: &str = r#"variable "enabled" {
  default = false
}

resource "null_resource" "a" {}

resource "null_resource" "b" {
  for_each = var.enabled ? toset([null_resource.a.id]) : toset([])
}
"#;

/// Runs with every fix allowed, which must edit nothing and say `why`.
#[track_caller]
fn refuses(tree: &Sandbox, args: &[&str], why: &str) {
    let before = tree.files();
    tree.tffix(&[&["--unsafe-fixes"], args].concat()).exits(0).reports(why);
    assert_same_files(&before, &tree.files(), "it was edited");
}

#[test]
fn ignored_and_excluded_folders_are_left_out() {
    let folders = ["kept/", "ignored/", "old/excluded/", ".terragrunt-cache/x/"];
    let tree = safe_roots(&folders);
    tree.write(".gitignore", "ignored/\n");
    tree.tffix(&["--exclude", "excluded"]).exits(0);
    assert_eq!(folders.map(|folder| edited_files(&tree, folder)), [2, 0, 0, 0]);

    tree.tffix(&["ignored"]).exits(0);
    assert_eq!(edited_files(&tree, "ignored/"), 2);
}

#[test]
fn an_ignored_file_of_a_module_still_counts() {
    let tree = Sandbox::new(&[
        (".gitignore", "*.tfvars\n"),
        ("main.tf", SWITCHED),
        ("local.auto.tfvars", "enabled = true\n"),
    ]);
    tree.tffix(&["--check"]).exits(1);
}

#[test]
fn a_tofu_file_is_read_in_place_of_its_twin_and_both_are_edited() {
    let tree = Sandbox::new(&[("main.tf", UNSAFE), ("main.tofu", UNSAFE)]);
    assert_eq!(finding_paths(&tree, &[]), ["main.tofu"]);
    tree.tffix(&["--unsafe-fixes"]).exits(0);
    assert_ne!(tree.read("main.tofu"), UNSAFE);
    assert_eq!(tree.read("main.tf"), tree.read("main.tofu"));
    tree.tffix(&["--check"]).exits(0);
}

#[test]
fn json_is_analysed_and_not_edited() {
    let json = r#"{"resource": {"null_resource": {
  "a": {},
  "b": {"for_each": "${toset([null_resource.a.id])}"}
}}}"#;
    let tree = Sandbox::new(&[("main.tf.json", json)]);
    tree.tffix(&["--check"]).exits(1).reports("main.tf.json:3:");
    refuses(&tree, &[], "is JSON");
}

#[test]
fn an_override_file_has_the_last_word() {
    let on = "variable \"enabled\" {\n  default = true\n}\n";
    Sandbox::new(&[("main.tf", SWITCHED), ("a_override.tf", on)]).tffix(&["--check"]).exits(1);

    let cure = "resource \"null_resource\" \"b\" {\n  for_each = toset([\"a\"])\n}\n";
    let tree = Sandbox::new(&[("main.tf", UNSAFE), ("override.tf", cure)]);
    tree.tffix(&["--check"]).exits(0);

    let tree = Sandbox::new(&[
        ("main.tf", cure),
        ("override.tf", &UNSAFE[UNSAFE.rfind("resource \"").unwrap()..]),
    ]);
    tree.write("a.tf", "resource \"null_resource\" \"a\" {}\n");
    assert_eq!(finding_paths(&tree, &[]), ["override.tf"]);
}

#[cfg(unix)]
#[test]
fn a_linked_file_is_edited_once_and_stays_a_link() {
    let tree = Sandbox::new(&[("shared/main.tf", UNSAFE)]);
    tree.symlink("a/main.tf", "../shared/main.tf");
    tree.symlink("b/common.tf", "../shared/main.tf");
    tree.tffix(&["--check"]).exits(1).reports("shared/main.tf:4:");
    refuses(&tree, &["a"], "outside the given paths");

    let patch = tree.tffix(&["--dry-run", "--unsafe-fixes"]).exits(0).stdout;
    assert_eq!(patch.matches("\n+++ ").count(), 1, "{patch}");
    tree.tffix(&["--unsafe-fixes"]).exits(0);
    tree.tffix(&["--check"]).exits(0);
    assert!(tree.path("a/main.tf").is_symlink() && tree.path("b/common.tf").is_symlink());
}

#[cfg(unix)]
#[test]
fn a_linked_file_is_not_edited_for_one_module_at_the_cost_of_another() {
    let shared = "resource \"null_resource\" \"b\" {\n  for_each = toset([local.id])\n}\n";
    let tree = Sandbox::new(&[
        ("shared/main.tf", shared),
        (
            "fails/own.tf",
            "resource \"null_resource\" \"a\" {}\nlocals {\n  id = null_resource.a.id\n}\n",
        ),
        ("plans/own.tf", "locals {\n  id = \"fixed\"\n}\n"),
    ]);
    tree.symlink("fails/main.tf", "../shared/main.tf");
    tree.symlink("plans/main.tf", "../shared/main.tf");
    tree.tffix(&["--check"]).exits(1);
    tree.write("fails/terraform.tfstate", crate::fixtures::STATE);
    tree.tffix(&[]).exits(0);
    assert_eq!(tree.read("shared/main.tf"), shared, "`plans` would lose its instance");
}

#[test]
fn paths_may_have_spaces_and_accents() {
    let folder = "mes envs/préprod été/";
    let (previewed, written) = (safe_roots(&[folder]), safe_roots(&[folder]));
    previewed.git_apply(&previewed.tffix(&["--dry-run"]).exits(0).stdout);
    written.tffix(&[folder]).exits(0).reports("préprod été");
    assert_eq!(edited_files(&written, folder), 2);
    assert_same_files(&written.files(), &previewed.files(), "the preview differs");
}

#[test]
fn a_single_file_is_all_that_is_reported_and_written() {
    let other = UNSAFE.replace("\"a\"", "\"c\"").replace(".a.", ".c.").replace("\"b\"", "\"d\"");
    let tree = Sandbox::new(&[("main.tf", UNSAFE), ("other.tf", &other)]);
    assert_eq!(finding_paths(&tree, &["main.tf"]), ["main.tf"]);
    tree.tffix(&["--unsafe-fixes", "main.tf"]).exits(0);
    assert_eq!(finding_paths(&tree, &[]), ["other.tf"]);
    assert_eq!(tree.read("other.tf"), other);
}

#[test]
fn callers_elsewhere_in_the_repository_count_and_are_not_written() {
    let tree = safe_roots(&["live/"]);
    tree.write("elsewhere/main.tf", "does not parse {");
    tree.init_git();
    tffix_in(&tree, "live/child", &["--check"]).exits(1);
    refuses(&tree, &["live/child"], "outside the given paths");
}

#[test]
fn a_terragrunt_unit_is_a_root_with_known_inputs() {
    let unit = |enabled| {
        let source = "terraform {\n  source = \"../../modules//app\"\n}\n";
        format!("{source}\ninputs = {{\n  enabled = {enabled}\n}}\n")
    };
    let tree = Sandbox::new(&[
        ("modules/app/main.tf", SWITCHED),
        ("live/off/terragrunt.hcl", &unit(false)),
        ("live/on/terragrunt.hcl", &unit(true)),
    ]);
    let report = tree.tffix(&["--check", "--format=json"]).exits(1).json();
    assert_eq!(report["findings"][0]["roots"], serde_json::json!(["live/on"]));
    tree.tffix(&["--check", "live/off"]).exits(0);
}

#[test]
fn a_setting_maps_a_remote_source_to_a_folder() {
    let caller = CALLER.replace("./child", "git@example.com:acme/infra.git//modules/child?ref=v2");
    let tree = Sandbox::new(&[("live/main.tf", &caller), ("modules/child/main.tf", CHILD)]);
    tree.tffix(&["--check"]).exits(0);
    tree.write("tffix.toml", "[sources]\n\"git::https://example.com/acme/infra\" = \".\"\n");
    tree.tffix(&["--check"]).exits(1).reports("modules/child/main.tf");
}

#[test]
fn a_downloaded_module_is_read_and_not_edited() {
    let manifest = r#"{"Modules": [{"Key": "child", "Dir": ".terraform/modules/child",
        "Source": "registry.terraform.io/acme/child/null", "Version": "1.0.0"}]}"#;
    let tree = Sandbox::new(&[
        ("main.tf", &CALLER.replace("./child", "acme/child/null")),
        (".terraform/modules/modules.json", manifest),
        (".terraform/modules/child/main.tf", CHILD),
    ]);
    tree.tffix(&["--check"]).exits(1);
    tree.tffix(&["--unsafe-fixes"]).exits(0).reports("would no longer wait");
    assert_eq!(tree.read(".terraform/modules/child/main.tf"), CHILD);
}

#[test]
fn a_generated_file_is_reported_and_not_edited() {
    let tree = Sandbox::new(&[("main.tf", &format!("# Made by a script. DO NOT EDIT.\n{UNSAFE}"))]);
    tree.tffix(&["--check"]).exits(1);
    refuses(&tree, &[], "is generated");
}

#[test]
fn a_module_pinned_below_0_12_is_reported_and_not_edited() {
    let pin = "terraform {\n  required_version = \"~> 0.11.7\"\n}\n";
    let tree = Sandbox::new(&[("main.tf", UNSAFE), ("versions.tf", pin)]);
    refuses(&tree, &[], "0.12");
}

#[test]
fn a_folder_that_cannot_be_used_does_not_cost_its_neighbour_a_fix() {
    let tree = safe_roots(&["fine/"]);
    tree.write("bytes/main.tf", b"# caf\xe9\n");
    tree.write("itself/main.tf", "module \"again\" {\n  source = \"./\"\n}\n");
    tree.tffix(&[]).exits(2).reports("bytes/main.tf").reports("itself/main.tf:1");
    assert_eq!(edited_files(&tree, "fine/"), 2);
}
