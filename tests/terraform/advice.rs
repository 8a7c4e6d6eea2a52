//! What tffix prepares or prints for later works when someone takes it up.

use libtest_mimic::Trial;

use crate::moto::Moto;
use crate::project::Project;
use crate::support::example::Example;
use crate::support::{Run, Sandbox};
use crate::tool::{Tool, environment, with_each};

pub fn trials() -> Vec<Trial> {
    let mut trials =
        with_each(&Tool::ALL, "advice::new_caller", a_new_caller_of_a_prepared_library);
    trials.extend(with_each(&Tool::CURRENT, "advice::target_commands", the_printed_commands));
    trials.extend(with_each(&[Tool::Terraform], "advice::lookup", a_lookup_finds_all_that_it_will));
    trials.extend(with_each(&Tool::ALL, "advice::plan_log", each_form_of_log_leads_to_the_fix));
    trials
}

const NEW_CALLER: &str = r#"resource "terraform_data" "late" {}

module "library" {
  source = "./library"

  policy_arns_by_key = { late = terraform_data.late.id }
  subnet_ids         = [terraform_data.late.id, "old"]
  subnet_ids_by_key  = { late = terraform_data.late.id, old = "old" }
}
"#;

fn a_new_caller_of_a_prepared_library(tool: Tool) {
    let library = Example::named("static-keys", "preventive-library").sandbox();
    library.tffix(&["--preventive"]).exits(0);
    let files = [("main.tf", NEW_CALLER), ("library/main.tf", &library.read("main.tf"))];
    Project::new(tool, Sandbox::new(&files)).apply(&[]).succeeds("a new caller's apply");
}

const AWKWARD_KEYS: &str = r#"module "pool" {
  for_each = toset(["it's a", "b$x"])
  source   = "./pool"
}
"#;

/// The last count is two applies away.
const POOL: &str = r#"resource "random_integer" "groups" {
  min = 1
  max = 2
}

resource "random_integer" "size" {
  count = random_integer.groups.result
  min   = 1
  max   = 2
}

resource "terraform_data" "node" {
  count = random_integer.size[0].result
}
"#;

fn the_printed_commands(tool: Tool) {
    let project =
        Project::new(tool, Sandbox::new(&[("main.tf", AWKWARD_KEYS), ("pool/main.tf", POOL)]));
    let report = project.tffix(&["--check", "--format=json"]).exits(1).json();
    let commands = report["findings"][1]["commands"].as_array().unwrap();
    assert_eq!(commands.len(), 2);
    for command in commands {
        let arguments = command.as_str().unwrap().strip_prefix(tool.name()).unwrap();
        let mut shell = project.command("sh");
        shell.envs(environment()).arg("-c").arg(format!("\"$0\" {arguments} -auto-approve"));
        Run::of(shell.arg(tool.program()), "").exits(0);
    }
    project.apply(&[]).succeeds("the plain apply");
}

const SUBNETS_OF_A_NEW_VPC: &str = r#"resource "aws_vpc" "main" {
  cidr_block = "10.0.0.0/16"
}

resource "aws_subnet" "private" {
  count      = 2
  vpc_id     = aws_vpc.main.id
  cidr_block = "10.0.${count.index}.0/24"
}

resource "aws_security_group" "unrelated" {
  vpc_id = aws_vpc.main.id
}

data "aws_subnets" "all" {
  filter {
    name   = "vpc-id"
    values = [aws_vpc.main.id]
  }
}

resource "terraform_data" "mount" {
  for_each = toset(data.aws_subnets.all.ids)
}
"#;

fn a_lookup_finds_all_that_it_will(tool: Tool) {
    let mut project = Project::new(tool, Sandbox::new(&[("main.tf", SUBNETS_OF_A_NEW_VPC)]));
    project.moto = Some(Moto::start());
    let report = project.tffix(&["--check", "--format=json"]).exits(1).json();
    assert_eq!(report["findings"][0]["targets"], serde_json::json!([["aws_subnet.private"]]));
    project.apply(&["-target=aws_subnet.private"]).succeeds("the targeted apply");
    project.apply(&[]).succeeds("the plain apply");
    project.plan(&[]).changes_nothing("the next plan");
}

fn each_form_of_log_leads_to_the_fix(tool: Tool) {
    let example = Example::named("known-values", "echoed-argument");
    let project = Project::new(tool, example.sandbox());
    for flags in [&[][..], &["-no-color"], &["-json"]] {
        project.reset(&example.files);
        let plan = Run::of(tool.command(&project).arg("plan").args(flags), "").exits(1);
        let log = plan.stdout + &plan.stderr;
        Run::of(project.tffix_command().arg("--plan-log=-"), &log).exits(0).reports("1 fixed");
        project.plan(&[]).succeeds("the plan after the fix");
    }
}
