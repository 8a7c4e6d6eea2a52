resource "random_id" "read" { byte_length = 4 }
resource "random_id" "write" { byte_length = 4 }

locals {
  users    = ["ann", "bo"]
  policies = [random_id.read.hex, random_id.write.hex, "builtin"]
  bindings = flatten([
    for user in local.users : [
      for arn in local.policies : {
        key  = "${user}-${arn}"
        user = user
        arn  = arn
      }
    ]
  ])
}

resource "null_resource" "attach" {
  for_each = { for b in local.bindings : b.key => b }
  triggers = { user = each.value.user, arn = each.value.arn }
}
