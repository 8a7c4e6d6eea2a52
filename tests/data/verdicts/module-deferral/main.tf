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

data "local_file" "read" { filename = local.configured }
data "local_file" "impure" { filename = timestamp() }

module "on_resource" {
  source     = "./on-resource"
  depends_on = [null_resource.new]
}

module "on_data" {
  source     = "./on-data"
  depends_on = [data.local_file.read]
}

module "on_none" {
  source     = "./on-none"
  depends_on = [null_resource.none]
}

module "outer" {
  source     = "./outer"
  depends_on = [null_resource.new]
}

module "on_nothing" {
  source     = "./early"
  depends_on = []
}

module "on_impure" {
  source     = "./early"
  depends_on = [data.local_file.impure]
}

module "counted" {
  source = "./early"
  count  = length(null_resource.new.triggers)
}

module "fed" {
  source = "./early"
  unused = local.id
}

module "instances" {
  source   = "./instances"
  for_each = { on = true, off = false }
  on       = each.value
}

module "lending" {
  source     = "./lending"
  count      = 1
  depends_on = [null_resource.new]
}

module "borrowing" {
  source = "./borrowing"
  count  = length(module.lending)
}

module "checked" {
  source = "./checked"
  count  = length(null_resource.new.triggers)
}
