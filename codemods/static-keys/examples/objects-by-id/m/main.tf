variable "subnets" { type = list(object({ id = string, zone = string })) }
resource "null_resource" "mount" {
  for_each = { for s in var.subnets : s.id => s }
  triggers = { id = each.key, zone = each.value.zone }
}
