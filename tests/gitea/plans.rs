//! A merged pull request leaves a configuration that Terraform plans.

use crate::fake_forge::FakeForge;
use crate::project::{APP, CALLER, Host, Project, UNSAFE};
use crate::repository::Repository;
use crate::required;
use crate::support::{Run, Sandbox};

#[test]
fn on_gitea() {
    merging_makes_it_plan(Repository::new());
}

#[test]
fn on_github() {
    merging_makes_it_plan(FakeForge::github());
}

#[test]
fn on_gitlab() {
    merging_makes_it_plan(FakeForge::gitlab());
}

fn merging_makes_it_plan(host: impl Host) {
    let module = [("modules/app/main.tf", APP), ("modules/app/names.txt", "a,b")];
    let roots = [("alpha/main.tf", UNSAFE), ("prod/main.tf", CALLER)];
    let project = Project::new(host, &[module, roots].concat());
    project.sync();
    for root in ["prod", "alpha"] {
        plan(project.visit("main"), root).exits(1).reports("until apply");
        project.host.merge(&project.pull(&format!("tffix/{root}")));
        plan(project.visit("main"), root).exits(0);
    }
}

fn plan(tree: &Sandbox, root: &str) -> Run {
    let copy = Sandbox::with_files(&tree.files());
    let terraform = |args: &[&str]| {
        let mut command = copy.command(required("TFFIX_TERRAFORM"));
        command.current_dir(copy.path(root)).env("CHECKPOINT_DISABLE", "1");
        Run::of(command.args(args).args(["-input=false", "-no-color"]), "")
    };
    terraform(&["init", &format!("-plugin-dir={}", required("TFFIX_PLUGIN_DIR"))]).exits(0);
    terraform(&["plan"])
}
