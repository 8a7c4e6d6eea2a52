variable "grants" { type = set(object({ who = string, role = string })) }
resource "null_resource" "a" {
  for_each = { for g in var.grants : "${g.role}:${g.who}" => g }
  triggers = each.value
}
