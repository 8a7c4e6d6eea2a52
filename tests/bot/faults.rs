//! Servers that are slow, busy or broken, runs that are killed, and other people's doings.

use std::process::Stdio;
use std::sync::mpsc;
use std::time::Duration;

use serde_json::json;

use crate::fake_forge::{Entry, FakeForge, Fault, Reply};
use crate::project::{Host, Item, Project, SOUND, State, UNSAFE};

const BOTH_OPEN: [&str; 2] = ["tffix/alpha Open", "tffix/beta Open"];

fn on_both_forges() -> [Project<FakeForge>; 2] {
    [FakeForge::github(), FakeForge::gitlab()].map(Project::two_roots)
}

#[test]
fn rate_limits_and_server_errors_are_waited_out() {
    for project in on_both_forges() {
        let host = &project.host;
        let busy =
            |status| Fault::Instead(Reply::error(status, "Slow down").with("Retry-After", "0"));
        host.fail_once("GET", host.pulls_path(), busy(429));
        host.fail_once("GET", host.pulls_path(), Fault::Instead(Reply::error(502, "Bad gateway")));
        host.fail_once("POST", host.pulls_path(), busy(403));
        host.fail_once("POST", "git-receive-pack", Fault::Instead(Reply::error(503, "Down")));
        project.sync().reports("limits the rate of requests");
        assert_eq!(project.overview(), BOTH_OPEN);
    }
}

#[test]
fn a_long_rate_limit_ends_the_run() {
    let project = Project::two_roots(FakeForge::github());
    let spent = Reply::error(429, "Slow down").with("Retry-After", "3000");
    project.host.fail_once("POST", "/pulls", Fault::Instead(spent));
    project.pr(&["--unsafe-fixes"]).exits(2).reports("for 3000 s more");
    assert!(project.host.pulls().is_empty());
}

#[test]
fn a_write_whose_answer_is_lost_is_not_made_twice() {
    for project in on_both_forges() {
        let host = &project.host;
        host.fail_once("POST", host.pulls_path(), Fault::Hang(mpsc::channel().0));
        host.fail_once("POST", "/issues", Fault::After(Reply::error(500, "Oops")));
        project.pr(&["--unsafe-fixes", "--timeout", "3"]).exits(0);
        assert_eq!(project.overview(), BOTH_OPEN);
        assert_eq!(host.issues().len(), 1);
    }
}

#[test]
fn a_run_killed_after_any_write_is_completed_by_the_next() {
    let project = Project::two_roots(FakeForge::github());
    project.sync();
    let (renamed, settings) = (UNSAFE.replace("server", "machine"), "[bot]\nlabels = ['tf']\n");
    let edits = [("alpha/main.tf", SOUND), ("beta/main.tf", &renamed), ("gamma/main.tf", UNSAFE)];
    project.push("main", &[&edits[..], &[("tffix.toml", settings)]].concat());

    // Each run dies at its first write of a new kind, so that together they stop at every one.
    let (sender, hung) = mpsc::channel();
    let mut seen = Vec::new();
    project.host.fail(move |request| {
        let is_api = request.path.starts_with("/api/");
        let is_push = !is_api && request.is_write() && request.body.len() > 4;
        let is_new = is_api && request.is_write() && !seen.contains(&request.path);
        seen.extend(is_new.then(|| request.path.clone()));
        (is_push || is_new).then(|| Fault::Hang(sender.clone()))
    });
    let (mut kills, scratch) = (0, tempfile::tempdir().unwrap());
    loop {
        let mut command = project.command(&["--unsafe-fixes"]);
        let mut run = command.env("TMPDIR", scratch.path()).stderr(Stdio::null()).spawn().unwrap();
        while run.try_wait().unwrap().is_none() {
            if hung.recv_timeout(Duration::from_millis(50)).is_ok() {
                run.kill().unwrap();
                run.wait().unwrap();
            }
        }
        if run.wait().unwrap().success() {
            break;
        }
        kills += 1;
        assert!(kills < 20, "the runs make no progress");
    }
    assert!(kills >= 8, "{kills}");
    assert_eq!(project.overview(), ["tffix/alpha Closed", "tffix/beta Open", "tffix/gamma Open"]);
    assert!(project.pull("tffix/alpha").body.contains("no longer needed"));
    assert_eq!(project.head("tffix/alpha"), None);
    assert!(project.pull("tffix/beta").body.contains("machine"));
    assert_eq!(project.pull("tffix/gamma").labels, ["tf"]);
    assert!(project.dashboard("Open").contains("tffix/gamma"));
    project.is_settled();
}

#[test]
fn a_missing_permission_gets_one_message() {
    for end in ["/pulls", "git-receive-pack"] {
        let project = Project::two_roots(FakeForge::github());
        let refusal = Reply::error(403, "Resource not accessible by integration");
        project.host.fail(move |it| {
            (it.method == "POST" && it.path.ends_with(end)).then(|| Fault::Instead(refusal.clone()))
        });
        let run =
            project.pr(&["--unsafe-fixes"]).exits(2).reports("needs write access to contents");
        assert_eq!(run.stderr.lines().count(), 1, "{run:?}");
    }
}

#[test]
fn a_repository_that_cannot_be_seen_is_named() {
    let project = Project::two_roots(FakeForge::gitlab());
    project.pr(&["--repo", "acme/typo"]).exits(2).reports("no repository acme/typo");
}

