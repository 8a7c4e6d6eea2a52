variable "source_ids" {
  type    = set(string)
  default = []
}
resource "null_resource" "in" {
  for_each = var.source_ids
  triggers = { from = each.key }
}
resource "null_resource" "out" {
  for_each = var.source_ids
  triggers = { to = each.value, after = null_resource.in[each.value].id }
}
output "ids" { value = { for k, r in null_resource.in : k => r.id } }
