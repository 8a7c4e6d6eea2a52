//! The life of a pull request, which is the same on every forge.

use crate::project::{APP, CALLER, Host, Project, SOUND, State, UNSAFE};
use crate::support::Run;

/// A module that runs each scenario on a forge from `$host`.
macro_rules! scenarios {
    ($forge:ident, $host:path) => {
        crate::life_cycle::scenarios!(
            $forge,
            $host,
            life_cycle::two_roots_get_two_drafts_and_a_rerun_writes_nothing,
            life_cycle::a_closed_one_stays_closed_until_the_fix_changes,
            life_cycle::an_edited_branch_survives,
            life_cycle::each_merges_alone_and_leaves_nothing_to_fix,
            life_cycle::a_changed_or_conflicting_fix_is_regenerated,
            life_cycle::one_that_is_not_needed_closes_and_may_return,
            life_cycle::nothing_closes_because_a_file_is_broken,
            life_cycle::a_narrower_run_closes_nothing,
            life_cycle::roots_that_share_a_module_get_one_safe_pull_request,
            life_cycle::limits_labels_reviewers_and_commit_style_are_settings,
            life_cycle::a_newer_marker_is_left_alone,
            life_cycle::a_closed_dashboard_stays_closed,
            life_cycle::a_bad_token_gets_one_message,
            life_cycle::commits_by_ignored_authors_freeze_nothing,
            life_cycle::packs_and_rules_get_pull_requests,
            life_cycle::a_branch_in_the_way_is_named,
            boxes::a_ticked_box_hands_an_edited_branch_back,
            boxes::a_deleted_branch_declines_until_its_box_is_ticked,
            boxes::with_approval_only_what_is_ticked_opens,
            boxes::a_tick_outlasts_a_run_that_misses_its_fix,
            boxes::a_tick_is_for_its_own_fix_where_two_share_a_branch,
            boxes::a_strangers_dashboard_approves_nothing,
            history::what_the_last_release_left_is_taken_over,
            history::what_lies_under_later_history_still_counts,
            history::a_fix_stays_declined_when_its_first_root_leaves
        );
    };
    ($forge:ident, $host:path, $($module:ident::$scenario:ident),+) => {
        mod $forge {
            $(#[test]
            fn $scenario() {
                crate::$module::$scenario($host());
            })+
        }
    };
}
pub(crate) use scenarios;

const BOTH_OPEN: [&str; 2] = ["tffix/alpha Open", "tffix/beta Open"];

fn renamed() -> String {
    UNSAFE.replace("server", "machine")
}

pub fn two_roots_get_two_drafts_and_a_rerun_writes_nothing(host: impl Host) {
    let project = Project::two_roots(host);
    project.sync().reports("tffix/alpha: opened");
    assert_eq!(project.overview(), BOTH_OPEN);
    for root in ["alpha", "beta"] {
        let pull = project.pull(&format!("tffix/{root}"));
        assert!(pull.is_draft && pull.title.ends_with(root) && pull.base == "main", "{pull:?}");
        assert!(pull.body.contains("**Unsafe**") && pull.body.contains("`terraform_data.alarm`"));
        let changed = project.visit(&pull.branch).git(&["diff", "--name-only", "main", "HEAD"]);
        assert_eq!(changed, format!("{root}/main.tf"));
        assert!(project.dashboard("Open").contains(&pull.branch));
    }
    project.is_settled().reports("tffix/beta: up to date");

    let moved_down = format!("# Alarms.\n\n{UNSAFE}");
    project.push("main", &[("alpha/main.tf", &moved_down), ("README.md", "Unrelated.\n")]);
    project.is_settled();
}

pub fn a_closed_one_stays_closed_until_the_fix_changes(host: impl Host) {
    let project = Project::two_roots(host);
    project.sync();
    project.host.close(&project.pull("tffix/alpha"));
    project.sync().reports("tffix/alpha: declined");
    assert!(project.dashboard("Declined").contains("tffix/alpha"));

    project.person.git(&["push", "--quiet", "origin", ":tffix/alpha"]);
    project.push("main", &[("alpha/main.tf", &format!("# Alarms.\n\n{UNSAFE}"))]);
    project.is_settled();
    assert_eq!(project.overview(), ["tffix/alpha Closed", "tffix/beta Open"]);

    project.push("main", &[("alpha/main.tf", &renamed())]);
    project.sync();
    assert_eq!(project.overview(), ["tffix/alpha Closed", "tffix/beta Open", "tffix/alpha Open"]);
}

