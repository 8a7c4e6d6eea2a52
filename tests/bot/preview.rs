//! `tffix pr --dry-run`.

use crate::fake_forge::FakeForge;
use crate::project::{APP, CALLER, Project, SOUND, UNSAFE};
use crate::support::Sandbox;

#[test]
fn it_needs_no_token_no_forge_and_no_remote() {
    let files = [
        ("prod/main.tf", CALLER),
        ("modules/app/main.tf", APP),
        ("modules/app/names.txt", "a,b"),
        ("alpha/main.tf", UNSAFE),
    ];
    let sandbox = Sandbox::new(&files);
    sandbox.init_git();
    let before = sandbox.files();
    let run = sandbox.tffix(&["pr", "--dry-run", "--unsafe-fixes"]).exits(0);
    assert_eq!(sandbox.files(), before);
    insta::with_settings!({snapshot_path => "../../snapshots/bot", prepend_module_to_snapshot => false}, {
        insta::assert_snapshot!("preview", run.stdout);
    });
}

#[test]
fn with_a_token_it_tells_what_would_happen_and_writes_nothing() {
    let project = Project::two_roots(FakeForge::github());
    project.sync();
    project.push("main", &[("alpha/main.tf", SOUND), ("gamma/main.tf", UNSAFE)]);
    let run = project.writes_nothing(&["--dry-run", "--unsafe-fixes"]).exits(0);
    let verdicts = run.stdout.lines().filter_map(|line| line.strip_prefix("Would be: "));
    assert_eq!(verdicts.map(|it| &it[..6]).collect::<Vec<_>>(), ["closed", "up to ", "opened"]);
}

#[test]
fn it_needs_a_clone_and_sound_settings() {
    let sandbox = Sandbox::new(&[("main.tf", UNSAFE), ("tffix.toml", "[bot]\nlables = []\n")]);
    let mut outside = sandbox.tffix_command();
    outside.args(["pr", "--dry-run"]).env("GIT_CEILING_DIRECTORIES", sandbox.dir.parent().unwrap());
    crate::support::Run::of(&mut outside, "").exits(2).reports("must run in a git clone");
    sandbox.init_git();
    sandbox.tffix(&["pr", "--dry-run"]).exits(2).reports("tffix.toml:2:1").reports("`labels`");
}
