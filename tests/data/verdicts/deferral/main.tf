resource "null_resource" "new" { triggers = { file = "main.tf" } }
resource "null_resource" "none" {
  count    = 0
  triggers = { id = null_resource.new.id }
}

locals {
  file       = "main.tf"
  id         = null_resource.new.id
  configured = null_resource.new.triggers.file
}

module "creates" {
  source = "./creates"
}

module "keyed" {
  source   = "./creates"
  for_each = { a = 1 }
}

module "off" {
  source = "./creates"
  count  = 0
}

module "empty" {
  source = "./empty"
}

module "fed" {
  source = "./empty"
  count  = 0
  unused = local.id
}

data "local_file" "plain" {
  filename = local.file
}
resource "terraform_data" "plain" { count = length(data.local_file.plain.content) > 0 ? 1 : 0 }

data "local_file" "unknown_argument" {
  filename = local.id
}
resource "terraform_data" "unknown_argument" { count = length(data.local_file.unknown_argument.content) > 0 ? 1 : 0 } # error

data "local_file" "impure_argument" {
  filename = timestamp()
}
resource "terraform_data" "impure_argument" { count = length(data.local_file.impure_argument.content) > 0 ? 1 : 0 } # error

data "local_file" "direct_reference" {
  filename = null_resource.new.triggers.file
}
resource "terraform_data" "direct_reference" { count = length(data.local_file.direct_reference.content) > 0 ? 1 : 0 } # error

data "local_file" "untaken_branch" {
  filename = true ? local.file : null_resource.new.id
}
resource "terraform_data" "untaken_branch" { count = length(data.local_file.untaken_branch.content) > 0 ? 1 : 0 } # error

data "local_file" "through_a_local" {
  filename = local.configured
}
resource "terraform_data" "through_a_local" { count = length(data.local_file.through_a_local.content) > 0 ? 1 : 0 }

data "local_file" "checked_through_a_local" {
  filename = local.configured
  lifecycle {
    postcondition {
      condition     = self.content != ""
      error_message = "Empty."
    }
  }
}
resource "terraform_data" "checked_through_a_local" { count = length(data.local_file.checked_through_a_local.content) > 0 ? 1 : 0 } # error

data "local_file" "checked" {
  filename = local.file
  lifecycle {
    postcondition {
      condition     = self.content != ""
      error_message = "Empty."
    }
  }
}
resource "terraform_data" "checked" { count = length(data.local_file.checked.content) > 0 ? 1 : 0 }

data "local_file" "on_a_resource" {
  filename   = local.file
  depends_on = [null_resource.new]
}
resource "terraform_data" "on_a_resource" { count = length(data.local_file.on_a_resource.content) > 0 ? 1 : 0 } # error

data "local_file" "on_no_instances" {
  filename   = local.file
  depends_on = [null_resource.none]
}
resource "terraform_data" "on_no_instances" { count = length(data.local_file.on_no_instances.content) > 0 ? 1 : 0 }

data "local_file" "on_a_deferred_read" {
  filename   = local.file
  depends_on = [data.local_file.on_a_resource]
}
resource "terraform_data" "on_a_deferred_read" { count = length(data.local_file.on_a_deferred_read.content) > 0 ? 1 : 0 }

data "local_file" "configured_in_a_deferred_read" {
  filename = data.local_file.on_a_resource.filename
}
resource "terraform_data" "configured_in_a_deferred_read" { count = length(data.local_file.configured_in_a_deferred_read.content) > 0 ? 1 : 0 }

data "local_file" "computed_in_a_deferred_read" {
  filename = data.local_file.on_a_resource.content
}
resource "terraform_data" "computed_in_a_deferred_read" { count = length(data.local_file.computed_in_a_deferred_read.content) > 0 ? 1 : 0 } # error

data "local_file" "on_a_local" {
  filename   = local.file
  depends_on = [local.configured]
}
resource "terraform_data" "on_a_local" { count = length(data.local_file.on_a_local.content) > 0 ? 1 : 0 } # error

data "local_file" "on_a_constant" {
  filename   = local.file
  depends_on = [local.file]
}
resource "terraform_data" "on_a_constant" { count = length(data.local_file.on_a_constant.content) > 0 ? 1 : 0 }

data "local_file" "on_a_module" {
  filename   = local.file
  depends_on = [module.creates]
}
resource "terraform_data" "on_a_module" { count = length(data.local_file.on_a_module.content) > 0 ? 1 : 0 } # error

data "local_file" "on_a_module_that_is_off" {
  filename   = local.file
  depends_on = [module.off]
}
resource "terraform_data" "on_a_module_that_is_off" { count = length(data.local_file.on_a_module_that_is_off.content) > 0 ? 1 : 0 }

data "local_file" "on_an_empty_module" {
  filename   = local.file
  depends_on = [module.empty]
}
resource "terraform_data" "on_an_empty_module" { count = length(data.local_file.on_an_empty_module.content) > 0 ? 1 : 0 }

data "local_file" "on_a_module_with_a_pending_input" {
  filename   = local.file
  depends_on = [module.fed]
}
resource "terraform_data" "on_a_module_with_a_pending_input" { count = length(data.local_file.on_a_module_with_a_pending_input.content) > 0 ? 1 : 0 } # error

data "local_file" "on_an_output" {
  filename   = local.file
  depends_on = [module.creates.id]
}
resource "terraform_data" "on_an_output" { count = length(data.local_file.on_an_output.content) > 0 ? 1 : 0 } # error

data "local_file" "on_a_constant_output" {
  filename   = local.file
  depends_on = [module.creates.constant]
}
resource "terraform_data" "on_a_constant_output" { count = length(data.local_file.on_a_constant_output.content) > 0 ? 1 : 0 }

data "local_file" "on_a_module_instance" {
  filename   = local.file
  depends_on = [module.keyed["a"]]
}
resource "terraform_data" "on_a_module_instance" { count = length(data.local_file.on_a_module_instance.content) > 0 ? 1 : 0 } # error in 1.15

module "ordered" {
  source     = "./creates"
  count      = 1
  depends_on = [null_resource.new]
}

data "local_file" "whole_call" { filename = one(module.ordered[*].constant) == 1 ? local.file : "" }
resource "terraform_data" "whole_call" { count = length(data.local_file.whole_call.content) > 0 ? 1 : 0 } # error in 1.15

data "local_file" "one_output" { filename = module.ordered[0].constant == 1 ? local.file : "" }
resource "terraform_data" "one_output" { count = length(data.local_file.one_output.content) > 0 ? 1 : 0 }
