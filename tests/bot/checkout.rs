//! What is analysed, what is committed, and what stays as it was.

use serde_json::json;

use crate::fake_forge::FakeForge;
use crate::project::{APP, CALLER, Host, Project, SOUND, UNSAFE};
use crate::support::{Sandbox, read_tree};

/// The state of [`UNSAFE`], deployed.
fn state() -> String {
    let resource = |name, instance| {
        let provider = "provider[\"terraform.io/builtin/terraform\"]";
        json!({"mode": "managed", "type": "terraform_data", "name": name, "provider": provider,
               "instances": [instance]})
    };
    let resources = [
        resource("alarm", json!({"index_key": "i-123", "attributes": {"id": "a-1"}})),
        resource("server", json!({"attributes": {"id": "i-123"}})),
    ];
    json!({"version": 4, "terraform_version": "1.9.0", "serial": 1, "lineage": "x", "outputs": {},
           "resources": resources})
    .to_string()
}

#[test]
fn the_clone_is_only_read_and_its_edits_are_not_proposed() {
    let project = Project::two_roots(FakeForge::github());
    let clone = &project.clone;
    clone.git(&["checkout", "--quiet", "-b", "mine"]);
    clone.write("alpha/main.tf", SOUND);
    clone.commit("Not pushed");
    clone.write("beta/main.tf", "staged {");
    clone.git(&["add", "--all"]);
    clone.write("gamma/main.tf", UNSAFE);
    let everything = || (clone.files(), read_tree(&clone.path(".git/.")));
    let before = everything();
    assert!(before.1.contains_key("index"));

    // As in a hook.
    let mut command = project.command(&["--unsafe-fixes"]);
    command.env("GIT_DIR", clone.path(".git")).env("GIT_INDEX_FILE", clone.path(".git/index"));
    project.run(&mut command).exits(0);
    assert_eq!(project.overview(), ["tffix/alpha Open", "tffix/beta Open"]);
    assert!(everything() == before);
}

#[cfg(unix)]
#[test]
fn only_the_fix_is_committed_whatever_git_is_set_to_do() {
    use std::os::unix::fs::PermissionsExt;
    let make_executable =
        |path| std::fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
    let crlf = UNSAFE.replace('\n', "\r\n");
    let project =
        Project::new(FakeForge::github(), &[("crlf/main.tf", &crlf), ("lf/alarm.hcl", UNSAFE)]);
    project.person.symlink("lf/main.tf", "alarm.hcl");
    make_executable(project.person.path("crlf/main.tf"));
    project.person.commit("Add a link and a mode");
    project.person.write(".gitattributes", "* text eol=crlf filter=broken\n");
    project.person.git(&["add", ".gitattributes"]);
    project.person.git(&["commit", "--quiet", "--message", "Add attributes"]);
    project.person.git(&["push", "--quiet", "origin", "main"]);

    let home = Sandbox::new(&[]);
    for hook in ["pre-push", "post-checkout", "reference-transaction", "post-index-change"] {
        home.write(hook, format!("#!/bin/sh\ntouch {}\nexit 1\n", home.path("ran").display()));
        make_executable(home.path(hook));
    }
    let settings = "autocrlf = true\n[commit]\ngpgSign = true\n[filter \"broken\"]\n\
                    clean = false\nsmudge = false\nrequired = true\n";
    home.write("gitconfig", format!("[core]\nhooksPath = {}\n{settings}", home.dir.display()));
    let mut command = project.command(&["--unsafe-fixes", "--group-by", "all"]);
    project.run(command.env("GIT_CONFIG_GLOBAL", home.path("gitconfig"))).exits(0);
    assert!(!home.path("ran").exists());

    project.person.git(&["fetch", "--quiet", "origin", "tffix/all"]);
    let changes = project.person.git(&["diff", "--raw", "main", "FETCH_HEAD"]);
    let changes: Vec<_> =
        changes.lines().map(|it| (&it[..14], it.rsplit('\t').next().unwrap())).collect();
    assert_eq!(changes, [(":100755 100755", "crlf/main.tf"), (":100644 100644", "lf/alarm.hcl")]);
    let blob = |name| project.person.git(&["cat-file", "blob", &format!("FETCH_HEAD:{name}")]);
    assert!(!blob("lf/alarm.hcl").contains('\r'));
    assert_eq!(blob("crlf/main.tf"), blob("lf/alarm.hcl").replace('\n', "\r\n"));
}