pub fn an_edited_branch_survives(host: impl Host) {
    let project = Project::two_roots(host);
    project.sync();
    project.push("tffix/alpha", &[("alpha/notes.txt", "Mine.\n")]);
    // An amended commit still has the bot's author and message.
    project.visit("tffix/beta").write("beta/notes.txt", "Mine.\n");
    project.person.git(&["add", "--all"]);
    project.person.git(&["commit", "--quiet", "--amend", "--no-edit"]);
    project.person.git(&["push", "--quiet", "--force", "origin", "HEAD:tffix/beta"]);
    let heads = || ["tffix/alpha", "tffix/beta"].map(|branch| project.head(branch));
    let edited = heads();

    project.push("main", &[("alpha/main.tf", &renamed()), ("beta/main.tf", SOUND)]);
    project.sync().reports("someone else's commit");
    assert_eq!(heads(), edited);
    assert_eq!(project.overview(), BOTH_OPEN);
    project.is_settled();
}

pub fn each_merges_alone_and_leaves_nothing_to_fix(host: impl Host) {
    let project = Project::two_roots(host);
    project.sync();
    project.host.merge(&project.pull("tffix/beta"));
    project.visit("main").tffix(&["--check", "beta"]).exits(0);
    project.person.tffix(&["--check", "alpha"]).exits(1);
    let waiting = project.head("tffix/alpha");
    project.sync();
    assert_eq!(project.head("tffix/alpha"), waiting);

    project.host.merge(&project.pull("tffix/alpha"));
    project.visit("main").tffix(&["--check"]).exits(0);
    project.sync();
    assert_eq!(project.overview(), ["tffix/alpha Merged", "tffix/beta Merged"]);
    assert!(project.host.issues()[0].body.contains("nothing to fix"));
    project.is_settled();
}

pub fn a_changed_or_conflicting_fix_is_regenerated(host: impl Host) {
    let project = Project::two_roots(host);
    project.sync();
    // The same lines change in beta, but a new line now touches them.
    let touching = UNSAFE.replace("  for_each", "  # One for each server.\n  for_each");
    project.push("main", &[("alpha/main.tf", &renamed()), ("beta/main.tf", &touching)]);
    project.sync().reports("tffix/alpha: updated").reports("tffix/beta: updated");
    assert_eq!(project.overview(), BOTH_OPEN);
    for branch in ["tffix/alpha", "tffix/beta"] {
        assert_eq!(Some(project.visit(branch).git(&["rev-parse", "HEAD^"])), project.head("main"));
    }
    let pull = project.pull("tffix/alpha");
    assert!(pull.is_draft && pull.body.contains("terraform_data.machine.id"), "{pull:?}");
    project.is_settled();
}

pub fn one_that_is_not_needed_closes_and_may_return(host: impl Host) {
    let project = Project::two_roots(host);
    project.sync();
    project.push("main", &[("alpha/main.tf", SOUND)]);
    project.sync();
    let pull = project.pull("tffix/alpha");
    assert_eq!((pull.state, pull.comments.len()), (State::Closed, 1));
    assert!(pull.comments[0].contains("no longer needed"), "{pull:?}");
    assert_eq!(project.head("tffix/alpha"), None);
    project.is_settled();

    project.push("main", &[("alpha/main.tf", UNSAFE)]);
    project.sync();
    assert_eq!(project.overview(), ["tffix/alpha Closed", "tffix/beta Open", "tffix/alpha Open"]);
}

pub fn nothing_closes_because_a_file_is_broken(host: impl Host) {
    let outer = "module \"inner\" {\n  source = \"../inner\"\n}\n";
    let project = Project::new(
        host,
        &[
            ("alpha/main.tf", UNSAFE),
            ("beta/main.tf", UNSAFE),
            ("gamma/main.tf", "module \"outer\" {\n  source = \"../outer\"\n}\n"),
            ("outer/main.tf", outer),
            ("inner/main.tf", UNSAFE),
        ],
    );
    project.sync();
    let broken = "resource \"a\" {\n";
    let edits = [("alpha/more.tf", broken), ("outer/main.tf", broken), ("beta/main.tf", SOUND)];
    project.push("main", &edits);
    project.pr(&["--unsafe-fixes"]).exits(2).reports("error: alpha/more.tf:");
    assert_eq!(project.overview(), ["tffix/alpha Open", "tffix/beta Closed", "tffix/gamma Open"]);
    assert!(project.dashboard("Could not be read").contains("alpha/more.tf"));
}

