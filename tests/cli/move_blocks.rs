//! `tffix move`.

use crate::fixtures::*;
use crate::refactoring::{held_back, refactor, refused};
use crate::support::Sandbox;

macro_rules! assert_patch {
    ($patch:expr) => {
        insta::with_settings!({snapshot_path => "../../snapshots/move", prepend_module_to_snapshot => false, omit_expression => true}, {
            insta::assert_snapshot!($patch);
        })
    };
}

const NETWORK: &str = r#"terraform {
  required_version = ">= 1.5"

  required_providers {
    aws = {
      source  = "hashicorp/aws"
      version = "~> 6.0"
    }
  }
}

provider "aws" {
  region = "eu-west-1"
}

provider "aws" {
  alias  = "east"
  region = "us-east-1"
}

variable "zones" {
  description = "Where the subnets are."
  type        = list(string)
  default     = ["a", "b"]
}

variable "password" {
  type      = string
  sensitive = true
}

locals {
  tags = { Team = "data" }
  # Only the database reads this.
  identifier = "orders-${terraform.workspace}"
}

resource "aws_vpc" "main" {
  cidr_block = "10.0.0.0/16"
  tags       = local.tags
}

resource "aws_subnet" "private" {
  count = length(var.zones)

  vpc_id            = aws_vpc.main.id
  availability_zone = var.zones[count.index]
}

resource "aws_internet_gateway" "main" {
  vpc_id = aws_vpc.main.id
}

# The database.
# It holds the orders.
resource "aws_db_subnet_group" "orders" {
  subnet_ids = aws_subnet.private[*].id
  tags       = merge(local.tags, { Zones = length(var.zones) })
}

resource "aws_db_instance" "orders" {
  identifier           = local.identifier # in the console
  password             = var.password
  db_subnet_group_name = aws_db_subnet_group.orders.name
  depends_on           = [aws_internet_gateway.main]
}

resource "aws_s3_object" "schema" {
  provider = aws.east

  key    = aws_db_instance.orders.id
  source = "${path.module}/schema.sql"
}

resource "aws_ssm_parameter" "endpoint" {
  value      = aws_db_instance.orders.endpoint
  depends_on = [aws_s3_object.schema]
}

import {
  to = aws_db_instance.orders
  id = "orders"
}
"#;

#[test]
fn a_new_module_gets_the_interface_that_it_needs() {
    let tree = one_file(NETWORK);
    let blocks = ["aws_db_subnet_group.orders", "aws_db_instance.orders", "aws_s3_object.schema"];
    assert_patch!(refactor(&tree, &[&["move", "--to", "module.database"], &blocks[..]].concat()));
}

#[test]
fn an_existing_module_loses_what_no_longer_crosses() {
    let tree = one_file(NETWORK);
    refactor(
        &tree,
        &["move", "aws_db_instance.orders", "--to", "module.db", "--source", "parts/db"],
    );
    let blocks = ["aws_db_subnet_group.orders", "aws_s3_object.schema"];
    assert_patch!(refactor(&tree, &[&["move", "--to", "module.db"], &blocks[..]].concat()));
}

#[test]
fn a_library_passes_its_path_on_and_its_tests_follow() {
    let main = "variable \"name\" {}\n\nresource \"terraform_data\" \"a\" {\n  input = \"${path.module}/${var.name}\"\n}\n\nmodule \"inner\" {\n  source = \"../inner\"\n}\n";
    let test = "override_resource {\n  target = terraform_data.a\n}\n\nrun \"a\" {\n  assert {\n    condition = terraform_data.a.output != \"\"\n  }\n}\n";
    let tree = Sandbox::new(&[
        ("lib/main.tf", main),
        ("lib/a.tftest.hcl", test),
        ("inner/main.tf", "resource \"terraform_data\" \"b\" {}\n"),
        ("root/main.tf", "module \"lib\" {\n  source = \"../lib\"\n  name   = \"a\"\n}\n"),
    ]);
    assert_patch!(refactor(
        &tree,
        &["move", "terraform_data.a", "module.inner", "--to", "module.part", "--in", "lib"]
    ));
}

#[test]
fn what_lies_between_two_moving_blocks_waits_for_only_one() {
    let tree = one_file(
        "resource \"terraform_data\" \"first\" {}\n\nresource \"terraform_data\" \"between\" {\n  depends_on = [terraform_data.first]\n}\n\nresource \"terraform_data\" \"last\" {\n  depends_on = [terraform_data.between]\n}\n",
    );
    assert_patch!(refactor(
        &tree,
        &["move", "terraform_data.first", "terraform_data.last", "--to", "module.ends"]
    ));
}

#[test]
fn the_call_does_not_wait_for_what_reads_one_of_its_locals() {
    let tree = one_file(
        "locals {\n  name = \"a\"\n}\n\nresource \"terraform_data\" \"between\" {\n  input = local.name\n}\n\nresource \"terraform_data\" \"last\" {\n  depends_on = [terraform_data.between]\n}\n",
    );
    refactor(&tree, &["move", "local.name", "terraform_data.last", "--to", "module.ends"]);
    assert!(tree.read("main.tf").contains("last_depends_on = [terraform_data.between]"));
}

