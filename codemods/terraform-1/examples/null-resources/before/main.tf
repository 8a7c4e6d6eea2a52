terraform {
  required_version = ">= 1.10"
}

variable "settings" {
  type    = map(any)
  default = { replicas = 2, tier = 1 }
}

variable "unset" {
  type    = map(string)
  default = null
}

resource "random_pet" "site" {}

resource "null_resource" "build" {
  triggers = {
    version = 1 # raise it to build again
    debug   = false
    name    = random_pet.site.id
    length  = random_pet.site.length
  }

  provisioner "local-exec" {
    when    = destroy
    command = "echo ${self.triggers.name}"
  }
}

resource "null_resource" "publish" {
  count    = 2
  triggers = { built = null_resource.build.triggers["name"], index = count.index }

  depends_on = [null_resource.build]

  lifecycle {
    ignore_changes       = [triggers["built"]]
    replace_triggered_by = [null_resource.build.triggers]
  }
}

resource "null_resource" "configure" {
  for_each = toset(["blue", "green"])
  triggers = var.settings
}

resource "null_resource" "optional" {
  triggers = var.unset
}

resource "null_resource" "renamed" {}

moved {
  from = null_resource.earlier
  to   = null_resource.renamed
}

module "hooks" {
  source = "./hooks"
  count  = 1
}

locals {
  configured = values(null_resource.configure)
}

output "indexes" {
  value = null_resource.publish[*].triggers.index
}

output "settings" {
  value = local.configured[0].triggers
}

output "all_settings" {
  value = local.configured[*].triggers
}

output "hook" {
  value = module.hooks[0].hook.triggers.stage
}
