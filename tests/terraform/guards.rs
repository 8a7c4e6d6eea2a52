//! A wrong count or flag fails `--check`, and stops the apply where its guard has a place to run.

use libtest_mimic::Trial;

use crate::project::Project;
use crate::support::example::Example;
use crate::tool::{Tool, with_each};

/// An example, and ways of making its fix wrong.
struct Mistakes {
    codemod: &'static str,
    example: &'static str,
    /// The file of the guarded module that can take a `required_version`.
    module: &'static str,
    right: &'static str,
    wrong: &'static [&'static str],
    /// One that leaves no instance for a precondition to run in.
    leaves_none: Option<&'static str>,
    message: &'static str,
    /// What must not have been created.
    guarded: &'static str,
}

const COUNT: Mistakes = Mistakes {
    codemod: "explicit-count",
    example: "policy-list-count",
    module: "user/versions.tf",
    right: "length(compact([var.audit_policy])) + 2",
    wrong: &["3", "1"],
    leaves_none: Some("0"),
    message: "policy_arns_count must equal the number of items in policy_arns.",
    guarded: "module.app_user.null_resource.attachment",
};

const FLAG: Mistakes = Mistakes {
    codemod: "presence-flag",
    example: "pool-attachment-product",
    module: "modules/fleet/versions.tf",
    right: "true",
    wrong: &[],
    leaves_none: Some("false"),
    message: "has_pool_id must say whether pool_id is set.",
    guarded: "module.schedulers.null_resource.pool_member",
};

/// Here a wrong flag creates what the right one would not.
const INVERTED_FLAG: Mistakes = Mistakes {
    codemod: "presence-flag",
    example: "own-security-group",
    module: "cluster/versions.tf",
    right: "true",
    wrong: &["false"],
    leaves_none: None,
    message: "has_security_group_id must say whether security_group_id is set.",
    guarded: "module.blue.random_id.group",
};

pub fn trials() -> Vec<Trial> {
    let newer = [Tool::Terraform, Tool::Tofu];
    [
        with_each(&Tool::ALL, "guards::count", |tool| stops(tool, &COUNT, None)),
        with_each(&Tool::ALL, "guards::inverted_flag", |tool| stops(tool, &INVERTED_FLAG, None)),
        with_each(&newer, "guards::count_by_validation", |tool| {
            stops(tool, &COUNT, Some(">= 1.9"))
        }),
        with_each(&newer, "guards::flag_by_validation", |tool| stops(tool, &FLAG, Some(">= 1.9"))),
    ]
    .into_iter()
    .flatten()
    .collect()
}

fn stops(tool: Tool, mistakes: &Mistakes, required_version: Option<&str>) {
    let project = Project::new(tool, Example::named(mistakes.codemod, mistakes.example).sandbox());
    if let Some(version) = required_version {
        project.write(
            mistakes.module,
            format!("terraform {{\n  required_version = \"{version}\"\n}}\n"),
        );
    }
    project.tffix(&[]).exits(0);
    let (fixed, root) = (project.snapshot(), project.read("main.tf"));
    assert_eq!(root.matches(mistakes.right).count(), 1, "{root}");
    let validated = mistakes.leaves_none.filter(|_| required_version.is_some());
    for wrong in mistakes.wrong.iter().chain(&validated) {
        project.write("main.tf", root.replace(mistakes.right, wrong));
        project.tffix(&["--check"]).exits(1);
        project.apply(&[]).fails_with(mistakes.message);
        let created = project.run(&["state", "list"]).stdout;
        assert!(!created.contains(mistakes.guarded), "{wrong} created {created}");
        project.reset(&fixed);
    }
    project.apply(&[]).succeeds("the right value");
}
