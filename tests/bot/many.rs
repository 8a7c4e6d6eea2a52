//! Many repositories in one run, and repositories with much history.

use crate::fake_forge::{Entry, FakeForge, Fault, Reply};
use crate::project::{Host, Item, Project, State, UNSAFE};
use crate::support::{Run, Sandbox};

fn without_a_clone(project: &Project<FakeForge>, folder: &Sandbox, args: &[&str]) -> Run {
    let version = if project.host.kind() == "github" { "v3" } else { "v4" };
    let mut command = project.command(&["--unsafe-fixes"]);
    command.args(args).args(["--api-url", &format!("{}/api/{version}", project.host.url)]);
    let above = folder.dir.parent().unwrap();
    project.run(command.current_dir(&folder.dir).env("GIT_CEILING_DIRECTORIES", above))
}

/// Each row of the closing table, with single spaces.
fn table(run: &Run) -> Vec<String> {
    let rows = run.stderr.lines().skip_while(|line| !line.starts_with("repository "));
    rows.map(|row| Vec::from_iter(row.split_whitespace().take(9)).join(" ")).collect()
}

#[test]
fn an_owners_repositories_need_no_clone_and_one_that_fails_stops_no_other() {
    for project in [FakeForge::github(), FakeForge::gitlab()].map(Project::two_roots) {
        let folder = Sandbox::new(&[]);
        let run = without_a_clone(&project, &folder, &["--org", "acme"]).exits(2);
        let expected = [
            "repository opened updated closed waiting unchanged result",
            "acme/copy 0 0 0 0 0 skipped: a fork",
            "acme/gone 0 0 0 0 0 failed: there is",
            "acme/infra 2 0 0 0 0 ok",
            "acme/old 0 0 0 0 0 skipped: archived",
        ];
        assert_eq!(table(&run), expected);
        assert!(folder.files().is_empty());
        project.is_settled().reports("tffix/beta: up to date");

        let args = ["--org", "nobody", "--repo", "acme/infra", "--repo", "acme/infra/"];
        let run = without_a_clone(&project, &folder, &args).exits(2).reports("no repository that");
        assert_eq!(table(&run)[2..], ["acme/infra 0 0 0 0 2 ok"]);
    }
}

#[test]
fn without_a_clone_paths_are_the_repositorys_and_files_are_the_users() {
    let project = Project::two_roots(FakeForge::github());
    let folder = Sandbox::new(&[("all.toml", "[bot]\nbranch-prefix = 'fix/'\n")]);
    let args = ["--repo", "acme/infra", "--config", "all.toml", "beta"];
    let preview =
        without_a_clone(&project, &folder, &[&args[..], &["--dry-run"]].concat()).exits(0);
    assert!(
        preview.stdout.starts_with("Repository: acme/infra\n\nBranch: fix/beta"),
        "{preview:?}"
    );
    assert!(project.host.pulls().is_empty());
    without_a_clone(&project, &folder, &args).exits(0);
    assert_eq!(project.overview(), ["fix/beta Open"]);

    let with_state = ["--repo", "acme/infra", "--state", "all.toml"];
    without_a_clone(&project, &folder, &with_state).exits(2).reports("--state needs a clone");
    without_a_clone(&project, &folder, &["--repo", "acme"]).exits(2).reports("an owner to --org");
}

fn requests(project: &Project<FakeForge>) -> usize {
    project.host.store().log.clear();
    project.sync();
    project.host.store().log.iter().filter(|(it, _)| it.path.starts_with("/api/")).count()
}

/// With a declined fix and a closed dashboard.
fn with_a_past(forge: FakeForge) -> Project<FakeForge> {
    let project = Project::two_roots(forge);
    project.sync();
    project.host.close(&project.pull("tffix/alpha"));
    project.person.git(&["push", "--quiet", "origin", ":tffix/alpha"]);
    project.host.close(&project.host.issues()[0]);
    project
}

