variable "queues" {
  type     = list(string)
  nullable = false
}

variable "instance_id" {
  type = string
}

provider "aws" {
  endpoints {
    s3 = "https://s3.example"
  }
}

resource "aws_instance" "licensed" {
  count         = 2
  ami           = "ami-12345678"
  instance_type = "c5.large"

  cpu_options {
    # The licence is by core.
    core_count       = 1
    threads_per_core = 2 # the default
  }

  lifecycle {
    ignore_changes = [cpu_options[0].core_count, tags]
  }
}

resource "aws_eks_addon" "dns" {
  cluster_name                = "main"
  addon_name                  = "coredns"
  resolve_conflicts_on_update = "PRESERVE"
  resolve_conflicts_on_create = "NONE"
}

resource "aws_batch_job_queue" "shared" {
  name     = "shared"
  priority = 1
  state    = "ENABLED"

  dynamic "compute_environment_order" {
    for_each = var.queues

    content {
      compute_environment = compute_environment_order.value
      order               = compute_environment_order.key
    }
  }
}

resource "aws_ssm_association" "patch" {
  name = "AWS-RunPatchBaseline"

  dynamic "targets" {
    for_each = var.instance_id == null ? [] : [var.instance_id]

    content {
      key    = "InstanceIds"
      values = [targets.value]
    }
  }
}

resource "aws_guardduty_organization_configuration" "all" {
  detector_id                      = "12abc34d567e8fa901bc2d34e56789f0"
  auto_enable_organization_members = "NEW"
}

resource "aws_elasticache_user" "app" {
  user_id       = "app"
  user_name     = "app"
  access_string = "on ~* +@all"
  engine        = "redis"
}

resource "aws_launch_template" "render" {
  name = "render"

  lifecycle {
    ignore_changes = [
      tags, # set by the scheduler
    ]
  }
}

resource "aws_redshift_cluster" "warehouse" {
  cluster_identifier  = "warehouse"
  node_type           = "dc2.large"
  encrypted           = false
  publicly_accessible = true
}

resource "aws_cloudformation_stack_set_instance" "audit" {
  stack_set_name            = "audit"
  stack_set_instance_region = "eu-west-2"
}

resource "aws_config_aggregate_authorization" "audit" {
  account_id            = "123456789012"
  authorized_aws_region = "eu-west-2"
}

resource "aws_ssmincidents_replication_set" "this" {
  dynamic "regions" {
    for_each = toset(["eu-west-1", "eu-west-2"])

    content {
      name = regions.value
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

  alternate_identifier {
    unique_attribute {
      attribute_path  = "DisplayName"
      attribute_value = "Admins"
    }
  }
}

output "cores" {
  value = aws_instance.licensed.*.cpu_options.0.core_count
}

output "schema" {
  value = aws_verifiedpermissions_schema.app.definition[0].value
}
