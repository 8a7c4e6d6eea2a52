variable "in_vpc" {
  type    = bool
  default = true
}

data "aws_region" "current" {}

data "aws_region" "replica" {
  for_each = toset(["eu-west-2"])
  region   = each.key
}

data "aws_ami" "base" {
  most_recent = true
  owners      = ["amazon"]
}

resource "aws_eip" "nat" {
  count  = 2
  domain = "vpc"
}

resource "aws_eip" "bastion" {
  domain = var.in_vpc == null ? null : (var.in_vpc ? "vpc" : null)

  tags = {
    Name = "bastion-${data.aws_region.current.region}"
  }
}

resource "aws_launch_template" "worker" {
  name          = "worker"
  ebs_optimized = true

  network_interfaces {
    associate_public_ip_address = var.in_vpc ? false : true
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
  stack_set_name            = aws_cloudformation_stack_set.audit.name
  account_id                = "123456789012"
  stack_set_instance_region = "eu-west-2"
}

module "batch" {
  source = "./batch"
  region = data.aws_region.current
}

locals {
  replicas = values(data.aws_region.replica)
}

output "regions" {
  value = concat([aws_s3_bucket.logs.bucket_region], local.replicas[*].region)
}

output "in_vpc" {
  value = [for value in aws_eip.nat[*].domain : value == "vpc"]
}

output "environment" {
  value = module.batch.environment.name
}