pub fn a_narrower_run_closes_nothing(host: impl Host) {
    let project = Project::two_roots(host);
    project.sync();
    let pulls = project.host.pulls();
    for args in [
        &[][..],
        &["--unsafe-fixes", "alpha"],
        &["--unsafe-fixes", "--exclude", "beta"],
        &["--unsafe-fixes", "--skip", "static-keys"],
    ] {
        project.pr(args).exits(0).reports("tffix/beta: left alone");
        assert_eq!(project.host.pulls(), pulls, "{args:?}");
    }
}

pub fn roots_that_share_a_module_get_one_safe_pull_request(host: impl Host) {
    let hopeless = "resource \"terraform_data\" \"a\" {}\n\nresource \"terraform_data\" \"b\" {\n  \
                    count = length(terraform_data.a.id)\n}\n";
    let project = Project::new(
        host,
        &[
            ("prod/main.tf", CALLER),
            ("test/main.tf", CALLER),
            ("modules/app/main.tf", APP),
            ("modules/app/names.txt", "a,b"),
            ("risky/main.tf", UNSAFE),
            ("hopeless/main.tf", hopeless),
        ],
    );
    project.pr(&[]).exits(0).reports("--unsafe-fixes");
    assert_eq!(project.overview(), ["tffix/prod Open"]);
    let pull = project.pull("tffix/prod");
    assert!(!pull.is_draft && pull.body.contains("**Safe.**"), "{pull:?}");
    project.visit("tffix/prod").tffix(&["--check", "prod", "test", "modules"]).exits(0);
    assert!(project.dashboard("Held back").contains("risky/main.tf"));
    assert!(project.dashboard("Unfixable").contains("hopeless/main.tf"));

    // A new caller sorts first and brings an unsafe fix of its own.
    project.push("main", &[("dev/main.tf", CALLER), ("dev/alarm.tf", UNSAFE)]);
    project.sync();
    assert_eq!(project.overview(), ["tffix/prod Open", "tffix/risky Open"]);
    assert!(project.pull("tffix/prod").is_draft);
    project.is_settled();
}

pub fn limits_labels_reviewers_and_commit_style_are_settings(host: impl Host) {
    let settings = r#"[bot]
max-open = 2
max-new = 1
labels = ["terraform", "needs review"]
reviewers = ["nobody", "reviewer"]
commit-author = "Infra Bot <infra@example.invalid>"
commit-message = "fix(tf): {summary}"
"#;
    let roots = ["alpha/main.tf", "beta/main.tf", "gamma/main.tf"].map(|name| (name, UNSAFE));
    let project = Project::new(host, &roots);
    project.push("main", &[("tffix.toml", settings)]);
    project.sync().reports("warning: could not request the reviews");
    assert_eq!(project.overview(), ["tffix/alpha Open"]);
    let mut pull = project.pull("tffix/alpha");
    pull.labels.sort();
    assert_eq!(pull.labels, ["needs review", "terraform"]);
    assert_eq!(pull.reviewers, ["reviewer"]);
    assert!(pull.is_draft && pull.title.contains("fix(tf): give"), "{pull:?}");
    let commit = project.visit("tffix/alpha").git(&["log", "-1", "--format=%an <%ae> %s"]);
    assert!(commit.starts_with("Infra Bot <infra@example.invalid> fix(tf): give"), "{commit}");

    project.sync();
    project.is_settled().reports("tffix/gamma: waiting");
    assert_eq!(project.overview(), BOTH_OPEN);
    assert!(project.dashboard("Waiting").contains("tffix/gamma"));
}

pub fn a_newer_marker_is_left_alone(host: impl Host) {
    let project = Project::two_roots(host);
    project.sync();
    for pull in project.host.pulls() {
        project.host.set_body(&pull, &pull.body.replace("tffix:pr v1", "tffix:pr v2"));
    }
    let state = || (project.host.pulls(), project.head("tffix/alpha"));
    let before = state();
    project.push("main", &[("alpha/main.tf", &renamed()), ("beta/main.tf", SOUND)]);
    project.sync().reports("a newer tffix");
    assert_eq!(state(), before);
}

pub fn a_closed_dashboard_stays_closed(host: impl Host) {
    let project = Project::two_roots(host);
    project.sync();
    project.host.close(&project.host.issues()[0]);
    project.is_settled();
}

pub fn a_bad_token_gets_one_message(host: impl Host) {
    let project = Project::two_roots(host);
    let run = Run::of(project.command(&["--unsafe-fixes"]).env("TFFIX_TOKEN", "expired-3f9a"), "");
    let run = run.exits(2).reports("the token in TFFIX_TOKEN is wrong or has expired");
    assert_eq!(run.stderr.lines().count(), 1, "{run:?}");
    assert!(!run.stderr.contains("expired-3f9a"));
    assert!(project.host.pulls().is_empty());
}

