//! `[[deployment]]`, `--pull-state`, and the commands that tffix prints for a deployment.

use serde_json::json;

use crate::fixtures::*;
use crate::support::{Run, Sandbox};

const PARTIAL: &str = "terraform {\n  backend \"s3\" {}\n}\n\nvariable \"env\" {}\n";

fn two_environments() -> Sandbox {
    Sandbox::new(&[
        ("app/main.tf", UNSAFE),
        ("app/backend.tf", PARTIAL),
        ("app/envs/dev.tfvars", "env = \"dev\""),
        ("app/envs/dev.tfbackend", ""),
        ("app/envs/my \"prod\".tfvars", "env = \"prod\""),
        ("dev.json", STATE),
        ("prod.json", &STATE.replace("111", "999")),
    ])
}

#[test]
fn the_printed_lines_make_the_fix_safe_once_they_have_their_states() {
    let tree = two_environments();
    let before = tree.files();
    let run = Run::of(tree.tffix_command().args(["--state", "-"]), STATE).exits(0);
    assert_eq!(tree.files(), before);
    let tables: Vec<_> = run.stderr.split("[[deployment]]").skip(1).collect();
    let [dev, prod] = tables[..] else { panic!("{}", run.stderr) };
    let pasted =
        format!("[[deployment]]{dev}state = 'dev.json'\n[[deployment]]{prod}state = 'prod.json'\n");
    tree.write("tffix.toml", format!("\u{feff}{}", pasted.replace('\n', "\r\n")));

    let fix =
        tree.tffix(&["--dry-run", "--format=json"]).exits(0).json()["findings"][0]["fix"].take();
    let dev = json!({"root": "app", "workspace": "default", "var_files": ["app/envs/dev.tfvars"],
                     "backend_config": ["app/envs/dev.tfbackend"], "basis": "state", "state": "dev.json"});
    assert_eq!((&fix["safety"], &fix["deployments"][0]), (&json!("safe"), &dev));
    tree.tffix(&[]).exits(0).reports("(the state in prod.json)");
    assert_eq!(tree.read("app/moved.tf").matches("moved {").count(), 2);
}

#[test]
fn a_bad_deployment_stops_every_edit() {
    let tree = two_environments();
    tree.write("bad.tfvars", "env = ");
    for (table, flags, message) in [
        ("root = 'gone'", "", "number 1: gone"),
        ("root = 'app'\nvar-files = ['gone.tfvars']", "", "gone.tfvars"),
        ("root = 'app'\nvar-files = ['bad.tfvars']", "", "bad.tfvars:1"),
        ("root = 'app'\nbackend-config = ['gone.hcl']", "", "gone.hcl"),
        ("root = 'app'\nstate = 'gone.json'", "", "gone.json"),
        ("root = 'app'\nstate = 'dev.json'\nnew = true", "", "both `state` and `new = true`"),
        ("root = 'app'\nworkspace = '../x'", "", "`workspace`"),
        ("root = 'app'\nvar_files = []", "", "did you mean `var-files`"),
        ("workspace = 'a'", "", "`root`"),
        ("root = 'app'\n[[deployment]]\nroot = 'app'\nworkspace = 'default'", "", "repeats"),
        (
            "root = 'app'\n[[deployment]]\nroot = 'app'\nworkspace = 'b'",
            "--state=dev.json",
            "several deployments",
        ),
    ] {
        tree.write("tffix.toml", format!("[[deployment]]\n{table}\n"));
        let before = tree.files();
        let flags: Vec<_> = flags.split_whitespace().chain(["--unsafe-fixes"]).collect();
        tree.tffix(&flags).exits(2).reports(message);
        assert_eq!(tree.files(), before, "{table}");
    }
}

