//! Holds tffix's verdicts on the attributes of common types to the plan of the real AWS provider.

use std::collections::BTreeSet;
use std::path::Path;

use libtest_mimic::Trial;
use serde_json::Value;

use crate::moto::Moto;
use crate::project::Project;
use crate::runner::trial;
use crate::support::{Sandbox, read_tree};
use crate::tool::Tool;

const FEWEST_TYPES: usize = 105;
const LEAST_AGREEMENT: f64 = 0.98;

pub fn trials() -> Vec<Trial> {
    vec![trial("attributes::are_as_known_as_in_the_plan".to_owned(), are_as_known_as_in_the_plan)]
}

fn are_as_known_as_in_the_plan() {
    let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data");
    let mut files = read_tree(&data.join("attributes"));
    files.insert("main.tf".to_owned(), std::fs::read(data.join("formats/main.tf")).unwrap());
    let mut project = Project::new(Tool::Terraform, Sandbox::with_files(&files));
    project.moto = Some(Moto::start());

    let (mut probes, mut types) = (Vec::new(), BTreeSet::new());
    for resource in plan(&project)["resource_changes"].as_array().unwrap() {
        let (address, change) = (resource["address"].as_str().unwrap(), &resource["change"]);
        if address.trim_start_matches("data.").starts_with("aws_") {
            types.insert(resource["type"].as_str().unwrap().to_owned());
            probes.extend(probes_of(address, &change["after"], &change["after_unknown"]));
        }
    }
    assert!(types.len() >= FEWEST_TYPES, "{types:?}");

    // A `count` fails where the same number is unknown in an output.
    let all = probes.join(",\n");
    project.write(
        "probes.tf",
        format!("output \"all\" {{\nsensitive = true\nvalue = [\n{all}\n]\n}}\n"),
    );
    let unknown = plan(&project)["output_changes"]["all"]["after_unknown"].take();
    let counted =
        |(at, probe)| format!("resource \"terraform_data\" \"p{at}\" {{ count = {probe} }}\n");
    project.write("probes.tf", probes.iter().enumerate().map(counted).collect::<String>());
    let report = project.tffix(&["--check", "--only=file-keys", "--format=json"]).exits(1).json();
    let errors = report["findings"].as_array().unwrap().iter().filter(|it| it["level"] == "error");
    let errors = BTreeSet::from_iter(errors.map(|it| it["address"].as_str().unwrap()));

    let (mut false_alarms, mut misses) = (Vec::new(), Vec::new());
    for (at, probe) in probes.iter().enumerate() {
        match (unknown[at].as_bool().unwrap(), errors.contains(&*format!("terraform_data.p{at}"))) {
            (false, true) => false_alarms.push(probe),
            (true, false) => misses.push(probe),
            _ => {}
        }
    }
    let agreement = 1.0 - (false_alarms.len() + misses.len()) as f64 / probes.len() as f64;
    println!("false alarms: {false_alarms:#?}\nmisses: {misses:#?}");
    println!("{} types, {} verdicts, {:.1}% agree", types.len(), probes.len(), agreement * 100.0);
    assert!(agreement >= LEAST_AGREEMENT);
}

fn plan(project: &Project) -> Value {
    project.plan(&["-out=plan"]).succeeds("the plan");
    project.run(&["show", "-json", "plan"]).exits(0).json()
}

/// Numbers that are known if an attribute is, if a collection's length is, and if an attribute of
/// a nested block is.
fn probes_of(address: &str, known: &Value, unknown: &Value) -> Vec<String> {
    let whole = |value: &str| format!("signum(length(jsonencode({value})))");
    let mut probes = Vec::new();
    for name in names(known, unknown) {
        let (value, first) = (format!("{address}.{name}"), &known[name][0]);
        probes.push(whole(&value));
        let is_collection = known[name].is_array() || known[name].is_object();
        probes.extend(is_collection.then(|| format!("length({value})")));
        for inner in names(first, &unknown[name][0]) {
            probes.push(whole(&format!("[for it in {value} : it.{inner}]")));
        }
    }
    probes
}

fn names<'a>(known: &'a Value, unknown: &'a Value) -> BTreeSet<&'a String> {
    [known, unknown].into_iter().filter_map(Value::as_object).flat_map(|it| it.keys()).collect()
}
