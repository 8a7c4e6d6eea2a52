//! What earlier runs and earlier releases have left, which is the same on every forge.

use crate::project::{Host, Item, Project, SOUND, UNSAFE};
use crate::support::{Run, Sandbox};

/// What the release `9d43546` left: each is a branch, a title and a body. Someone has added to the
/// second, and closed the fourth and deleted its branch.
const RELEASED: [&str; 5] = [
    include_str!("released/1-alpha.txt"),
    include_str!("released/2-beta.txt"),
    include_str!("released/3-envs-prod.txt"),
    include_str!("released/4-gamma.txt"),
    include_str!("released/5-dashboard.txt"),
];

pub fn what_the_last_release_left_is_taken_over(host: impl Host) {
    let person = Sandbox::new(&[]);
    person.git(&["init", "--quiet", "--initial-branch=main"]);
    let branches = include_str!("released/branches.fast-export");
    Run::of(person.command("git").args(["fast-import", "--quiet"]), branches).exits(0);
    person.git(&["reset", "--quiet", "--hard"]);
    let project = Project::of(host, person);
    project.person.git(&["push", "--quiet", "origin", "--all", "--no-verify"]);
    project.person.git(&["push", "--quiet", "origin", "tffix/alpha:refs/heads/tffix/gamma"]);
    project.host.pulls();
    for sample in RELEASED {
        let [branch, title, body] = Vec::from_iter(sample.splitn(3, '\n'))[..] else { panic!() };
        let [branch, title, body, base] = [branch, title, body, "main"].map(str::to_owned);
        project.host.open_as("bot", &Item { branch, title, body, base, ..Item::default() });
    }
    project.host.close(&project.pull("tffix/gamma"));
    project.person.git(&["push", "--quiet", "origin", ":tffix/gamma"]);

    let state = || (project.overview(), project.person.git(&["ls-remote", "--heads", "origin"]));
    let before = state();
    let run = project.sync().reports("tffix/alpha: up to date").reports("tffix/beta: left alone");
    run.reports("65277ae6: up to date").reports("tffix/gamma: declined");
    assert_eq!(state(), before);
    assert!(project.dashboard("Declined").contains("- [ ] `tffix/gamma`"));
    project.is_settled();

    project.tick(&project.pull("tffix/beta"), "regenerate");
    project.sync().reports("tffix/beta: updated");
    assert!(!project.visit("tffix/beta").path("beta/notes.txt").exists());
}

/// The forges' pages hold two items, so what is older then shows on no first page.
fn bury(project: &Project<impl Host>) {
    // Gitea orders them by the second.
    std::thread::sleep(std::time::Duration::from_secs(1));
    project.person.git(&["push", "--quiet", "origin", "HEAD:refs/heads/feature"]);
    project.push("feature", &[("feature.txt", "New.\n")]);
    for branch in ["feature", "feature", "feature", "", "", ""] {
        let [branch, title, base] = [branch, "Other work", "main"].map(str::to_owned);
        let item = Item { branch, title, base, ..Item::default() };
        project.host.close(&project.host.open_as("bot", &item));
    }
}

pub fn what_lies_under_later_history_still_counts(host: impl Host) {
    let project = Project::two_roots(host);
    project.sync();
    project.host.close(&project.pull("tffix/alpha"));
    project.person.git(&["push", "--quiet", "origin", ":tffix/alpha"]);
    project.push("tffix/beta", &[("notes.txt", "Mine.\n")]);
    project.host.merge(&project.pull("tffix/beta"));
    project.host.close(&project.host.issues()[0]);

    bury(&project);
    project.is_settled().reports("tffix/alpha: declined");

    project.push("main", &[("beta/main.tf", &UNSAFE.replace("server", "machine"))]);
    project.sync().reports("tffix/beta: opened").reports("tffix/alpha: declined");
    assert_eq!(project.host.issues().len(), 4);
}

pub fn a_fix_stays_declined_when_its_first_root_leaves(host: impl Host) {
    let call = "module \"m\" {\n  source = \"../m\"\n}\n";
    let files = [("m/main.tf", UNSAFE), ("alpha/main.tf", call), ("beta/main.tf", call)];
    let project = Project::new(host, &files);
    project.sync();
    project.host.close(&project.pull("tffix/alpha"));
    bury(&project);
    project.push("main", &[("alpha/main.tf", SOUND)]);
    project.sync().reports("tffix/beta: declined");
}
