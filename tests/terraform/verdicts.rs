//! The verdicts that tffix is tested against are those of a real plan.

use std::collections::BTreeSet;

use libtest_mimic::Trial;

use crate::examples::UNKNOWN;
use crate::project::Project;
use crate::support::verdicts;
use crate::tool::{Tool, with_each};

const IN_EVERY_VERSION: [&str; 7] =
    ["attributes", "deferral", "masking", "module-deferral", "outputs", "sensitive", "variables"];

pub fn trials() -> Vec<Trial> {
    let trials = |tools: &[Tool], name: &'static str| {
        with_each(tools, &format!("verdicts::{name}"), move |tool| compare(tool, name))
    };
    let old = IN_EVERY_VERSION.map(|name| trials(&[Tool::Terraform, Tool::OldTerraform], name));
    let others = [trials(&[Tool::Terraform], "imports"), trials(&[Tool::Tofu], "opentofu")];
    old.into_iter().chain(others).flatten().collect()
}

fn compare(tool: Tool, name: &str) {
    let root = verdicts::root(name);
    let version = if tool == Tool::OldTerraform { "1.5" } else { "1.15" };
    let errors = verdicts::expected(&root, version).into_iter().filter(|(_, it)| it == "error");
    let expected: BTreeSet<_> = errors.map(|(place, _)| place).collect();
    let mut failed = BTreeSet::new();
    for error in Project::new(tool, root).plan_errors() {
        assert!(error["detail"].to_string().contains(UNKNOWN), "{error}");
        let (path, line) = (&error["range"]["filename"], &error["range"]["start"]["line"]);
        failed.insert(format!("{}:{line}", path.as_str().unwrap()));
    }
    assert_eq!(failed, expected);
}
