resource "random_id" "a" {
  for_each    = toset(["x", "y"])
  byte_length = 4
}
locals {
  pairs = distinct(flatten([for s in random_id.a : [for p in [80, 443] : { sg = s.hex, port = p }]]))
}
resource "null_resource" "a" {
  for_each = { for p in local.pairs : "${p.sg}-${p.port}" => p }
  triggers = { sg = each.value.sg, port = each.value.port }
}