/// Closed pull requests and issues, in equal numbers.
fn add_history(project: &Project<FakeForge>, count: u64, title: &str) {
    let entries = &mut project.host.store().entries;
    let first = entries.len() as u64 + 1;
    entries.extend((first..first + count).map(|number| {
        let branch = if number % 2 == 0 { format!("feature-{number}") } else { String::new() };
        let (title, state) = (title.to_owned(), State::Closed);
        let item = Item { number, title, branch, state, ..Item::default() };
        Entry { item, author: "person", ..Entry::default() }
    }));
}

#[test]
fn requests_do_not_grow_with_history() {
    for project in [FakeForge::github(), FakeForge::gitlab()].map(with_a_past) {
        let (before, overview) = (requests(&project), project.overview());
        add_history(&project, 5000, "Other work");
        assert_eq!(requests(&project), before);
        assert_eq!(project.overview()[..2], overview);
        assert_eq!(project.host.store().entries.len(), 5003);
    }
}

#[test]
fn requests_do_not_grow_with_the_issues_that_mention_tffix() {
    let count = |history| {
        let project = with_a_past(FakeForge::gitlab());
        add_history(&project, history, "Run tffix");
        requests(&project)
    };
    assert_eq!(count(100), count(5000));
}

#[test]
fn a_closed_dashboard_is_found_in_as_few_requests_where_search_is_refused() {
    for project in [FakeForge::github(), FakeForge::gitlab()].map(with_a_past) {
        project.host.fail(|request| {
            let searches = request.parameter("q").or(request.parameter("search")).is_some();
            searches.then(|| Fault::Instead(Reply::error(403, "Search is switched off")))
        });
        let before = requests(&project);
        add_history(&project, 5000, "Other work");
        assert_eq!(requests(&project), before);
        assert!(!project.is_settled().stderr.contains("warning"));
        assert_eq!(project.host.store().entries.len(), 5003);
    }
}

#[test]
fn requests_do_not_grow_with_the_branches_that_merges_leave() {
    let project = Project::two_roots(FakeForge::github());
    project.sync();
    project.host.merge(&project.pull("tffix/alpha"));
    project.host.close(&project.pull("tffix/beta"));
    project.sync();
    let (before, merged) = (requests(&project), project.head("tffix/alpha").unwrap());
    let branches = project.host.store().bare().join("refs/heads/tffix");
    (0..20).for_each(|it| std::fs::write(branches.join(format!("root-{it}")), &merged).unwrap());
    assert_eq!(requests(&project), before);
}

#[test]
fn requests_do_not_grow_with_the_fixes_that_wait() {
    let count = |roots: usize| {
        let names = Vec::from_iter((0..roots).map(|it| format!("root-{it:03}/main.tf")));
        let files = Vec::from_iter(names.iter().map(|name| (&**name, UNSAFE)));
        let project = Project::new(FakeForge::github(), &files);
        project.push("main", &[("tffix.toml", "[bot]\nmax-new = 1\n")]);
        requests(&project)
    };
    assert_eq!(count(60), count(120));
}

#[test]
fn a_dashboard_that_is_cut_keeps_its_ticks_and_what_was_declined() {
    let name = |it| format!("root-{it:03}-{}/main.tf", "x".repeat(150));
    let names = Vec::from_iter((0..200).map(name));
    let files = Vec::from_iter(names.iter().map(|name| (&**name, UNSAFE)));
    let project = Project::new(FakeForge::github(), &files);
    project.push("main", &[("tffix.toml", "[bot]\napproval = true\nmax-new = 1\n")]);
    project.sync();
    for root in ["root-001", "root-002", "root-003"] {
        project.tick(&project.host.issues()[0], root);
    }
    project.sync();
    project.host.close(&project.host.pulls()[0]);
    project.sync();
    assert!(project.dashboard("Awaiting approval").contains("Cut to fit"));
    assert!(project.dashboard("Declined").contains("- [ ] `tffix/root-001"));
    assert!(project.dashboard("Ticked").contains("- [x] `tffix/root-003"));
}
