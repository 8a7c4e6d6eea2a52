//! A rule writes only what every version in use accepts.

use crate::rules::with_rules;
use crate::support::Sandbox;

const RULE: &str =
    "rename_argument {\nresource = \"acme_box\"\nfrom = \"old\"\nto = \"new\"\nsafe = true\n}\n";
const BOX: &str = "resource \"acme_box\" \"x\" {\n  old = 1\n}\n";
const LOCK: &str = ".terraform.lock.hcl";

fn requiring(constraint: &str) -> String {
    format!(
        "terraform {{\n  required_providers {{\n    other = {{ source = \"corp/acme\", version = \"{constraint}\" }}\n  }}\n}}\n"
    )
}

fn locked(version: &str) -> String {
    format!("provider \"registry.terraform.io/corp/acme\" {{\n  version = \"{version}\"\n}}\n")
}

fn for_version_2(files: &[(&str, &str)]) -> Sandbox {
    with_rules(&format!("{RULE}versions = {{ acme = \">= 2.0\" }}"), files)
}

/// Whether a run writes anything, and how many findings it has. No version is ever edited.
fn outcome(tree: &Sandbox) -> (bool, usize) {
    let before = tree.files();
    let report = tree.tffix(&["--unsafe-fixes", "--format=json"]).exits(0).json();
    let changed =
        Vec::from_iter(tree.files().into_iter().filter(|(name, text)| before[name] != *text));
    assert!(changed.iter().all(|(name, _)| name.ends_with("box.tf")));
    (!changed.is_empty(), report["findings"].as_array().unwrap().len())
}

#[test]
fn the_lock_file_decides_unless_the_constraints_have_left_it_behind() {
    for (constraint, lock, expected) in [
        ("~> 2.0", None, (true, 1)),
        ("~> 2.0", Some("1.5.0"), (true, 1)),
        (">= 1.0", Some("2.1.0"), (true, 1)),
        ("< 3.0", None, (true, 1)),
        (">= 1.0", None, (false, 1)),
        (">= 1.0", Some("1.5.0"), (false, 0)),
        ("~> 1.0", Some("2.1.0"), (false, 0)),
        ("< 2.0", None, (false, 0)),
    ] {
        let tree = for_version_2(&[("box.tf", BOX), ("versions.tf", &requiring(constraint))]);
        lock.into_iter()
            .for_each(|version| tree.write(LOCK, locked(version).replace('\n', "\r\n")));
        assert_eq!(outcome(&tree), expected, "{constraint}, {lock:?}");
    }
    let tree = for_version_2(&[("box.tf", BOX), (LOCK, &locked("1.5.0"))]);
    tree.tffix(&[]).reports(
        "A rule of `house` was not applied: it is for acme `>= 2.0`, and 1.5.0 is in use.",
    );
}

#[test]
fn a_module_waits_for_its_last_root_and_a_library_for_its_own_constraint() {
    let root = |constraint| requiring(constraint) + "module \"m\" { source = \"../../m\" }\n";
    let (old, new, loose) = (root("~> 1.0"), root("~> 2.0"), requiring(">= 1.0"));
    let module = [("m/box.tf", BOX), ("m/versions.tf", &loose)];
    for (roots, is_written) in [
        ([("envs/a/main.tf", &*new), ("envs/b/main.tf", &new)], true),
        ([("envs/a/main.tf", &new), ("envs/b/main.tf", &old)], false),
        ([("envs/a/main.tf", &new), ("examples/b/main.tf", &new)], false),
    ] {
        assert_eq!(
            outcome(&for_version_2(&[&module[..], &roots].concat())),
            (is_written, 1),
            "{roots:?}"
        );
    }
}

#[test]
fn terraform_and_opentofu_have_versions_of_their_own() {
    let rules = format!("{RULE}versions = {{ terraform = \">= 1.9\", opentofu = \">= 1.10\" }}");
    for (required, file, pinned, is_written) in [
        (">= 1.9", "README", "", true),
        (">= 1.0", "README", "", false),
        (">= 1.0", ".terraform-version", "1.9.8", true),
        (">= 1.0", ".opentofu-version", "1.9.1", false),
        (">= 1.0", ".opentofu-version", "1.10.0", true),
    ] {
        let settings = format!("terraform {{\n  required_version = \"{required}\"\n}}\n");
        let tree =
            with_rules(&rules, &[("box.tf", BOX), ("versions.tf", &settings), (file, pinned)]);
        assert_eq!(outcome(&tree).0, is_written, "{required}, {file} {pinned}");
    }
}

#[test]
fn a_plain_run_mentions_an_opt_in_codemod_that_has_fixes_for_the_versions_in_use() {
    let mentions = |constraint, code, args: &[&str]| {
        let rules = format!("{RULE}opt_in = true\nversions = {{ acme = \">= 2.0\" }}");
        let tree = with_rules(&rules, &[("box.tf", code), ("versions.tf", &requiring(constraint))]);
        let run = tree.tffix(args).exits(0);
        assert_eq!(tree.read("box.tf"), code);
        run.stderr.lines().filter(|line| line.contains("`--only house --dry-run`")).count()
    };
    assert_eq!(mentions("~> 2.0", BOX, &[]), 1);
    assert_eq!(mentions("~> 2.0", BOX, &["--skip=house"]), 0);
    assert_eq!(mentions("~> 1.0", BOX, &[]), 0);
    assert_eq!(mentions("~> 2.0", "resource \"acme_box\" \"x\" {}\n", &[]), 0);
}
