//! SARIF against its schema.

use crate::fixtures::*;
use crate::support::Run;

#[test]
fn every_kind_of_result_fits_the_schema() {
    let schema = std::env::var("TFFIX_SARIF_SCHEMA").expect("TFFIX_SARIF_SCHEMA is not set");
    let tree = safe_roots(&["safe é/"]);
    tree.write("unsafe/main.tf", UNSAFE);
    tree.write("unfixable/main.tf", UNFIXABLE);
    tree.write("latent/main.tf", LATENT);
    tree.write("unused/main.tf", "# tffix:ignore\n");
    tree.write("broken/main.tf", "locals {");
    let run = tree.tffix(&["--check", "--preventive", "--format=sarif"]).exits(2);
    let results = run.json()["runs"][0]["results"].to_string();
    for folder in ["safe%20%C3%A9", "unsafe", "unfixable", "latent", "unused"] {
        assert!(results.contains(&format!("\"{folder}/main.tf\"")), "{folder}: {results}");
    }

    let validate = |log: &str| {
        // A pattern in the schema has a bare `]`, which Unicode regular expressions forbid.
        let args = ["--regex-variant=nonunicode", "--schemafile", &schema, "-"];
        Run::of(tree.command("check-jsonschema").args(args), log)
    };
    validate(&run.stdout).exits(0);
    validate(&run.stdout.replace("startLine", "firstLine")).exits(1);
}
