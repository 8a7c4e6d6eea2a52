resource "null_resource" "new" {}

locals {
  id = null_resource.new.id
}

module "off" {
  source = "./off"
  count  = 0
}

module "empty" {
  source   = "./off"
  for_each = {}
}

module "inside" {
  source = "./inside"
  count  = length(local.id) # error
}

module "three" {
  source = "./repeated"
  count  = 3
}

module "again" {
  source = "./repeated"
}

resource "terraform_data" "first" { for_each = toset([local.id]) } # error
resource "terraform_data" "follows" { for_each = terraform_data.first }
resource "terraform_data" "second" { for_each = toset([for it in terraform_data.first : it.id]) } # hidden error
