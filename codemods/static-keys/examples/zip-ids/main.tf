resource "random_id" "a" {
  count       = 2
  byte_length = 4
}
locals {
  cidrs = zipmap(random_id.a[*].hex, ["10.0.0.0/8", "10.0.0.0/8"])
}
resource "null_resource" "r" {
  for_each = local.cidrs
  triggers = { table = each.key, cidr = each.value }
}
output "c" { value = local.cidrs }
