//! Several repositories in one run, with no clone.

use crate::project::{Project, SOUND, UNSAFE};
use crate::repository::Repository;
use crate::server::GITEA;
use crate::support::Sandbox;

#[test]
fn three_repositories_and_one_that_fails() {
    Repository::create_organisation("acme");
    let project =
        |name, files: &[_]| Project::new(Repository::in_organisation("acme", name), files);
    let locked = project("a-locked", &[("main.tf", UNSAFE)]);
    locked.host.let_the_bot("read");
    let network = project("network", &[("alpha/main.tf", UNSAFE), ("beta/main.tf", UNSAFE)]);
    let storage = project("storage", &[("main.tf", UNSAFE)]);
    let tools = project("tools", &[("alpha/main.tf", UNSAFE)]);
    Repository::in_organisation("acme", "unused");

    let folder = Sandbox::new(&[]);
    let rows = |args: &[&str], status| {
        let mut command = network.command(&["--unsafe-fixes", "--api-url", &GITEA.url]);
        command.args(args).current_dir(&folder.dir);
        let run = network.run(&mut command).exits(status);
        let rows = run.stderr.lines().skip_while(|line| !line.starts_with("repository ")).skip(1);
        Vec::from_iter(rows.map(|row| Vec::from_iter(row.split_whitespace().take(7)).join(" ")))
    };
    let expected = [
        "acme/a-locked 0 0 0 0 0 failed:",
        "acme/network 2 0 0 0 0 ok",
        "acme/storage 1 0 0 0 0 ok",
        "acme/tools 1 0 0 0 0 ok",
        "acme/unused 0 0 0 0 0 skipped:",
    ];
    assert_eq!(rows(&["--org", "acme"], 2), expected);
    assert_eq!(network.overview(), ["tffix/alpha Open", "tffix/beta Open"]);
    storage.is_settled().reports("up to date");

    tools.push("main", &[("alpha/main.tf", SOUND)]);
    let named = ["network", "storage", "tools", "unused"].map(|it| format!("--repo=acme/{it}"));
    let expected = [
        "acme/network 0 0 0 0 2 ok",
        "acme/storage 0 0 0 0 1 ok",
        "acme/tools 0 0 1 0 0 ok",
        "acme/unused 0 0 0 0 0 skipped:",
    ];
    assert_eq!(rows(&named.each_ref().map(String::as_str), 0), expected);
    assert_eq!(tools.overview(), ["tffix/alpha Closed"]);
}
