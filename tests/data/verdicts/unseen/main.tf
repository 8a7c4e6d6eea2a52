module "vpc" {
  source          = "terraform-aws-modules/vpc/aws"
  private_subnets = ["10.0.0.0/24"]
}

module "label" {
  source = "cloudposse/label/null"
}

module "state" {
  source = "cloudposse/stack-config/yaml//modules/remote-state"
}

module "role" {
  source = "example/role/aws"
  vpc_id = "vpc-1"
}

module "off" {
  source = "example/role/aws"
  create = false
}

data "aws_region" "after_role" {
  depends_on = [module.role]
}

data "aws_region" "after_label" {
  depends_on = [module.label]
}

resource "terraform_data" "ids" { for_each = toset(module.vpc.private_route_table_ids) } # warning: module.vpc
resource "terraform_data" "subnets" { for_each = toset(module.vpc.private_subnets) }     # warning: module.vpc
resource "terraform_data" "how_many" { count = length(module.vpc.private_subnets) }
resource "terraform_data" "zones" { for_each = toset(module.vpc.azs) }
resource "terraform_data" "arn" { count = module.role.arn != "" ? 1 : 0 } # warning: module.role
resource "terraform_data" "echo" { count = module.role.vpc_id != "" ? 1 : 0 }
resource "terraform_data" "account" { count = module.role.account_id != "" ? 1 : 0 }
resource "terraform_data" "label" { for_each = toset([module.label.id]) }
resource "terraform_data" "state" { for_each = toset(module.state.subnet_ids) }
resource "terraform_data" "off" { count = module.off.role_arn != "" ? 1 : 0 }
resource "terraform_data" "after_role" { count = length(data.aws_region.after_role.name) } # warning: module.role
resource "terraform_data" "after_label" { count = length(data.aws_region.after_label.name) }
