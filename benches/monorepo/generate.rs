//! Monorepos of any size, each with faults to fix.

use std::fmt::Write;
use std::path::Path;
use std::{fs, io};

use serde_json::{Value, json};

/// `size` roots that share two modules. Every tenth has a fault of each of three kinds.
pub fn many_roots(folder: &Path, size: usize) -> io::Result<()> {
    write_modules(folder)?;
    for number in 0..size {
        let root = folder.join(format!("envs/{number}"));
        fs::create_dir_all(&root)?;
        fs::write(root.join("main.tf"), stack(number, "../../modules"))?;
    }
    Ok(())
}

/// One root with `size` calls of each module, and as many faults.
pub fn many_callers(folder: &Path, size: usize) -> io::Result<()> {
    write_modules(folder)?;
    (0..size).try_for_each(|number| {
        fs::write(folder.join(format!("stack_{number}.tf")), stack(number, "./modules"))
    })
}

/// A faulty `for` that indexes a resource with `size` instances.
pub fn large_resource(folder: &Path, size: usize) -> io::Result<()> {
    let entries = String::from_iter((0..size).map(|number| format!("  q{number} = {number}\n")));
    fs::write(folder.join("terraform.tfvars"), format!("queues = {{\n{entries}}}\n"))?;
    fs::write(folder.join("main.tf"), LARGE_RESOURCE)
}

/// One fault, a state, and `size` `moved` blocks from earlier changes.
pub fn many_moves(folder: &Path, size: usize) -> io::Result<()> {
    let block = |number| {
        format!(
            "moved {{\n  from = terraform_data.disk[{number}]\n  to   = terraform_data.disk[\"{number}\"]\n}}\n\n"
        )
    };
    fs::write(folder.join("moved.tf"), String::from_iter((0..size).map(block)))?;
    let disks = format!(
        "toset([for n in flatten([for i in range({}) : range(i * 100, i * 100 + 100)]) : tostring(n)])",
        size / 100
    );
    let disks = format!("resource \"terraform_data\" \"disk\" {{\n  for_each = {disks}\n}}\n");
    fs::write(folder.join("main.tf"), fault(0) + &disks)?;
    let resource = |name: &str, keys: Vec<Value>| {
        let instance = |key| json!({"index_key": key, "attributes": {"id": name}});
        let instances = Vec::from_iter(keys.into_iter().map(instance));
        json!({"mode": "managed", "type": "terraform_data", "name": name, "instances": instances})
    };
    let resources = [
        resource("disk", (0..size).map(Value::from).collect()),
        resource("server0", vec![Value::Null]),
        resource("alarm0", vec!["server0".into()]),
    ];
    let state = json!({"version": 4, "resources": resources});
    fs::write(folder.join("terraform.tfstate"), state.to_string())
}

/// `size` separate faults in one module, ten to a file.
pub fn many_faults(folder: &Path, size: usize) -> io::Result<()> {
    (0..size).step_by(10).try_for_each(|first| {
        let text = String::from_iter((first..first + 10).map(fault));
        fs::write(folder.join(format!("alarms_{first}.tf")), text)
    })
}

/// `size` instances of a module that each decode the same files, as a factory's do.
pub fn factory(folder: &Path, size: usize) -> io::Result<()> {
    fs::create_dir_all(folder.join("group/policies"))?;
    for number in 0..100 {
        let policy = json!({"name": format!("p{number}"), "actions": vec!["s3:GetObject"; 20]});
        fs::write(folder.join(format!("group/policies/{number}.json")), policy.to_string())?;
    }
    fs::write(folder.join("group/main.tf"), FACTORY)?;
    let call = format!("module \"group\" {{\n  source = \"./group\"\n  count  = {size}\n}}\n");
    fs::write(folder.join("main.tf"), call)
}

fn fault(number: usize) -> String {
    format!(
        "resource \"terraform_data\" \"server{number}\" {{}}\n\n\
         resource \"terraform_data\" \"alarm{number}\" {{\n  for_each = toset([terraform_data.server{number}.id])\n}}\n\n"
    )
}

const LARGE_RESOURCE: &str = r#"variable "queues" {
  type = map(number)
}

resource "terraform_data" "queue" {
  for_each = var.queues
}

resource "terraform_data" "alarm" {
  for_each = toset([for name, _ in var.queues : terraform_data.queue[name].id])
}
"#;

const FACTORY: &str = r#"locals {
  files    = fileset("${path.module}/policies", "*.json")
  policies = { for name in local.files : name => jsondecode(file("${path.module}/policies/${name}")) }
}

resource "terraform_data" "policy" {
  count = length(local.policies) > 0 ? 1 : 0
}
"#;

fn stack(number: usize, modules: &str) -> String {
    let (policy, zone, order) = match number % 10 {
        0 => (
            format!("aws_iam_policy.p{number}.arn"),
            format!("aws_route53_zone.z{number}.id"),
            format!("aws_iam_policy.p{number}"),
        ),
        _ => (
            "\"arn:aws:iam::aws:policy/ViewOnlyAccess\"".to_owned(),
            "\"Z0123\"".to_owned(),
            String::new(),
        ),
    };
    let mut text = format!(
        r#"resource "aws_iam_policy" "p{number}" {{
  name   = "p{number}"
  policy = jsonencode({{ Statement = [{{ Effect = "Allow", Action = "s3:*", Resource = "*" }}] }})
}}

resource "aws_route53_zone" "z{number}" {{
  name = "z{number}.example"
}}

module "service_{number}" {{
  source = "{modules}/service"

  name        = "s{number}"
  zone_id     = {zone}
  policy_arns = ["arn:aws:iam::aws:policy/ReadOnlyAccess", {policy}]
}}

module "regions_{number}" {{
  source = "{modules}/regions"

  depends_on = [{order}]
}}
"#
    );
    for queue in 0..10 {
        let name = format!("q{number}_{queue}");
        let _ = write!(
            text,
            "\nresource \"aws_sqs_queue\" \"{name}\" {{\n  name = \"{name}\"\n  tags = {{ Service = module.service_{number}.name }}\n}}\n"
        );
    }
    text
}

fn write_modules(folder: &Path) -> io::Result<()> {
    for (name, text) in [("service", SERVICE), ("regions", REGIONS)] {
        fs::create_dir_all(folder.join("modules").join(name))?;
        fs::write(folder.join("modules").join(name).join("main.tf"), text)?;
    }
    Ok(())
}

const SERVICE: &str = r#"variable "name" {
  type = string
}

variable "zone_id" {
  type    = string
  default = null
}

variable "policy_arns" {
  type    = list(string)
  default = []
}

resource "aws_iam_role" "this" {
  name = var.name
}

resource "aws_iam_role_policy_attachment" "this" {
  for_each = toset(var.policy_arns)

  role       = aws_iam_role.this.name
  policy_arn = each.key
}

resource "aws_route53_record" "this" {
  count = var.zone_id != null ? 1 : 0

  zone_id = var.zone_id
  name    = var.name
}

output "name" {
  value = aws_iam_role.this.name
}
"#;

const REGIONS: &str = r#"data "aws_partition" "current" {}

resource "aws_account_region" "opt_in" {
  count = data.aws_partition.current.partition == "aws" ? 1 : 0

  region_name = "eu-south-1"
  enabled     = true
}
"#;
