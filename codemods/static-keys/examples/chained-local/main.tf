resource "random_id" "a" {
  count       = 2
  byte_length = 4
}
resource "random_pet" "vol" {
  for_each = toset([for a in random_id.a : a.hex])
  prefix   = each.key
}
locals {
  vols = { for host, v in random_pet.vol : host => v.id }
}
resource "null_resource" "attach" {
  for_each = local.vols
  triggers = { host = each.key, vol = each.value }
}
resource "null_resource" "k" {
  for_each = toset(keys(random_pet.vol))
  triggers = { host = each.value, vol = random_pet.vol[each.value].id }
}
