resource "random_id" "k" { byte_length = 2 }
locals {
  hosts = {
    a = { zone = random_id.k.hex, public = true }
    b = { zone = null, public = false }
  }
}
module "x" {
  for_each = local.hosts
  source   = "./host"
  zone_id  = each.value.zone
}
module "y" {
  for_each = local.hosts
  source   = "./host"
  zone_id  = each.value.public ? random_id.k.hex : null
}
module "z" {
  count   = 2
  source  = "./host"
  zone_id = count.index == 0 ? random_id.k.hex : null
}
module "w" {
  for_each = { a = { zone = random_id.k.hex }, b = {} }
  source   = "./host"
  zone_id  = try(each.value.zone, null)
}
