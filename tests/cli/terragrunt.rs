//! Terragrunt units. The scenarios `terragrunt-*` hold the same rules to the real Terragrunt.

use crate::support::Sandbox;

const REMOTE: &str =
    "terraform {\n  source = \"git::https://example.com/all.git//app?ref=v1\"\n}\n";
/// What Terragrunt notes for `ref=v1`.
const VERSION: &str = "vN4PpUkEyKNU3wFbbsRUcBD8YLI";

/// A block of this module fails if `on` has its name.
fn module(names: &[&str]) -> String {
    let block = |name| {
        format!(
            "resource \"terraform_data\" \"{name}\" {{\n  \
             count = contains(var.on, \"{name}\") ? length(terraform_data.new.id) : 0\n}}\n"
        )
    };
    "variable \"on\" {\n  type    = list(string)\n  default = []\n}\nresource \"terraform_data\" \"new\" {}\n".to_owned()
        + &String::from_iter(names.iter().map(block))
}

fn with_cache(version: &str) -> Sandbox {
    let unit = |name| format!("{REMOTE}inputs = {{ on = [\"{name}\"] }}\n");
    Sandbox::new(&[
        ("dev/terragrunt.hcl", &unit("dev")),
        ("dev/.terragrunt-cache/a/b/.terragrunt-source-version", version),
        ("dev/.terragrunt-cache/a/b/app/main.tf", &module(&["dev", "prod", "copied"])),
        ("prod/terragrunt.hcl", &unit("prod")),
    ])
}

#[test]
fn a_remote_source_is_followed_into_the_cache_of_any_unit() {
    let tree = with_cache(VERSION);
    assert_eq!(tree.failing(&[]), ["dev", "prod"]);
    assert_eq!(tree.failing(&["prod"]), ["prod"]);
    let report = tree.tffix(&["--check", "--format=json", "dev"]).json();
    assert_eq!(report["findings"][0]["own_location"]["path"], "dev/terragrunt.hcl");
    let before = tree.files();
    tree.tffix(&["--unsafe-fixes", "--vendor=copies"]).exits(0);
    assert_eq!(tree.files(), before);
}

#[test]
fn a_unit_does_not_take_the_values_that_another_has_copied_into_its_cache() {
    let tree = with_cache(VERSION);
    tree.write("dev/.terragrunt-cache/a/b/app/terraform.tfvars", "on = [\"copied\"]\n");
    assert_eq!(tree.failing(&["prod"]), ["prod"]);
}

#[test]
fn a_unit_with_no_download_of_its_version_is_not_followed() {
    let tree = with_cache("2jmj7l5rSw0yVb_vlWAYkK_YBwk");
    tree.tffix(&["--check"])
        .exits(0)
        .reports("2 Terragrunt units not followed; run `terragrunt init`");
    assert_eq!(tree.tffix(&["--check", "--format=json"]).json()["summary"]["unfollowed_calls"], 2);
}

fn with_local_source(name: &str, unit: &str) -> Sandbox {
    Sandbox::new(&[
        ("app/main.tf", &module(&["parent", "child", "read", "file"])),
        ("live/root.hcl", "locals {\n  app = \"../../app\"\n}\ninputs = { on = [\"parent\"] }\n"),
        ("live/env.hcl", "locals {\n  on = [lower(\"READ\")]\n}\n"),
        ("live/extra.tfvars", "on = [\"file\"]\n"),
        (
            "live/loop.hcl",
            "locals {\n  a = [for _ in [1, 2] : read_terragrunt_config(\"loop.hcl\")]\n}\n",
        ),
        (&format!("live/dev/{name}"), unit),
    ])
}

#[test]
fn inputs_are_merged_and_read_as_terragrunt_does() {
    let passing = |what| {
        format!(
            "extra_arguments \"a\" {{\ncommands = get_terraform_commands_that_need_vars()\n{what}\n}}"
        )
    };
    let child = "{ on = [\"child\"] }";
    let rows: [(&str, &str, String, &[&str]); 12] = [
        ("shallow", "{}", String::new(), &["parent"]),
        ("shallow", child, String::new(), &["child"]),
        ("deep", child, String::new(), &["parent", "child"]),
        ("no_merge", "{}", String::new(), &[]),
        ("no_merge", "include.root.inputs", String::new(), &["parent"]),
        (
            "shallow",
            "read_terragrunt_config(find_in_parent_folders(\"env.hcl\")).locals",
            String::new(),
            &["read"],
        ),
        (
            "shallow",
            "read_terragrunt_config(\"none.hcl\", { locals = {} }).locals",
            String::new(),
            &["parent"],
        ),
        (
            "shallow",
            "{ other = read_terragrunt_config(\"../loop.hcl\").locals.a != [] }",
            String::new(),
            &["parent"],
        ),
        (
            "shallow",
            child,
            passing(
                "optional_var_files = [\"none.tfvars\", \"${get_parent_terragrunt_dir()}/extra.tfvars\"]",
            ),
            &["file"],
        ),
        (
            "shallow",
            child,
            passing(
                "arguments = [\"-lock-timeout=${get_env(\"T\")}\", \"-var\", \"on=[\\\"read\\\"]\"]",
            ),
            &["read"],
        ),
        (
            "shallow",
            child,
            "extra_arguments \"a\" {\ncommands = [\"import\"]\narguments = [\"-var=on=[]\"]\n}"
                .into(),
            &["child"],
        ),
        // Only warnings are left.
        ("shallow", child, passing("required_var_files = [get_env(\"FILE\")]"), &[]),
    ];
    for (strategy, inputs, settings, failing) in rows {
        let unit = format!(
            "include \"root\" {{\npath = find_in_parent_folders(\"root.hcl\")\nexpose = true\nmerge_strategy = \"{strategy}\"\n}}\n\
             terraform {{\nsource = include.root.locals.app\n{settings}\n}}\ninputs = {inputs}\n"
        );
        assert_eq!(
            with_local_source("terragrunt.hcl", &unit).failing(&["live"]),
            failing,
            "{unit}"
        );
    }
}

#[test]
fn a_unit_may_be_json() {
    let path = r#"{"path": "${find_in_parent_folders(\"root.hcl\")}", "merge_strategy": "deep"}"#;
    for include in [path.to_owned(), format!(r#"{{"root": {path}}}"#)] {
        let unit = format!(
            r#"{{"include": {include}, "locals": {{"a": "child"}}, "inputs": {{"on": ["${{local.a}}"]}},
                "terraform": {{"source": "${{get_terragrunt_dir()}}/../../app"}}}}"#
        );
        assert_eq!(
            with_local_source("terragrunt.hcl.json", &unit).failing(&[]),
            ["parent", "child"]
        );
    }
}

#[test]
fn the_outputs_of_a_dependency_are_known_to_the_plan() {
    let unit = "dependency \"net\" {\n  config_path = \"../net\"\n}\ninputs = { ids = dependency.net.outputs.ids }\n";
    let code = "variable \"ids\" {\n  type = set(string)\n}\nresource \"terraform_data\" \"a\" {\n  for_each = var.ids\n}\n";
    Sandbox::new(&[("terragrunt.hcl", unit), ("main.tf", code)])
        .tffix(&["--fail-on=warning"])
        .exits(0);
}
