//! `--vendor`

use serde_json::json;

use crate::downloads::{CALL, HOST, downloaded, with_host};
use crate::support::example::Example;
use crate::support::{Sandbox, assert_same_files};

const COPY: &str = "vendor/host-v1.0.0";

fn copied(tree: &Sandbox) -> Vec<String> {
    tree.files()
        .into_keys()
        .filter_map(|name| Some(name.strip_prefix("vendor/")?.to_owned()))
        .collect()
}

#[test]
fn the_copy_has_what_the_module_needs_and_the_preview_is_the_change() {
    let files = downloaded(&[
        ("main.tf", CALL),
        ("remote/host/main.tf", HOST),
        ("remote/host/LICENSE", "Its licence.\n"),
        ("remote/host/templates/boot.tftpl", "boot\n"),
        ("remote/host/examples/basic/main.tf", "\n"),
        ("remote/host/examples/README.md", "Examples.\n"),
        ("remote/host/.github/workflow.yml", "on: push\n"),
    ]);
    let (previewed, written) = (Sandbox::with_files(&files), Sandbox::with_files(&files));
    let patch = previewed.tffix(&["--dry-run", "--vendor=vendor"]).exits(0).stdout;
    assert_same_files(&files, &previewed.files(), "--dry-run wrote");
    previewed.git_apply(&patch);
    written.tffix(&["--vendor=vendor"]).exits(0).reports("Run `init` again");
    let fixed = written.files();
    assert_same_files(&previewed.files(), &fixed, "what is written is not the preview");

    let names = ["LICENSE", "VENDORED.md", "main.tf", "templates/boot.tftpl"];
    assert_eq!(copied(&written), names.map(|name| format!("host-v1.0.0/{name}")));
    assert!(written.read("main.tf").contains(&format!("= \"./{COPY}\"")));
    let origin = written.read(&format!("{COPY}/VENDORED.md"));
    assert!(origin.contains("modules.example.com/host") && origin.contains("v1.0.0"), "{origin}");
    assert_eq!(written.read(".terraform/modules/host/main.tf"), HOST);

    written.tffix(&["--vendor=vendor"]).exits(0);
    assert_same_files(&fixed, &written.files(), "a second run changed more");
    written.tffix(&["--check"]).exits(0);
}

#[test]
fn nothing_is_copied_where_the_call_can_be_fixed() {
    let tree = Example::named("known-values", "echoed-argument").sandbox();
    tree.tffix(&["--vendor=vendor"]).exits(0).reports("1 fixed");
    assert!(!tree.path("vendor").exists());
}

#[test]
fn calls_of_one_version_share_a_copy() {
    let second = CALL[CALL.find("module").unwrap()..].replace("\"host\" {", "\"other\" {");
    let tree = with_host(&format!("{CALL}\n{second}"));
    tree.tffix(&["--vendor=vendor"]).exits(0).reports("has no licence file");
    assert_eq!(copied(&tree), ["host-v1.0.0/VENDORED.md", "host-v1.0.0/main.tf"]);
    assert_eq!(tree.read("main.tf").matches(COPY).count(), 2);
    tree.tffix(&["--check"]).exits(0);
}

#[test]
fn a_download_that_calls_the_fixed_one_is_copied_too() {
    let outer = "module \"site\" {\n  source = \"git::https://modules.example.com/site.git?ref=v1.0.0\"\n}\n";
    let files = [("main.tf", outer), ("remote/site/main.tf", CALL), ("remote/host/main.tf", HOST)];
    let tree = Sandbox::with_files(&downloaded(&files));
    tree.tffix(&["--vendor=vendor"]).exits(0);
    assert!(tree.read("main.tf").contains("\"./vendor/site-v1.0.0\""));
    assert!(tree.read("vendor/site-v1.0.0/main.tf").contains("\"../host-v1.0.0\""));
    tree.tffix(&["--fail-on=warning"]).exits(0);
}

