variable "roles" { type = map(object({ policies = list(string) })) }
locals {
  pairs = flatten([for name, role in var.roles : [for p in role.policies : { role = name, policy = p }]])
}
resource "null_resource" "a" {
  for_each = { for x in local.pairs : "${x.role}-${x.policy}" => x }
  triggers = each.value
}
