//! What Gitea says to a user who may not do enough, and to a push that breaks a rule.

use serde_json::json;

use crate::project::{Host, Project, UNSAFE};
use crate::repository::Repository;
use crate::support::{Run, Sandbox};

#[test]
fn a_bot_that_may_only_read_gets_one_message() {
    let project = Project::two_roots(Repository::new());
    project.host.let_the_bot("read");
    let run = project.pr(&["--unsafe-fixes"]).exits(2).reports("needs write access");
    assert_eq!(run.stderr.lines().count(), 1, "{run:?}");
    assert!(project.host.pulls().is_empty());
}

#[test]
fn a_rule_against_force_pushes_is_explained() {
    let project = Project::two_roots(Repository::new());
    project.sync();
    project.host.protect(json!({"rule_name": "tffix/*", "enable_push": true}));
    project.push("main", &[("alpha/main.tf", &UNSAFE.replace("server", "machine"))]);
    project.pr(&["--unsafe-fixes"]).exits(2).reports("tffix/alpha: a rule forbids force pushes");
}

#[test]
fn a_rule_for_signed_commits_is_explained_and_a_real_key_signs() {
    let (project, home) = (Project::two_roots(Repository::new()), Sandbox::new(&[]));
    Run::of(home.command("ssh-keygen").args(["-q", "-t", "ed25519", "-N", "", "-f", "key"]), "")
        .exits(0);
    home.write("signers", format!("tffix@tffix.invalid {}", home.read("key.pub")));
    project.host.pulls();
    project.host.protect(
        json!({"rule_name": "tffix/beta", "enable_push": true, "require_signed_commits": true}),
    );
    project.pr(&["--unsafe-fixes", "beta"]).exits(2).reports("a rule asks for signed commits");

    let [key, signers] = ["key", "signers"].map(|it| home.path(it).display().to_string());
    for setting in [["commit.gpgSign", "true"], ["gpg.format", "ssh"], ["user.signingKey", &key]] {
        project.clone.git(&[&["config"], &setting[..]].concat());
    }
    project.pr(&["--unsafe-fixes", "alpha"]).exits(0);
    let trust = format!("gpg.ssh.allowedSignersFile={signers}");
    assert_eq!(project.visit("tffix/alpha").git(&["-c", &trust, "log", "-1", "--format=%G?"]), "G");
    project.writes_nothing(&["--unsafe-fixes", "alpha"]).exits(0).reports("up to date");
}
