variable "create" { default = true }
variable "existing" { default = null }
resource "random_id" "k" {
  count       = var.create ? 1 : 0
  byte_length = 2
}
resource "random_id" "j" { byte_length = 2 }
locals {
  key = var.create ? random_id.k[0].hex : var.existing
  routes = {
    a = { gw = random_id.j.hex }
    b = { gw = null }
  }
  all = { a = random_id.j.hex, b = random_id.j.id }
}
resource "null_resource" "a" {
  count    = local.key != null ? 1 : 0
  triggers = { z = local.key }
}
resource "null_resource" "b" {
  count = random_id.j.id != "" ? 1 : 0
}
resource "null_resource" "c" {
  count    = var.create && random_id.j.id != "" ? 1 : 0
  triggers = { z = random_id.j.id }
}
resource "null_resource" "d" {
  for_each = { for k, r in local.routes : k => r if r.gw != null }
}
resource "null_resource" "e" {
  for_each = { for k, r in local.all : k => r if r != null }
}
module "m" {
  source  = "./m"
  enabled = one(random_id.k[*].id) != null
}
