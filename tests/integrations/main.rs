//! tffix with the tools that teams run it from. It needs `actionlint`, `shellcheck`, `pre-commit`
//! and `check-jsonschema` on the PATH, and the SARIF 2.1.0 schema at `TFFIX_SARIF_SCHEMA`.

mod action;
#[allow(dead_code, reason = "these tests use a part")]
#[path = "../cli/fixtures.rs"]
mod fixtures;
mod pre_commit;
mod sarif;
#[path = "../support/mod.rs"]
mod support;

/// The first YAML example after `heading` in the manual's page on CI.
fn documented_yaml(heading: &str) -> &'static str {
    yaml_after(include_str!("../../docs/ci.md"), heading)
}

fn yaml_after(page: &'static str, heading: &str) -> &'static str {
    let (_, section) = page.split_once(heading).unwrap();
    section.split_once("```yaml\n").unwrap().1.split_once("```").unwrap().0
}