#[test]
fn pull_requests_need_neither_issues_nor_labels_nor_drafts() {
    let project = Project::two_roots(FakeForge::github());
    project.push("main", &[("tffix.toml", "[bot]\nlabels = ['tf']\n")]);
    project.host.fail(|request| {
        let reply = match request.json()["draft"] == true {
            true => Reply::error(422, "Draft pull requests are not supported in this repository."),
            false => Reply::error(403, "Resource not accessible by integration"),
        };
        let is_refused = request.path.contains("/issues") || request.path.ends_with("graphql");
        (is_refused || reply.status == 422).then_some(Fault::Instead(reply))
    });
    project.sync().reports("could not add the labels").reports("could not keep the dashboard");
    assert_eq!(project.overview(), BOTH_OPEN);
    assert!(project.pull("tffix/alpha").title.starts_with("Draft: "));
    project.is_settled();
}

#[test]
fn a_push_during_the_run_is_not_overwritten() {
    let project = Project::two_roots(FakeForge::github());
    project.sync();
    let renamed = UNSAFE.replace("server", "machine");
    project.push("main", &[("alpha/main.tf", &renamed), ("beta/main.tf", &renamed)]);
    let (theirs, bare) = (project.head("main").unwrap(), project.host.store().bare());
    let mut race = Some((bare.join("refs/heads/tffix/alpha"), theirs.clone()));
    project.host.fail(move |request| {
        let (reference, commit) = race.take_if(|_| request.query.ends_with("git-receive-pack"))?;
        std::fs::write(reference, commit).unwrap();
        None
    });
    project.pr(&["--unsafe-fixes"]).exits(2).reports("error: tffix/alpha").reports("beta: updated");
    assert_eq!(project.head("tffix/alpha"), Some(theirs));
}

#[test]
fn markers_that_others_wrote_are_not_trusted() {
    for project in on_both_forges() {
        project.pr(&["--unsafe-fixes", "--max-new", "1"]).exits(0);
        let preview = project.pr(&["--unsafe-fixes", "--dry-run", "beta"]).exits(0).stdout;
        let marker = preview.lines().find(|line| line.starts_with("<!-- tffix:pr")).unwrap();
        let copy = |branch: &str, state, is_from_fork| {
            let (body, branch, base) = (marker.to_owned(), branch.to_owned(), "main".to_owned());
            let item = Item { body, branch, base, state, ..Item::default() };
            project.host.store().add(Entry { item, is_from_fork, ..Entry::default() }).item
        };
        let mut copies =
            vec![copy("tffix/beta", State::Closed, true), copy("tffix/beta", State::Open, true)];
        copies.extend([copy("feature", State::Closed, false), copy("feature", State::Open, false)]);
        project.host.store().entries[1].author = "stranger";
        let impostor = project.host.issues().remove(0);

        project.sync().reports("tffix/beta: opened").reports("dashboard: opened");
        assert_eq!(project.host.pulls()[1..5], copies);
        assert_eq!(project.host.issues()[0], impostor);
    }
}

#[test]
fn someone_elses_branch_of_the_same_name_is_left_alone() {
    let project = Project::two_roots(FakeForge::github());
    project.person.git(&["push", "--quiet", "origin", "main:tffix/alpha"]);
    project.sync().reports("tffix/alpha: left alone");
    assert_eq!(project.overview(), ["tffix/beta Open"]);
    assert_eq!(project.head("tffix/alpha"), project.head("main"));
}

#[test]
fn a_branch_that_gitlab_does_not_know_yet_is_waited_for() {
    let project = Project::two_roots(FakeForge::gitlab());
    let early = Reply::json(400, json!({"message": {"source_branch": ["does not exist"]}}));
    for _ in 0..4 {
        project.host.fail_once("POST", "/merge_requests", Fault::Instead(early.clone()));
    }
    project.sync();
    assert_eq!(project.overview(), BOTH_OPEN);
}

#[test]
fn a_box_that_is_ticked_during_a_run_stays_ticked() {
    let project = Project::two_roots(FakeForge::github());
    project.push("main", &[("tffix.toml", "[bot]\napproval = true\n")]);
    project.sync();
    let unticked = json!([{"number": 1, "body": project.host.issues()[0].body}]);
    project.tick(&project.host.issues()[0], "`tffix/beta`");
    project.host.fail_once("GET", "/issues", Fault::Instead(Reply::json(200, unticked)));
    project.push("main", &[("gamma/main.tf", UNSAFE)]);
    project.sync();
    assert!(project.host.pulls().is_empty() && project.dashboard("Awaiting").contains("gamma"));
    project.sync();
    assert_eq!(project.overview(), ["tffix/beta Open"]);
}

#[test]
fn approval_fails_without_a_dashboard() {
    let project = Project::two_roots(FakeForge::github());
    project.push("main", &[("tffix.toml", "[bot]\napproval = true\n")]);
    project.host.fail_once(
        "GET",
        "/issues",
        Fault::Instead(Reply::error(410, "Issues are disabled")),
    );
    project.pr(&["--unsafe-fixes"]).exits(2).reports("`approval` needs the dashboard issue");
    project.push("main", &[("tffix.toml", "[bot]\napproval = true\ndashboard = false\n")]);
    project.pr(&["--unsafe-fixes"]).exits(2).reports("which is switched off");
    assert!(project.host.pulls().is_empty());
}

#[test]
fn a_fix_stays_declined_when_the_repository_changes_its_owner() {
    let project = Project::two_roots(FakeForge::github());
    project.sync();
    project.host.close(&project.pull("tffix/alpha"));
    project.host.fail(|request| {
        let path = request.path.strip_prefix("/api/v3/repos/old/")?;
        let place = format!("/api/v3/repos/acme/{path}?{}", request.query);
        Some(Fault::Instead(Reply::error(301, "Moved").with("Location", place)))
    });
    project.pr(&["--unsafe-fixes", "--repo", "old/infra"]).exits(0).reports("alpha: declined");
}
