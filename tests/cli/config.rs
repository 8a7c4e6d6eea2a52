//! `tffix.toml`, and the flags that it stands in for.

use crate::fixtures::*;
use crate::support::Sandbox;

#[test]
fn codemods_are_chosen_by_flag_or_file() {
    let fixes = |config: &str, args: &[&str]| {
        let tree = safe_roots(&[""]);
        tree.write("tffix.toml", config);
        tree.tffix(args).exits(0);
        edited_files(&tree, "") > 0
    };
    assert!(!fixes("", &["--skip=module-depends-on"]));
    assert!(!fixes("", &["--only=static-keys"]));
    assert!(fixes("", &["--only=static-keys,module-depends-on"]));
    assert!(!fixes("\u{feff}skip = ['module-depends-on']\r\n", &[]));
    assert!(!fixes("only = ['static-keys']", &[]));
    assert!(fixes("skip = ['module-depends-on']", &["--only=module-depends-on"]));
}

#[test]
fn it_is_found_above_the_path_and_its_patterns_start_at_it() {
    let tree = Sandbox::new(&[
        ("repo/tffix.toml", "exclude = ['envs/old']"),
        ("repo/envs/old/main.tf", UNFIXABLE),
        ("repo/envs/new/main.tf", UNFIXABLE),
    ]);
    assert_eq!(finding_paths(&tree, &["repo/envs"]), ["repo/envs/new/main.tf"]);
    assert_eq!(finding_paths(&tree, &["--config=repo/tffix.toml"]), ["repo/envs/new/main.tf"]);
    tffix_in(&tree, "repo/envs", &["--check"]).exits(1);
    tffix_in(&tree, "repo/envs", &["--check", "--exclude=./new"]).exits(0);
}

#[test]
fn the_search_stops_at_the_repository() {
    let tree = Sandbox::new(&[("tffix.toml", "not toml"), ("repo/main.tf", "")]);
    tree.tffix(&["repo"]).exits(2);
    tree.git(&["init", "--quiet", "repo"]);
    tree.tffix(&["repo"]).exits(0);
}

#[test]
fn a_mistake_gets_its_place_and_a_suggestion() {
    let mistakes = [
        ("\nexlude = []", "tffix.toml:2:1: unknown key `exlude`; did you mean `exclude`?"),
        ("fail_on = 'error'", "did you mean `fail-on`?"),
        ("fail-on = 'warnings'", "did you mean `warning`?"),
        ("skip = ['static_keys']", "did you mean `static-keys`?"),
        ("colour = true", "expected one of `only`"),
        ("exclude = 'legacy'", "tffix.toml:1:11: "),
        ("guards = 'no'", "tffix.toml:1:10: "),
        ("terraform-version = 'new'", "tffix.toml:1:21: "),
        ("[sources]\n'acme/net/aws' = 'gone'", "source `acme/net/aws`: gone: "),
    ];
    for (config, message) in mistakes {
        let tree = safe_roots(&[""]);
        tree.write("tffix.toml", config);
        tree.tffix(&[]).exits(2).reports(message);
        assert_eq!(edited_files(&tree, ""), 0);
    }
}

#[test]
fn fail_on_sets_the_level_without_turning_a_run_into_a_check() {
    let tree = Sandbox::new(&[("main.tf", LATENT), ("tffix.toml", "fail-on = 'latent'")]);
    tree.tffix(&[]).exits(0);
    tree.tffix(&["--check"]).exits(1);
    tree.tffix(&["--fail-on=error"]).exits(0);
}

#[test]
fn var_files_decide_a_verdict() {
    let gated =
        UNFIXABLE.replace("random_integer.size.result", "var.on ? random_integer.size.result : 0");
    let tree = Sandbox::new(&[
        ("main.tf", &format!("variable \"on\" {{\n  default = false\n}}\n{gated}")),
        ("vars/on.tfvars", "on = true"),
        ("vars/off.tfvars", "on = false"),
    ]);
    tree.tffix(&["--check"]).exits(0);
    tree.write("tffix.toml", "var-files = ['vars/on.tfvars']");
    tree.tffix(&["--check"]).exits(1);
    tree.tffix(&["--check", "--var-file=vars/off.tfvars"]).exits(0);
}

#[test]
fn a_bad_var_file_stops_every_edit() {
    let tree = safe_roots(&[""]);
    tree.write("vars/bad.tfvars", "on = = true");
    tree.tffix(&["--var-file=vars/bad.tfvars"]).exits(2).reports("vars/bad.tfvars:1:");
    tree.tffix(&["--var-file=gone.tfvars"]).exits(2).reports("gone.tfvars: ");
    assert_eq!(edited_files(&tree, ""), 0);
}

#[test]
fn the_version_decides_a_verdict() {
    // Since 1.6, an interpolated string is known not to be null.
    let tree = one_file(&UNSAFE.replace(
        "for_each = toset([null_resource.a.id])",
        "count = \"id-${null_resource.a.id}\" != null ? 1 : 0",
    ));
    tree.tffix(&["--check"]).exits(0);
    tree.write("tffix.toml", "terraform-version = '1.5.7'");
    tree.tffix(&["--check"]).exits(1);
    tree.tffix(&["--check", "--terraform-version=1.9.8"]).exits(0);
}

#[test]
fn a_source_leads_to_a_folder() {
    let tree = Sandbox::new(&[
        ("prod/main.tf", &CALLER.replace("./child", "acme/child/aws")),
        ("modules/child/main.tf", CHILD),
    ]);
    assert!(finding_paths(&tree, &[]).is_empty());
    tree.write("tffix.toml", "[sources]\n'acme/child/aws' = 'modules/child'");
    assert_eq!(finding_paths(&tree, &[]), ["modules/child/main.tf"]);
}