#[test]
fn a_type_is_not_loosened_where_it_would_show() {
    let type_for = |value: &str| {
        let tree = one_file(&format!(
            "resource \"random_pet\" \"a\" {{\n  count = 2\n}}\n\nresource \"terraform_data\" \"b\" {{\n  input = {value}\n}}\n"
        ));
        refactor(&tree, &["move", "terraform_data.b", "--to", "module.m"]);
        tree.read("modules/m/variables.tf")
            .lines()
            .find_map(|it| Some(it.strip_prefix("  type        = ")?.to_owned()))
            .unwrap()
    };
    let values = [
        "random_pet.a[*].id",
        "random_pet.a[*].id == []",
        "join(\",\", random_pet.a[*].id)",
        "random_pet.a[0].id",
        "random_pet.a",
    ];
    assert_eq!(values.map(type_for), ["any", "any", "list(string)", "list(string)", "any"]);
}

#[test]
fn a_read_that_would_come_earlier_is_held_back() {
    let tree = one_file(
        "resource \"aws_s3_bucket\" \"a\" {\n  bucket = \"a\"\n}\n\ndata \"aws_s3_objects\" \"a\" {\n  bucket = aws_s3_bucket.a.bucket\n}\n",
    );
    held_back(
        &tree,
        &["move", "data.aws_s3_objects.a", "--to", "module.m"],
        "would be read while planning",
    );
}

#[test]
fn blocks_go_to_another_file_byte_for_byte() {
    let (block, local) =
        ("# About it.\nresource \"a\" \"b\" {\n      x=1\n} # Done.\n", "locals {\n  two = 2\n}\n");
    let tree = Sandbox::new(&[
        ("main.tf", &format!("# A section.\n\n{block}\nlocals {{\n  one = 1\n  two = 2\n}}\n")),
        ("other.tf", "variable \"v\" {}\n"),
    ]);
    refactor(&tree, &["move", "a.b", "local.two", "--to", "new.tf"]);
    assert_eq!(tree.read("main.tf"), "# A section.\n\nlocals {\n  one = 1\n}\n");
    assert_eq!(tree.read("new.tf"), format!("{local}\n{block}"));
    refactor(&tree, &["move", "var.v", "--to", "new.tf"]);
    assert!(
        tree.read("new.tf").ends_with("# Done.\n\nvariable \"v\" {}\n")
            && !tree.path("other.tf").exists()
    );
    refused(&tree, &["move", "var.v", "--to", "new.tf"], "is in new.tf already");
    refused(&tree, &["move", "var.v", "--to", "a_override.tf"], "an override file");
    refused(&tree, &["move", "var.v", "--to", "elsewhere/a.tf"], "not in the module's folder");
    refused(
        &tree,
        &["move", "var.v", "--to", "notes.txt"],
        "expected `module.NAME` or a `.tf` file",
    );
}

#[test]
fn a_move_that_cannot_work_gets_an_error_and_no_edit() {
    let main = r#"variable "v" {}

resource "terraform_data" "a" {}

resource "terraform_data" "b" {
  lifecycle {
    replace_triggered_by = [terraform_data.a]
  }
}

resource "terraform_data" "c" {}

resource "terraform_data" "d" {
  input = terraform_data.c.id
}

module "shared" {
  source = "./shared"
}

module "again" {
  source = "./shared"
}

module "counted" {
  source = "./counted"
  count  = 2
}

module "later" {
  source     = "./later"
  depends_on = [terraform_data.d]
}

module "remote" {
  source = "acme/network/aws"
}
"#;
    let own = "resource \"terraform_data\" \"a\" {}\n";
    let tree = Sandbox::new(&[
        ("main.tf", main),
        ("shared/main.tf", own),
        ("counted/main.tf", own),
        ("later/main.tf", own),
        ("modules/full/main.tf", own),
    ]);
    for (address, to, error) in [
        ("terraform_data.cc", "module.m", "did you mean `terraform_data.c`?"),
        ("terraform_data.a", "module.m", "main.tf:7: `replace_triggered_by` cannot name"),
        ("terraform_data.c", "module.shared", "main.tf:21 would get the blocks too"),
        ("terraform_data.c", "module.counted", "has `count`"),
        ("terraform_data.c", "module.remote", "does not call a local module"),
        ("terraform_data.c", "module.full", "modules/full is taken"),
        ("terraform_data.c", "module.later", "a dependency cycle through"),
        ("terraform_data.a", "module.later", "is taken in `module.later`"),
        ("module.later", "module.later", "cannot move into itself"),
        ("var.v", "module.m", "can only move to another file"),
        ("terraform_data.c", "module.a.module.b", "is not the address of a call"),
    ] {
        refused(&tree, &["move", address, "--to", to], error);
    }
}