#[test]
fn a_registry_call_loses_its_version_and_keeps_its_folder() {
    let source = "acme/dns/aws//modules/host";
    let call = CALL.replace(
        "git::https://modules.example.com/host.git?ref=v1.0.0\"",
        &format!("{source}\"\n  version = \"~> 2.0\""),
    );
    let manifest = json!({"Modules": [{
        "Key": "host", "Source": format!("registry.terraform.io/{source}"), "Version": "2.3.1",
        "Dir": ".terraform/modules/host/modules/host",
    }]});
    let tree = Sandbox::new(&[
        ("live/main.tf", &call),
        ("live/.terraform/modules/modules.json", &manifest.to_string()),
        ("live/.terraform/modules/host/LICENSE", "Its licence.\n"),
        ("live/.terraform/modules/host/main.tf", "\n"),
        ("live/.terraform/modules/host/modules/host/main.tf", HOST),
        ("live/.terraform/modules/host/modules/other/main.tf", "\n"),
        ("vendor/dns-2.3.1/theirs.txt", "taken\n"),
    ]);
    tree.tffix(&["--vendor=vendor"]).exits(0);
    let names = ["-2/LICENSE", "-2/VENDORED.md", "-2/modules/host/main.tf", "/theirs.txt"];
    assert_eq!(copied(&tree), names.map(|name| format!("dns-2.3.1{name}")));
    let call = tree.read("live/main.tf");
    assert!(
        call.contains("\"../vendor/dns-2.3.1-2/modules/host\"") && !call.contains("version"),
        "{call}"
    );
}

#[test]
fn roots_that_call_different_modules_of_one_download_share_its_copy() {
    let tree = Sandbox::new(&[]);
    for root in ["a", "b"] {
        let source = format!("git::https://modules.example.com/host.git//{root}?ref=v1.0.0");
        let dir = format!(".terraform/modules/host/{root}");
        let manifest = json!({"Modules": [{"Key": "host", "Source": source, "Dir": dir}]});
        tree.write(&format!("{root}/main.tf"), CALL.replace(".git?", &format!(".git//{root}?")));
        tree.write(&format!("{root}/.terraform/modules/modules.json"), manifest.to_string());
        for module in ["a", "b"] {
            tree.write(&format!("{root}/.terraform/modules/host/{module}/main.tf"), HOST);
        }
    }
    tree.tffix(&["--vendor=vendor"]).exits(0).reports("2 fixed");
    let names = ["VENDORED.md", "a/main.tf", "b/main.tf"];
    assert_eq!(copied(&tree), names.map(|name| format!("host-v1.0.0/{name}")));
    tree.tffix(&["--check"]).exits(0);
}

#[test]
fn a_path_of_the_module_in_an_argument_makes_the_copy_unsafe() {
    let host = format!(
        "{HOST}\nresource \"terraform_data\" \"zip\" {{\n  input = \"${{path.module}}/a.zip\"\n}}\n"
    );
    let tree =
        Sandbox::with_files(&downloaded(&[("main.tf", CALL), ("remote/host/main.tf", &host)]));
    tree.tffix(&["--vendor=vendor"]).exits(0).reports("holds the module's path");
    assert!(!tree.path("vendor").exists());
}

#[test]
fn the_copy_goes_again_if_its_call_cannot_be_written() {
    let tree = with_host(CALL);
    std::fs::hard_link(tree.path("main.tf"), tree.path("main.txt")).unwrap();
    let before = tree.files();
    tree.tffix(&["--vendor=vendor"]).exits(2).reports("main.tf: not written");
    assert_same_files(&before, &tree.files(), "part of the fix stayed");
}

#[cfg(unix)]
#[test]
fn scripts_stay_executable_and_a_link_may_not_lead_out() {
    use std::os::unix::fs::PermissionsExt;

    let (tree, script) = (with_host(CALL), ".terraform/modules/host/run.sh");
    tree.write(script, "#!/bin/sh\n");
    std::fs::set_permissions(tree.path(script), PermissionsExt::from_mode(0o755)).unwrap();
    tree.symlink(".terraform/modules/host/secret", "../../../main.tf");
    tree.tffix(&["--vendor=vendor"]).exits(2).reports("`secret` is a link that leads out");
    assert_eq!(tree.read("main.tf"), CALL);

    std::fs::remove_file(tree.path(".terraform/modules/host/secret")).unwrap();
    tree.tffix(&["--vendor=vendor", "--dry-run"]).exits(0).reports(&format!("lacks {COPY}/run.sh"));
    tree.tffix(&["--vendor=vendor"]).exits(0);
    assert_eq!(
        tree.path(&format!("{COPY}/run.sh")).metadata().unwrap().permissions().mode() & 0o777,
        0o755
    );
}

#[test]
fn the_folder_must_be_one_of_the_users() {
    let tree = with_host(CALL);
    tree.tffix(&["--vendor=main.tf/x"]).exits(2).reports("main.tf is a file");
    tree.tffix(&["--vendor=.terraform/x"]).exits(2).reports("owns that folder");
}
