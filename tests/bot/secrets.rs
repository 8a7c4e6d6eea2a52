//! Where the token goes, and where it does not.

use crate::fake_forge::{FakeForge, Fault, Reply};
use crate::project::{Host, Project};
use crate::support::{Run, Sandbox};

#[test]
fn the_token_is_in_no_argument_and_no_file() {
    let project = Project::two_roots(FakeForge::github());
    let home = Sandbox::new(&[]);
    let store = format!("[credential]\nhelper = store --file {}\n", home.path("stored").display());
    home.write("gitconfig", store);
    let mut command = project.command(&["--unsafe-fixes"]);
    command.env("GIT_CONFIG_GLOBAL", home.path("gitconfig")).env("GIT_TRACE", home.path("trace"));
    project.run(command.env("TMPDIR", &home.dir)).exits(0);

    assert!(home.read("trace").contains("--force-with-lease=refs/heads/tffix/alpha:"));
    assert!(!home.read("trace").contains(project.host.token()));
    assert_eq!(home.files().into_keys().collect::<Vec<_>>(), ["gitconfig", "trace"]);
    assert!(!project.clone.read(".git/config").contains(project.host.token()));
}

#[test]
fn the_token_is_not_in_the_debug_log() {
    let project = Project::two_roots(FakeForge::github());
    let mut command = project.command(&["--unsafe-fixes"]);
    let run = Run::of(command.env("TFFIX_LOG", "debug"), "").exits(0).reports("\": accepted\n");
    assert!(!run.stderr.contains(project.host.token()));
}

#[test]
fn each_forges_own_variable_serves() {
    for (host, variable) in
        [(FakeForge::github(), "GITHUB_TOKEN"), (FakeForge::gitlab(), "GITLAB_TOKEN")]
    {
        let project = Project::two_roots(host);
        let mut command = project.command(&["--unsafe-fixes"]);
        project.run(command.env("TFFIX_TOKEN", "")).exits(2).reports(variable);
        project.run(command.env(variable, format!("{}\n", project.host.token()))).exits(0);
        assert_eq!(project.host.pulls().len(), 2);
    }
}

#[test]
fn the_token_outranks_what_ci_left_in_the_clone() {
    let project = Project::two_roots(FakeForge::gitlab());
    let url = project.host.clone_url().replace("://", "://gitlab-ci-token:job-5ecret@");
    project.clone.git(&["remote", "set-url", "origin", &url]);
    let key = format!("http.{}/.extraheader", project.host.url);
    project.clone.git(&["config", &key, "AUTHORIZATION: Basic eDp5"]);
    project.sync();
    assert_eq!(project.host.pulls().len(), 2);

    let preview = Run::of(project.command(&["--dry-run"]).env_remove("TFFIX_TOKEN"), "").exits(0);
    assert!(preview.stderr.contains("no access") && !preview.stderr.contains("job-5ecret"));
}

#[test]
fn an_ssh_origin_is_reached_with_the_token() {
    let project = Project::two_roots(FakeForge::github());
    project.clone.git(&["remote", "set-url", "origin", "git@127.0.0.1:acme/infra.git"]);
    let api = format!("{}/api/v3", project.host.url);
    let mut command = project.command(&["--unsafe-fixes", "--api-url", &api]);
    project.run(command.env("GIT_SSH_COMMAND", "false")).exits(0);
    assert_eq!(project.host.pulls().len(), 2);
}

#[test]
fn the_token_follows_no_link_and_no_redirect_to_another_server() {
    let (project, other) = (Project::two_roots(FakeForge::github()), FakeForge::github());
    project.host.store().public_url.clone_from(&other.url);
    project.sync();
    project.is_settled();

    let moved = |to: String| Fault::Instead(Reply::error(301, "Moved").with("Location", to));
    let here = format!("{}/api/v3/repos/acme/infra", project.host.url);
    project.host.fail_once("GET", "/infra", moved(here));
    project.is_settled();
    project.host.fail_once(
        "GET",
        "/infra",
        moved(format!("{}/api/v3/repos/acme/infra", other.url)),
    );
    project.pr(&[]).exits(2).reports("the token is not sent");
    assert!(other.store().log.is_empty());

    let elsewhere = format!("{}/info/refs?service=git-upload-pack", other.clone_url());
    project.host.fail_once("GET", "/info/refs", moved(elsewhere));
    project.pr(&[]).exits(2);
    let log = other.store().log.clone();
    assert!(!log.is_empty() && log.iter().all(|(it, _)| it.header("authorization").is_empty()));
}

#[test]
fn a_token_that_the_server_echoes_is_hidden() {
    let project = Project::two_roots(FakeForge::gitlab());
    let echo = Reply::error(400, &format!("bad request from {}", project.host.token()));
    project.host.fail_once("POST", "/merge_requests", Fault::Instead(echo));
    project
        .pr(&["--unsafe-fixes"])
        .exits(2)
        .reports("bad request from ***")
        .reports("beta: opened");
}
