resource "random_id" "a" { byte_length = 4 }
resource "random_id" "b" { byte_length = 4 }
locals {
  ids = [random_id.a.hex, random_id.b.hex]
}
resource "null_resource" "a" {
  for_each = length(local.ids) > 0 ? toset(local.ids) : []
  triggers = { id = each.key }
}
resource "null_resource" "b" {
  for_each = { for id in distinct(local.ids) : id => upper(id) }
  triggers = { id = each.key, v = each.value, a = null_resource.a[each.key].id }
}
output "ids" { value = local.ids }
