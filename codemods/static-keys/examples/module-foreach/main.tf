resource "random_id" "a" {
  for_each    = toset(["x", "y"])
  byte_length = 4
}
locals {
  apps = { web = { groups = [random_id.a["x"].hex, "sg-1"] }, db = { groups = [random_id.a["y"].hex] } }
}
module "m" {
  for_each = local.apps
  source   = "./m"
  groups   = each.value.groups
}
