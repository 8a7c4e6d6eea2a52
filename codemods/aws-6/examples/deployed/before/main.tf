variable "in_vpc" {
  type    = bool
  default = true
}

data "aws_region" "current" {}

data "aws_region" "replica" {
  for_each = toset(["eu-west-2"])
  name     = each.key
}

data "aws_ami" "base" {
  most_recent = true
  owners      = ["amazon"]
}

resource "aws_eip" "nat" {
  count = 2
  vpc   = true
}

resource "aws_eip" "bastion" {
  vpc = var.in_vpc

  tags = {
    Name = "bastion-${data.aws_region.current.name}"
  }
}

resource "aws_launch_template" "worker" {
  name          = "worker"
  ebs_optimized = 1

  network_interfaces {
    associate_public_ip_address = var.in_vpc ? 0 : 1
  }
}

resource "aws_s3_bucket" "logs" {
  bucket = "example-logs"
}

resource "aws_cloudformation_stack_set" "audit" {
  name                    = "audit"
  administration_role_arn = "arn:aws:iam::123456789012:role/stacks"

  template_body = jsonencode({
    Resources = { Topic = { Type = "AWS::SNS::Topic", Properties = { TopicName = "audit" } } }
  })
}

resource "aws_cloudformation_stack_set_instance" "audit" {
  stack_set_name = aws_cloudformation_stack_set.audit.name
  account_id     = "123456789012"
  region         = "eu-west-2"
}

module "batch" {
  source = "./batch"
  region = data.aws_region.current
}

locals {
  replicas = values(data.aws_region.replica)
}

output "regions" {
  value = concat([aws_s3_bucket.logs.region], local.replicas[*].name)
}

output "in_vpc" {
  value = aws_eip.nat[*].vpc
}

output "environment" {
  value = module.batch.environment.compute_environment_name
}
