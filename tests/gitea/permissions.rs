//! What Gitea says to a user who may not do enough.

use crate::project::{Host, Project};
use crate::repository::Repository;

#[test]
fn a_bot_that_may_only_read_gets_one_message() {
    let project = Project::two_roots(Repository::new());
    project.host.let_the_bot("read");
    let run = project.pr(&["--unsafe-fixes"]).exits(2).reports("needs write access");
    assert_eq!(run.stderr.lines().count(), 1, "{run:?}");
    assert!(project.host.pulls().is_empty());
}