pub fn commits_by_ignored_authors_freeze_nothing(host: impl Host) {
    let project = Project::two_roots(host);
    project.push("main", &[("tffix.toml", "[bot]\nignored-authors = ['Docs@example.invalid']\n")]);
    project.sync();
    let document = |branch: &str, text: &str| {
        project.visit(branch).write("README.md", text);
        project.person.git(&["add", "--all"]);
        project.person.git(&["-c", "user.email=docs@example.invalid", "commit", "-qm", "Docs"]);
        project.person.git(&["push", "--quiet", "origin", &format!("HEAD:{branch}")]);
    };
    project.push("tffix/beta", &[("notes.txt", "Mine.\n")]);
    for (branch, text) in [("tffix/beta", "1"), ("tffix/alpha", "1"), ("tffix/alpha", "2")] {
        document(branch, text);
    }
    let heads = || ["tffix/alpha", "tffix/beta"].map(|branch| project.head(branch));
    let documented = heads();
    project.sync().reports("tffix/alpha: up to date").reports("tffix/beta: left alone");
    assert_eq!(heads(), documented);

    project.push("main", &[("alpha/main.tf", &renamed()), ("beta/main.tf", &renamed())]);
    project.sync().reports("tffix/alpha: updated").reports("tffix/beta: left alone");

    // A person's amendment keeps the author.
    document("tffix/alpha", "3");
    project.person.write("notes.txt", "Mine.\n");
    project.person.git(&["add", "--all"]);
    project.person.git(&["commit", "--quiet", "--amend", "--no-edit", "--date=2020-01-01T00:00Z"]);
    project.person.git(&["push", "--quiet", "--force", "origin", "HEAD:tffix/alpha"]);
    project.sync().reports("tffix/alpha: left alone");
}

pub fn packs_and_rules_get_pull_requests(host: impl Host) {
    let rule = "codemod \"house\" {\n  rewrite {\n    from = lookup(_map, _key)\n    to = _map[_key]\n  }\n}\n";
    let lookup =
        "variable \"tags\" {}\n\noutput \"team\" {\n  value = lookup(var.tags, \"team\")\n}\n";
    let aws = "resource \"aws_eip\" \"nat\" {\n  vpc = true\n}\n\n\
               resource \"aws_flow_log\" \"all\" {\n  log_group_name = \"flows\"\n}\n";
    let files = [
        ("tffix.toml", "rules = ['rules']\nonly = ['house', 'aws-6']\n"),
        ("rules/house.tffix.hcl", rule),
        ("envs/app/main.tf", lookup),
        ("network/main.tf", aws),
    ];
    let project = Project::new(host, &files);
    project.pr(&[]).exits(0);
    let [own, pack] = &project.host.pulls()[..] else { panic!("{:?}", project.overview()) };
    assert_eq!(own.title, "Apply house to `output.team` in envs/app");
    assert!(!own.is_draft && own.body.contains("tffix proved"), "{}", own.body);
    assert_eq!(pack.title, "Apply aws-6 to `aws_eip.nat` in network");
    assert!(pack.body.contains("left to you:\n\n- `aws_flow_log.all`"), "{}", pack.body);
    assert!(project.dashboard("Unfixable").contains("`aws_flow_log.all`"));
    project.writes_nothing(&[]).exits(0);

    project.host.merge(pack);
    assert!(project.visit("main").read("network/main.tf").contains("domain = \"vpc\""));
    project.push("main", &[("envs/app/main.tf", SOUND)]);
    project.pr(&[]).exits(0).reports("no longer needed");
    assert_eq!(project.host.pulls().len(), 2);
}

pub fn a_branch_in_the_way_is_named(host: impl Host) {
    let project = Project::two_roots(host);
    project.person.git(&["push", "--quiet", "origin", "main:tffix"]);
    let run = project.pr(&["--unsafe-fixes"]).exits(2).reports("beside the branch `tffix`: rename");
    assert_eq!(run.stderr.lines().count(), 1, "{run:?}");
    project.push("main", &[("tffix.toml", "[bot]\nbranch-prefix = 'tffix-'\n")]);
    project.person.git(&["push", "--quiet", "origin", "main:tffix-alpha/old"]);
    project.pr(&["--unsafe-fixes"]).exits(2).reports("beside the branch `tffix-alpha/old`");
    assert_eq!(project.overview(), ["tffix-beta Open"]);
}
