//! The bot's commit: the commands that add to it, its signature, and the rules that refuse it.
#![cfg(unix)]

use std::os::unix::fs::PermissionsExt;

use crate::fake_forge::FakeForge;
use crate::project::{Host, Project, UNSAFE};
use crate::support::Sandbox;

const WITH_COMMANDS: [&str; 2] = ["--unsafe-fixes", "--allow-commands"];

fn with_commands(commands: &str) -> Project<FakeForge> {
    let project = Project::two_roots(FakeForge::github());
    let settings = format!("[bot]\nafter-fix = {commands}\n");
    project.push("main", &[("tffix.toml", &settings), ("old.txt", "Old.\n")]);
    project
}

fn script(home: &Sandbox, name: &str, lines: &str) -> String {
    home.write(name, format!("#!/bin/sh\n{lines}\n"));
    std::fs::set_permissions(home.path(name), PermissionsExt::from_mode(0o755)).unwrap();
    home.path(name).display().to_string()
}

#[test]
fn commands_run_only_when_allowed_and_their_edits_join_the_commit() {
    let project = with_commands(
        r#"['grep for_each "$TFFIX_FILES" > "$TFFIX_ROOTS/README.md"', 'git diff --name-only HEAD > changed.txt; rm old.txt',
            'mkdir -p "$TFFIX_ROOTS/.terraform" && touch "$TFFIX_ROOTS/.terraform/plugin" terraform.tfstate']"#,
    );
    project.clone.write("alpha/.terraform/environment", "default");
    let clone = project.clone.files();
    let changed = || project.visit("tffix/alpha").git(&["diff", "--name-status", "HEAD^"]);
    project.sync().reports("not run without --allow-commands");
    assert_eq!(changed(), "M\talpha/main.tf");

    project.pr(&WITH_COMMANDS).exits(0).reports("tffix/alpha: updated");
    assert_eq!(changed(), "A\talpha/README.md\nM\talpha/main.tf\nA\tchanged.txt\nD\told.txt");
    assert!(project.person.read("alpha/README.md").contains("{ server = "));
    assert_eq!(project.person.read("changed.txt"), "alpha/main.tf\n");
    assert_eq!(project.clone.files(), clone);

    project.push("main", &[("unrelated.txt", "New.\n")]);
    project.writes_nothing(&WITH_COMMANDS).exits(0);
    project.is_settled();
    project.push("main", &[("alpha/README.md", "A conflict.\n")]);
    project.pr(&WITH_COMMANDS).exits(0).reports("alpha: updated").reports("beta: up to date");
}

#[test]
fn a_command_sees_no_token_and_does_not_run_in_a_preview() {
    let home = Sandbox::new(&[]);
    let dump = format!("['(env; git config --list) > {}']", home.path("seen").display());
    let project = with_commands(&dump);
    project.pr(&[&WITH_COMMANDS[..], &["--dry-run"]].concat()).exits(0);
    assert!(home.files().is_empty());

    let mut command = project.command(&WITH_COMMANDS);
    command.env("CI_URL", format!("https://ci:{}@forge.invalid", project.host.token()));
    command.envs([("GITLAB_TOKEN", "another-5ecret"), ("KEPT", "yes")]);
    command.envs([("GIT_CONFIG_COUNT", "1"), ("GIT_CONFIG_KEY_0", "a.b")]);
    project.run(command.env("GIT_CONFIG_VALUE_0", "encoded-5ecret")).exits(0);
    let seen = home.read("seen");
    assert!(seen.contains("KEPT=yes") && !seen.contains("5ecret"), "{seen}");
}

#[test]
fn a_failed_command_stops_only_its_own_pull_request() {
    let project =
        with_commands(r#"['test "$TFFIX_ROOTS" = beta || { echo no docs >&2; exit 3; }']"#);
    let run = project.pr(&WITH_COMMANDS).exits(2).reports("error: tffix/alpha: the `after-fix`");
    run.reports("3): no docs");
    assert_eq!(project.overview(), ["tffix/beta Open"]);
    assert_eq!(project.head("tffix/alpha"), None);
}

/// Its clone signs with a program that has only `key`, and is named by a relative path.
fn with_signer(key: &str) -> Project<FakeForge> {
    let project = Project::two_roots(FakeForge::github());
    let signer = r#"cat >/dev/null; [ "$3" = "KEY" ] || exit 1
printf '\n[GNUPG:] SIG_CREATED \n' >&2
printf -- '-----BEGIN PGP SIGNATURE-----\n\n%s\n-----END PGP SIGNATURE-----\n' "$3""#;
    script(&project.clone, ".git/signer", &signer.replace("KEY", key));
    project.clone.git(&["config", "gpg.program", ".git/signer"]);
    project.clone.git(&["config", "commit.gpgSign", "yes"]);
    project
}

fn signature(project: &Project<FakeForge>) -> Option<String> {
    let commit = project.visit("tffix/alpha").git(&["cat-file", "commit", "HEAD"]);
    let (_, rest) = commit.split_once("\ngpgsig -----BEGIN PGP SIGNATURE-----\n \n ")?;
    rest.lines().next().map(str::to_owned)
}

#[test]
fn a_commit_is_signed_as_the_clone_would_sign_it() {
    let project = with_signer("KEY");
    project.clone.git(&["config", "user.signingKey", "LOST"]);
    project.pr(&["--unsafe-fixes"]).exits(2).reports("cannot sign with the key");
    assert_eq!(project.head("tffix/alpha"), None);

    project.clone.git(&["config", "user.signingKey", "KEY"]);
    project.sync();
    assert_eq!(signature(&project).unwrap(), "KEY");
    project.is_settled().reports("tffix/alpha: up to date");
}

#[test]
fn a_key_that_no_setting_names_is_the_bots_or_the_users() {
    for key in ["tffix <tffix@tffix.invalid>", "Ops <ops@example.com>", "another"] {
        let project = with_signer(key);
        let mut command = project.command(&["--unsafe-fixes"]);
        command.envs([("GIT_COMMITTER_NAME", "Ops"), ("GIT_COMMITTER_EMAIL", "ops@example.com")]);
        let run = project.run(&mut command).exits(0);
        assert_eq!(signature(&project).as_deref(), Some(key).filter(|it| *it != "another"));
        assert_eq!(run.stderr.contains("is not signed"), key == "another");
    }
}

#[test]
fn a_rule_that_refuses_the_push_is_explained() {
    let project = Project::two_roots(FakeForge::github());
    project.sync();
    project.push("main", &[("alpha/main.tf", &UNSAFE.replace("server", "machine"))]);
    let home = Sandbox::new(&[]);
    let settings = project.host.store().bare().join("config");
    let (settings, hooks) = (settings.to_str().unwrap(), home.dir.to_str().unwrap());
    home.git(&["config", "--file", settings, "core.hooksPath", hooks]);
    for (said, advice) in [
        ("GH013: Repository rule violations found. Cannot force-push to this branch", "allow them"),
        ("GitLab: You are not allowed to force push code to a protected branch", "allow them"),
        (
            "GH006: Protected branch update failed. Commits must have verified signatures.",
            "gpgSign",
        ),
        ("GitLab: Commit must be signed with a GPG key", "gpgSign"),
        ("GitLab: You are not allowed to push code to protected branches", "exempt"),
    ] {
        script(&home, "pre-receive", &format!("echo '{said}' >&2; exit 1"));
        let run = project.pr(&["--unsafe-fixes"]).exits(2).reports("error: tffix/alpha: a rule");
        run.reports(advice).reports("`branch-prefix`").reports("tffix/beta: up to date");
    }
}
