variable "queues" {
  type     = list(string)
  nullable = false
}

variable "instance_id" {
  type = string
}

provider "aws" {
  endpoints {
    opsworks = "https://opsworks.example"
    s3       = "https://s3.example"
  }
}

resource "aws_instance" "licensed" {
  count         = 2
  ami           = "ami-12345678"
  instance_type = "c5.large"

  # The licence is by core.
  cpu_core_count       = 1
  cpu_threads_per_core = 2 # the default

  lifecycle {
    ignore_changes = [cpu_core_count, tags]
  }
}

resource "aws_eks_addon" "dns" {
  cluster_name      = "main"
  addon_name        = "coredns"
  resolve_conflicts = "PRESERVE"
}

resource "aws_batch_job_queue" "shared" {
  name                 = "shared"
  priority             = 1
  state                = "ENABLED"
  compute_environments = var.queues
}

resource "aws_ssm_association" "patch" {
  name        = "AWS-RunPatchBaseline"
  instance_id = var.instance_id
}

resource "aws_guardduty_organization_configuration" "all" {
  detector_id = "12abc34d567e8fa901bc2d34e56789f0"
  auto_enable = true
}

resource "aws_elasticache_user" "app" {
  user_id       = "app"
  user_name     = "app"
  access_string = "on ~* +@all"
  engine        = "REDIS"
}

resource "aws_launch_template" "render" {
  name = "render"

  elastic_gpu_specifications {
    type = "eg1.medium"
  }

  lifecycle {
    ignore_changes = [
      elastic_gpu_specifications,
      tags, # set by the scheduler
    ]
  }
}

resource "aws_redshift_cluster" "warehouse" {
  cluster_identifier = "warehouse"
  node_type          = "dc2.large"
}

resource "aws_cloudformation_stack_set_instance" "audit" {
  stack_set_name = "audit"
  region         = "eu-west-2"
}

resource "aws_config_aggregate_authorization" "audit" {
  account_id = "123456789012"
  region     = "eu-west-2"
}

resource "aws_ssmincidents_replication_set" "this" {
  dynamic "region" {
    for_each = toset(["eu-west-1", "eu-west-2"])

    content {
      name = region.value
    }
  }
}

resource "aws_verifiedpermissions_schema" "app" {
  policy_store_id = "example"

  definition {
    value = jsonencode({ App = { entityTypes = {}, actions = {} } })
  }
}

data "aws_identitystore_group" "admins" {
  identity_store_id = "d-1234567890"

  filter {
    attribute_path  = "DisplayName"
    attribute_value = "Admins"
  }
}

output "cores" {
  value = aws_instance.licensed.*.cpu_core_count
}

output "schema" {
  value = aws_verifiedpermissions_schema.app.definition.value
}