#[test]
fn hints_use_the_program_and_the_deployment() {
    let listed = "[[deployment]]\nroot = 'app'\nworkspace = 'a b'\nvar-files = ['a.tfvars']\nbackend-config = ['key=k', 'token=t0p']";
    let lock = "# This file is maintained automatically by \"tofu init\".\n";
    for (extra, expected) in [
        (
            ("app/.terraform.lock.hcl", lock),
            &["tofu -chdir=app apply -target=random_integer.size"][..],
        ),
        (("app/more.tofu", ""), &["tofu -chdir=app apply -target=random_integer.size"]),
        (("app/terragrunt.hcl", ""), &["(cd app && terragrunt apply -target=random_integer.size)"]),
        (
            ("tffix.toml", listed),
            &[
                "terraform -chdir=app init -reconfigure -backend-config='key=k' -backend-config='token=...'",
                "TF_WORKSPACE='a b' terraform -chdir=app apply -var-file=../a.tfvars -target=random_integer.size",
            ],
        ),
    ] {
        let tree = Sandbox::new(&[("app/main.tf", UNFIXABLE), ("a.tfvars", ""), extra]);
        let report = tree.tffix(&["--check", "--format=json"]).exits(1).json();
        assert_eq!(report["findings"][0]["commands"], json!(expected));
    }
}

/// A `terraform` that logs its arguments, and has a state in each of two workspaces.
#[cfg(unix)]
fn with_fake_terraform(tree: &Sandbox, args: &[&str], on_pull: &str) -> (Run, String) {
    use std::os::unix::fs::PermissionsExt;
    let script = format!(
        "#!/bin/sh\nhere=$(dirname \"$0\")\necho \"$TF_DATA_DIR $TFFIX_TOKEN $*\" >>\"$here/log\"\n\
         case $2 in\nworkspace) printf '* default\\n  dev\\n  prod\\n' ;;\nstate) {on_pull} ;;\nesac\n"
    );
    let prod = STATE.replace("111", "999");
    let bin = Sandbox::new(&[
        ("terraform", &script),
        ("log", ""),
        ("dev", STATE),
        ("prod", &prod),
        ("default", ""),
    ]);
    std::fs::set_permissions(bin.path("terraform"), PermissionsExt::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", bin.dir.display(), std::env::var("PATH").unwrap());
    let run =
        Run::of(tree.tffix_command().env("PATH", path).env("TFFIX_TOKEN", "t0p").args(args), "");
    (run, bin.read("log"))
}

#[cfg(unix)]
#[test]
fn only_the_flag_runs_terraform_and_only_where_a_state_is_needed() {
    let backend =
        "terraform {\n  backend \"s3\" {\n    bucket = \"b\"\n    key    = \"k\"\n  }\n}\n";
    let tree = safe_roots(&["other/"]);
    for (name, text) in
        [("app/main.tf", UNSAFE), ("app/backend.tf", backend), ("other/backend.tf", backend)]
    {
        tree.write(name, text);
    }
    let pull = "cat \"$here/${TF_WORKSPACE:-default}\"";
    assert_eq!(with_fake_terraform(&tree, &["--dry-run"], pull).1, "");

    let (failed, _) =
        with_fake_terraform(&tree, &["--pull-state", "--dry-run"], "echo denied >&2; exit 1");
    failed
        .exits(2)
        .reports("app: cannot pull the state: `terraform state pull` failed: denied")
        .reports("1 held back");

    let (run, log) = with_fake_terraform(&tree, &["--pull-state"], pull);
    run.exits(0).reports("app, workspace prod (the pulled state)");
    assert_eq!((log.matches(" init ").count(), log.matches("state pull").count()), (1, 3), "{log}");
    let data = std::path::Path::new(log.split(' ').next().unwrap());
    assert!(
        !data.starts_with(&tree.dir) && !data.parent().unwrap().exists() && !log.contains("t0p"),
        "{log}"
    );
    let in_app: Vec<_> = tree.files().into_keys().filter(|name| name.starts_with("app/")).collect();
    assert_eq!(in_app, ["app/backend.tf", "app/main.tf", "app/moved.tf"]);
}
