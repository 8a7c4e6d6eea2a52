//! Holds the table of `known-values` to the real providers.
//!
//! Each attribute is passed to a download that needs to know it. After the fixes, one apply must
//! succeed, and the download must have got the attribute's own value.

use std::collections::BTreeSet;
use std::path::Path;

use libtest_mimic::Trial;

use crate::moto::Moto;
use crate::project::Project;
use crate::runner::trial;
use crate::support::downloads::download;
use crate::support::{Sandbox, read_tree};
use crate::tool::Tool;

const TABLE: &str = include_str!("../../codemods/known-values/formats.tsv");
/// Their providers cannot plan without their clouds.
const NOT_APPLIED: [&str; 2] = ["google_", "azurerm_"];

pub fn trials() -> Vec<Trial> {
    vec![trial("formats::are_those_of_the_providers".to_owned(), are_those_of_the_providers)]
}

fn are_those_of_the_providers() {
    let mut files = read_tree(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/formats"));
    let (mut calls, mut count, mut complete) = (String::new(), 0, BTreeSet::new());
    for row in TABLE.lines().skip(1).filter(|row| !NOT_APPLIED.iter().any(|it| row.starts_with(it)))
    {
        let [ty, attributes, format, ..] = Vec::from_iter(row.split('\t'))[..] else {
            panic!("{row}")
        };
        let ty = ty.replace('*', "ssm_parameter");
        let module = if format.ends_with('*') { "tested" } else { "keyed" };
        complete.extend((module == "keyed" && ty.starts_with("aws_")).then(|| ty.clone()));
        for attribute in attributes.split(' ') {
            let name = format!("{}_{attribute}", ty.replace('.', "_"));
            count += 1;
            calls += &format!(
                "module \"{name}\" {{\n  source = \"git::https://modules.example.com/{module}.git?ref=v1.0.0\"\n  \
                 value = {ty}.it.{attribute}\n}}\n\n\
                 output \"{name}\" {{\n  value = [{ty}.it.{attribute}, module.{name}.value]\n  sensitive = true\n}}\n\n"
            );
        }
    }
    assert!(complete.len() >= 40, "{complete:?}");
    files.insert("calls.tf".to_owned(), calls.into());
    download(&mut files);

    let mut project = Project::new(Tool::Terraform, Sandbox::with_files(&files));
    project.moto = Some(Moto::start());
    let report = project.tffix(&["--only=known-values", "--format=json"]).exits(0).json();
    let findings = report["findings"].as_array().unwrap();
    let unfixed = Vec::from_iter(findings.iter().filter(|it| it["fix"]["status"] != "applied"));
    assert!(unfixed.is_empty() && findings.len() == count, "of {count}: {unfixed:#?}");

    project.apply(&["-parallelism=50"]).succeeds("one apply from empty state");
    let outputs = project.run(&["output", "-json"]).exits(0).json();
    let outputs = outputs.as_object().unwrap();
    let differing =
        Vec::from_iter(outputs.iter().filter(|(_, it)| it["value"][0] != it["value"][1]));
    assert!(differing.is_empty() && outputs.len() == count, "of {count}: {differing:#?}");
}
