variable "users" { type = list(string) }
variable "arns" { type = set(string) }

locals {
  bindings = flatten([
    for user in var.users : [
      for arn in var.arns : { user = user, arn = arn }
    ]
  ])
}

resource "null_resource" "attach" {
  for_each = { for b in local.bindings : "${b.user}:${b.arn}" => b }
  triggers = { user = each.value.user, arn = each.value.arn, name = each.key }
}

output "names" { value = keys(null_resource.attach) }
