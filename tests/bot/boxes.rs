//! What people ask for by ticking a box, which is the same on every forge.

use crate::project::{Host, Project, SOUND, State, UNSAFE};

pub fn a_ticked_box_hands_an_edited_branch_back(host: impl Host) {
    let project = Project::two_roots(host);
    project.sync();
    for branch in ["tffix/alpha", "tffix/beta"] {
        project.push(branch, &[("notes.txt", "Mine.\n")]);
    }
    project.push("main", &[("beta/main.tf", SOUND)]);
    project.sync().reports("tffix/alpha: left alone").reports("tffix/beta: left alone");

    project.host.pulls().iter().for_each(|pull| project.tick(pull, "regenerate"));
    project.sync().reports("tffix/alpha: updated").reports("tffix/beta: closed");
    assert_eq!(project.overview(), ["tffix/alpha Open", "tffix/beta Closed"]);
    assert_eq!(
        Some(project.visit("tffix/alpha").git(&["rev-parse", "HEAD^"])),
        project.head("main")
    );
    assert!(project.pull("tffix/alpha").body.contains("\n- [ ] "));
    project.is_settled().reports("tffix/alpha: up to date");
}

pub fn a_deleted_branch_declines_until_its_box_is_ticked(host: impl Host) {
    let project = Project::two_roots(host);
    project.sync();
    project.person.git(&["push", "--quiet", "origin", ":tffix/alpha"]);
    project.push("tffix/beta", &[("notes.txt", "Mine.\n")]);
    project.host.close(&project.pull("tffix/beta"));
    project.host.wait_until(&|| project.pull("tffix/alpha").state == State::Closed);
    project.sync().reports("tffix/alpha: declined").reports("tffix/beta: declined");

    project.tick(&project.host.issues()[0], "`tffix/alpha`");
    project.sync().reports("tffix/alpha: opened").reports("tffix/beta: declined");
    assert!(!project.dashboard("Declined").contains("tffix/alpha"));
    project.is_settled();

    // The tick is spent, and nobody's commit is lost.
    let edited = project.head("tffix/beta");
    project.host.close(&project.pull("tffix/alpha"));
    project.tick(&project.host.issues()[0], "`tffix/beta`");
    project.sync().reports("tffix/alpha: declined").reports("tffix/beta: opened");
    assert_eq!(project.head("tffix/beta"), edited);
}

pub fn with_approval_only_what_is_ticked_opens(host: impl Host) {
    let roots = ["alpha/main.tf", "beta/main.tf", "gamma/main.tf"].map(|name| (name, UNSAFE));
    let project = Project::new(host, &roots);
    project.push("main", &[("tffix.toml", "[bot]\napproval = true\nmax-new = 1\n")]);
    project.sync().reports("tffix/alpha: waiting for approval");
    assert_eq!((project.overview(), project.head("tffix/alpha")), (vec![], None));
    assert_eq!(project.dashboard("Awaiting approval").matches("- [ ] ").count(), 3);
    project.is_settled();

    for branch in ["`tffix/beta`", "`tffix/gamma`"] {
        project.tick(&project.host.issues()[0], branch);
    }
    project.sync();
    assert_eq!(project.overview(), ["tffix/beta Open"]);
    assert!(project.dashboard("Ticked").contains("- [x] `tffix/gamma`"));
    project.sync();
    assert_eq!(project.overview(), ["tffix/beta Open", "tffix/gamma Open"]);

    project.push("main", &[("beta/main.tf", &UNSAFE.replace("server", "machine"))]);
    project.sync().reports("tffix/beta: updated");
    assert!(project.dashboard("Awaiting approval").contains("- [ ] `tffix/alpha`"));
}

pub fn a_tick_outlasts_a_run_that_misses_its_fix(host: impl Host) {
    let project = Project::two_roots(host);
    project.push("main", &[("tffix.toml", "[bot]\napproval = true\n"), ("gamma/main.tf", UNSAFE)]);
    project.sync();
    for branch in ["`tffix/beta`", "`tffix/gamma`"] {
        project.tick(&project.host.issues()[0], branch);
    }
    for narrower in [&["--unsafe-fixes", "alpha"][..], &["--unsafe-fixes", "--only=aws-6"], &[]] {
        project.pr(narrower).exits(0);
        assert_eq!(project.dashboard("Ticked").matches("- [x] ").count(), 2, "{narrower:?}");
        project.writes_nothing(narrower).exits(0);
    }
    project.push("main", &[("beta/main.tf", "resource {"), ("gamma/main.tf", "resource {")]);
    project.pr(&["--unsafe-fixes"]).exits(2);
    assert!(project.host.pulls().is_empty());

    project.push("main", &[("beta/main.tf", UNSAFE), ("gamma/main.tf", SOUND)]);
    project.sync();
    assert_eq!(project.overview(), ["tffix/beta Open"]);
    assert!(!project.host.issues()[0].body.contains("[x]"));
}

pub fn a_tick_is_for_its_own_fix_where_two_share_a_branch(host: impl Host) {
    let rule = r#"codemod "house" {
  opt_in = true
  safe   = true

  rewrite {
    from = upper(_text)
    to   = title(_text)
  }
}
"#;
    let project = Project::two_roots(host);
    let files = [
        ("tffix.toml", "rules = ['house.tffix.hcl']\n[bot]\napproval = true\n"),
        ("house.tffix.hcl", rule),
        ("alpha/outputs.tf", "output \"name\" {\n  value = upper(terraform_data.server.id)\n}\n"),
    ];
    project.push("main", &files);
    project.pr(&["--only=house"]).exits(0);
    project.tick(&project.host.issues()[0], "`tffix/alpha`");

    project.sync().reports("tffix/alpha: waiting for approval");
    assert!(project.dashboard("Awaiting approval").contains("- [ ] `tffix/alpha`"));
    assert!(project.dashboard("Ticked").contains("- [x] `tffix/alpha`: Apply house"));
    project.is_settled();

    project.pr(&["--only=house"]).exits(0).reports("tffix/alpha: opened");
    assert!(project.pull("tffix/alpha").title.starts_with("Apply house"));
    assert!(!project.host.issues()[0].body.contains("[x]"));
}

pub fn a_strangers_dashboard_approves_nothing(host: impl Host) {
    let project = Project::two_roots(host);
    project.push("main", &[("tffix.toml", "[bot]\napproval = true\n")]);
    project.sync();
    let mut forged = project.host.issues().remove(0);
    project.host.close(&forged);
    forged.body = forged.body.replace("- [ ]", "- [x]");
    project.host.open_as("stranger", &forged);
    project.is_settled().reports("until someone reopens the dashboard");
    assert!(project.host.pulls().is_empty());
}
