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

resource "terraform_data" "build" {
  triggers_replace = {
    version = "1" # raise it to build again
    debug   = "false"
    name    = random_pet.site.id
    length  = tostring(random_pet.site.length)
  }

  provisioner "local-exec" {
    when    = destroy
    command = "echo ${self.triggers_replace.name}"
  }
}

resource "terraform_data" "publish" {
  count            = 2
  triggers_replace = { built = terraform_data.build.triggers_replace["name"], index = tostring(count.index) }

  depends_on = [terraform_data.build]

  lifecycle {
    ignore_changes       = [triggers_replace["built"]]
    replace_triggered_by = [terraform_data.build.triggers_replace]
  }
}

resource "terraform_data" "configure" {
  for_each = toset(["blue", "green"])
  triggers_replace = (
    var.settings == null
    ? null
    : { for name, value in var.settings : name => tostring(value) }
  )
}

resource "terraform_data" "optional" {
  triggers_replace = (
    var.unset == null
    ? null
    : { for name, value in var.unset : name => tostring(value) }
  )
}

resource "terraform_data" "renamed" {}

moved {
  from = null_resource.earlier
  to   = null_resource.renamed
}

module "hooks" {
  source = "./hooks"
  count  = 1
}

locals {
  configured = values(terraform_data.configure)
}

output "indexes" {
  value = terraform_data.publish[*].triggers_replace.index
}

output "settings" {
  value = tomap(local.configured[0].triggers_replace)
}

output "all_settings" {
  value = [for value in local.configured[*].triggers_replace : tomap(value)]
}

output "hook" {
  value = module.hooks[0].hook.triggers_replace.stage
}

moved {
  from = null_resource.build
  to   = terraform_data.build
}

moved {
  from = null_resource.configure
  to   = terraform_data.configure
}

moved {
  from = null_resource.optional
  to   = terraform_data.optional
}

moved {
  from = null_resource.renamed
  to   = terraform_data.renamed
}

moved {
  from = null_resource.publish
  to   = terraform_data.publish
}
