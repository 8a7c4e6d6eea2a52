resource "null_resource" "new" {}

locals {
  id = null_resource.new.id
}

module "single" {
  source = "./child"
}

module "keyed" {
  source   = "./child"
  for_each = { known = "a", unknown = local.id }
  name     = each.value
}

module "off" {
  source = "./child"
  count  = 0
}

resource "terraform_data" "partial" { count = length(module.single.ids) }
resource "terraform_data" "members" { for_each = toset(module.single.ids) } # error
resource "terraform_data" "ordered" { count = length(module.single.name) }
resource "terraform_data" "whole" { for_each = module.keyed }
resource "terraform_data" "known_instance" { count = length(module.keyed["known"].name) }
resource "terraform_data" "unknown_instance" { count = length(module.keyed["unknown"].name) } # error
resource "terraform_data" "tried" { count = try(module.off[0].ids[0], null) == null ? 1 : 0 }
resource "terraform_data" "one" { count = one(module.off[*].ids) == null ? 1 : 0 }
