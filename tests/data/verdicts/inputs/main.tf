variable "from_tfvars" { default = false }
variable "from_json" { default = false }
variable "from_auto_json" { default = false }
variable "overridden" { default = false }
variable "off" { default = false }
variable "open" { type = bool }
variable "names" { type = list(string) }

resource "null_resource" "new" {}

locals {
  id = null_resource.new.id
}

resource "terraform_data" "from_tfvars" { count = var.from_tfvars ? length(local.id) : 0 }       # error
resource "terraform_data" "from_json" { count = var.from_json ? length(local.id) : 0 }           # error
resource "terraform_data" "from_auto_json" { count = var.from_auto_json ? length(local.id) : 0 } # error
resource "terraform_data" "overridden" { count = var.overridden ? length(local.id) : 0 }
resource "terraform_data" "off" { count = var.off ? length(local.id) : 0 }                               # latent
resource "terraform_data" "open" { count = var.open ? length(local.id) : 0 }                             # warning: var.open
resource "terraform_data" "either_way" { count = var.open ? length(local.id) : length(upper(local.id)) } # error
resource "terraform_data" "neither_way" { count = var.open ? 1 : 0 }
resource "terraform_data" "names" { for_each = toset(var.names) }
resource "terraform_data" "names_with_ids" { for_each = toset([for name in var.names : "${name}-${local.id}"]) } # warning: var.names
resource "terraform_data" "workspace" { count = terraform.workspace == "a" ? length(local.id) : 0 }              # warning: terraform.workspace
