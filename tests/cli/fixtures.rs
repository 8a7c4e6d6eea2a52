//! Small configurations with a known verdict.

use crate::support::{Run, Sandbox};

/// An error at 4:14 whose fix changes keys, so it is unsafe without state.
pub const UNSAFE: &str = r#"resource "null_resource" "a" {}

resource "null_resource" "b" {
  for_each = toset([null_resource.a.id])
}
"#;

/// What [`UNSAFE`] has deployed.
pub const STATE: &str = r#"{
  "version": 4, "terraform_version": "1.9.8", "serial": 1, "lineage": "test", "outputs": {},
  "resources": [
    {"mode": "managed", "type": "null_resource", "name": "a",
     "provider": "provider[\"registry.terraform.io/hashicorp/null\"]",
     "instances": [{"schema_version": 0, "attributes": {"id": "111", "triggers": null}}]},
    {"mode": "managed", "type": "null_resource", "name": "b",
     "provider": "provider[\"registry.terraform.io/hashicorp/null\"]",
     "instances": [
       {"index_key": "111", "schema_version": 0, "attributes": {"id": "222", "triggers": null}}
     ]}
  ]
}"#;

/// An error that nothing can repair.
pub const UNFIXABLE: &str = r#"resource "random_integer" "size" {
  min = 1
  max = 3
}

resource "null_resource" "worker" {
  count = random_integer.size.result
}
"#;

/// It plans, until a caller passes a list of unknown length.
pub const LATENT: &str = r#"variable "subnet_ids" {
  type = list(string)
}

resource "null_resource" "each" {
  count    = length(var.subnet_ids)
  triggers = { id = var.subnet_ids[count.index] }
}
"#;

/// With [`CHILD`] in `child/`: an error whose safe fix edits both files.
pub const CALLER: &str = r#"resource "null_resource" "first" {}

module "child" {
  source     = "./child"
  depends_on = [null_resource.first]
}
"#;

pub const CHILD: &str = r#"data "kubectl_path_documents" "all" {
  pattern = "${path.module}/*.yaml"
}

resource "null_resource" "each" {
  count = length(data.kubectl_path_documents.all.documents)
}
"#;

pub fn one_file(text: &str) -> Sandbox {
    Sandbox::new(&[("main.tf", text)])
}

/// A root with a safe fix in each of `folders`, which are empty or end in a slash.
pub fn safe_roots(folders: &[&str]) -> Sandbox {
    let tree = Sandbox::new(&[]);
    for folder in folders {
        tree.write(&format!("{folder}main.tf"), CALLER);
        tree.write(&format!("{folder}child/main.tf"), CHILD);
    }
    tree
}

/// How many of the two files of a root from [`safe_roots`] have been edited.
pub fn edited_files(tree: &Sandbox, folder: &str) -> usize {
    usize::from(tree.read(&format!("{folder}main.tf")) != CALLER)
        + usize::from(tree.read(&format!("{folder}child/main.tf")) != CHILD)
}

pub fn tffix_in(tree: &Sandbox, folder: &str, args: &[&str]) -> Run {
    Run::of(tree.tffix_command().current_dir(tree.path(folder)).args(args), "")
}

/// The path of each finding that a check with `args` lists.
pub fn finding_paths(tree: &Sandbox, args: &[&str]) -> Vec<String> {
    let report = tree.tffix(&[&["--check", "--format=json"], args].concat()).json();
    let findings = report["findings"].as_array().unwrap();
    findings.iter().map(|finding| finding["path"].as_str().unwrap().to_owned()).collect()
}
