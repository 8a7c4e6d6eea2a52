//! Monorepos of any size, each with faults to fix.

use std::fmt::Write;
use std::path::Path;
use std::{fs, io};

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