#[test]
fn state_in_the_clone_makes_a_fix_safe() {
    let roots = ["own/main.tf", "flagged/main.tf", "listed/main.tf"].map(|name| (name, UNSAFE));
    let project = Project::new(FakeForge::github(), &roots);
    let settings = "var-files = ['local.tfvars']\n[state]\nlisted = 'states/listed.json'\n";
    project.push("main", &[("tffix.toml", settings)]);
    project.clone.write("local.tfvars", "");
    for file in ["own/terraform.tfstate", "pulled.json", "states/listed.json"] {
        project.clone.write(file, state());
    }
    project.pr(&["--state", "flagged=pulled.json"]).exits(0);
    assert_eq!(project.host.pulls().len(), 3);
    for pull in project.host.pulls() {
        assert!(!pull.is_draft && pull.body.contains("only moves"), "{}", pull.body);
        let root = &pull.branch["tffix/".len()..];
        let moved = format!("In `{root}`:\n\n- `terraform_data.alarm[\"i-123\"]` moves to");
        assert!(pull.body.contains(&moved) && !pull.body.contains(".../"), "{}", pull.body);
        let changed = project.visit(&pull.branch).git(&["diff", "--name-only", "HEAD^"]);
        assert!(changed.lines().all(|name| name.ends_with(".tf")), "{changed}");
    }
}

#[test]
fn what_the_clone_knows_of_deployments_holds_a_fix_back() {
    let roots = ["selected", "stored", "varied", "listed"].map(|name| format!("{name}/main.tf"));
    let project =
        Project::new(FakeForge::github(), &roots.each_ref().map(|path| (&**path, UNSAFE)));
    let listed =
        "[[deployment]]\nroot = 'listed'\nworkspace = 'blue'\nvar-files = ['listed/blue.tfvars']\n";
    project.push("main", &[("tffix.toml", listed)]);
    for root in ["selected", "stored", "varied", "listed/terraform.tfstate.d/blue"] {
        project.clone.write(&format!("{root}/terraform.tfstate"), state());
    }
    project.clone.write("selected/.terraform/environment", "blue");
    project.clone.write("stored/terraform.tfstate.d/blue/terraform.tfstate", state());
    project.clone.write("varied/envs/prod.tfvars", "");
    project.clone.write("listed/blue.tfvars", "");
    project.pr(&["--unsafe-fixes"]).exits(0);
    let pulls = project.host.pulls();
    assert_eq!(pulls.len(), 4);
    for pull in pulls {
        let expected = match &*pull.branch {
            "tffix/listed" => {
                "`listed, workspace blue, with listed/blue.tfvars (the state in listed/terraform"
            }
            "tffix/varied" => "root = \"varied\"\nvar-files = [\"varied/envs/prod.tfvars\"]",
            _ => "workspace = \"blue\"",
        };
        assert_eq!(pull.is_draft, pull.branch != "tffix/listed", "{}", pull.body);
        assert!(pull.body.contains(expected), "{}", pull.body);
    }
}

#[test]
fn the_bot_and_the_command_line_agree_whatever_git_does_not_carry() {
    let (state, code) = (state(), format!("variable \"size\" {{\n  default = 1\n}}\n\n{UNSAFE}"));
    let partial = "terraform {\n  backend \"s3\" {}\n}\n";
    let committed = [
        ("envs/app/main.tf", &*code),
        ("envs/app/terraform.tfstate.d/.keep", ""),
        (".gitignore", "*_override.tf\nterraform.tfvars\n"),
    ];
    for (name, text, is_safe) in [
        ("notes.txt", "", true),
        ("terraform.tfvars", "size = 2\n", true),
        (".terraform/environment", "blue", false),
        ("terraform.tfstate.d/blue/terraform.tfstate", &state, false),
        ("values/prod.tfvars", "size = 2\n", false),
        ("../prod.tfvars", "size = 2\n", false),
        ("backend_override.tf", partial, false),
        ("backend.tf", partial, false),
        ("backend.tf", &format!("\u{feff}{}", partial.replace('\n', "\r\n")), false),
        ("backend.tf.json", r#"{"terraform": {"backend": {"s3": {}}}}"#, false),
        ("prod.tfbackend", "path = \"prod.tfstate\"\n", false),
    ] {
        let project = Project::new(FakeForge::github(), &committed);
        project.clone.write("envs/app/terraform.tfstate", &state);
        project.clone.write(&format!("envs/app/{name}"), text);
        let report = project.clone.tffix(&["--dry-run", "--format=json"]).exits(0).json();
        assert_eq!(report["findings"][0]["fix"]["safety"] == "safe", is_safe, "{name}");
        let preview = project.pr(&["--dry-run", "--unsafe-fixes"]).exits(0).stdout;
        let draft = if is_safe { "\nDraft: no\n" } else { "\nDraft: yes\n" };
        assert!(preview.contains(draft), "{name}: {preview}");
    }
}

#[test]
fn moves_are_listed_by_root() {
    let call = "module \"m\" {\n  source = \"../../m\"\n}\n";
    let files = [("m/main.tf", UNSAFE), ("envs/a/main.tf", call), ("envs/b/main.tf", call)];
    let project = Project::new(FakeForge::github(), &files);
    let in_module = state().replace("\"mode\"", "\"module\":\"module.m\",\"mode\"");
    for root in ["a", "b"] {
        let state = in_module.replace("i-123", &format!("i-{root}"));
        project.clone.write(&format!("envs/{root}/terraform.tfstate"), state);
    }
    project.pr(&[]).exits(0);
    let pull = project.host.pulls().remove(0);
    assert!(pull.title.ends_with("static keys in envs/a and envs/b"), "{}", pull.title);
    for root in ["a", "b"] {
        let moved =
            format!("In `envs/{root}`:\n\n- `module.m.terraform_data.alarm[\"i-{root}\"]` moves");
        assert!(pull.body.contains(&moved), "{}", pull.body);
    }
}

#[test]
fn modules_downloaded_in_the_clone_are_followed() {
    let root = "resource \"terraform_data\" \"a\" {}\n\nmodule \"far\" {\n  \
                source = \"git::https://modules.invalid/far\"\n  text   = terraform_data.a.id\n}\n";
    let far = "variable \"text\" {}\n\nresource \"terraform_data\" \"b\" {\n  \
               count = parseint(var.text, 10)\n}\n";
    let project = Project::new(FakeForge::github(), &[("main.tf", root)]);
    let entry = json!({"Key": "far", "Source": "git::https://modules.invalid/far", "Dir": ".terraform/modules/far"});
    project.clone.write(".terraform/modules/modules.json", json!({"Modules": [entry]}).to_string());
    project.clone.write(".terraform/modules/far/main.tf", far);
    project.sync();
    assert!(project.dashboard("Unfixable").contains("module.far.terraform_data.b"));
    project.is_settled();
}

#[test]
fn a_run_in_a_subfolder_keeps_to_it_and_names_the_same_branch() {
    let project = Project::two_roots(FakeForge::gitlab());
    project
        .run(project.command(&["--unsafe-fixes"]).current_dir(project.clone.path("beta")))
        .exits(0);
    assert_eq!(project.overview(), ["tffix/beta Open"]);
    project.sync().reports("tffix/beta: up to date");
    project.pr(&["gamma"]).exits(2).reports("gamma is not on the branch main");
}

#[test]
fn a_branch_brings_back_no_commit_that_the_base_has_dropped() {
    let project = Project::two_roots(FakeForge::github());
    project.push("main", &[("password.txt", "oops")]);
    project.sync();
    project.person.git(&["reset", "--quiet", "--hard", "HEAD^"]);
    project.person.commit("Go on without it");
    project.person.git(&["push", "--quiet", "--force", "origin", "HEAD:main"]);
    project.sync().reports("tffix/alpha: updated");
    assert!(!project.visit("tffix/alpha").path("password.txt").exists());

    for number in ["1", "2", "3"] {
        project.push("main", &[("README.md", number)]);
    }
    project.is_settled();
}

#[test]
fn each_base_branch_has_its_own_pull_requests() {
    let project = Project::new(FakeForge::github(), &[("alpha/main.tf", UNSAFE)]);
    project.person.git(&["push", "--quiet", "origin", "main:release"]);
    project.sync();
    project.pr(&["--unsafe-fixes", "--base", "release"]).exits(0);
    assert_eq!(project.overview(), ["tffix/alpha Open", "tffix/release.alpha Open"]);
    assert_eq!(project.pull("tffix/release.alpha").base, "release");
    project.is_settled();
    project.pr(&["--base", "typo"]).exits(2).reports("no branch typo");
}

#[test]
fn grouping_by_codemod_gives_pull_requests_that_merge_in_any_order() {
    let files = [
        ("one/main.tf", CALLER),
        ("modules/app/main.tf", APP),
        ("modules/app/names.txt", "a,b"),
        ("one/alarm.tf", UNSAFE),
    ];
    let project =
        Project::new(FakeForge::github(), &[&files[..], &[("two/main.tf", UNSAFE)]].concat());
    project.pr(&["--unsafe-fixes", "--group-by", "codemod"]).exits(0);
    assert_eq!(project.overview(), ["tffix/module-depends-on Open", "tffix/static-keys Open"]);
    project.host.pulls().iter().rev().for_each(|pull| project.host.merge(pull));
    project.visit("main").tffix(&["--check"]).exits(0);
}

#[test]
fn odd_folder_names_make_valid_branches_and_mention_nobody() {
    let folders = ["@team/é ..lock", "a`b #1", "-x"];
    let files = folders.map(|folder| format!("{folder}/main.tf"));
    let text = UNSAFE.replace("  for_each", "  # ``` @everyone\n  for_each");
    let project =
        Project::new(FakeForge::github(), &files.each_ref().map(|it| (it.as_str(), text.as_str())));
    project.sync();
    assert_eq!(project.host.pulls().len(), 3);
    for pull in project.host.pulls() {
        let message = project.visit(&pull.branch).git(&["log", "-1", "--format=%B"]);
        assert!(
            ![&pull.title, &message].iter().any(|it| it.contains("@team") || it.contains("#1"))
        );
        assert!(pull.body.contains("\n````diff\n"), "{}", pull.body);
    }
    project.is_settled();
}
