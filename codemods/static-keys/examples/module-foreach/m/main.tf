variable "groups" { type = list(string) }
resource "null_resource" "rule" {
  for_each = toset(var.groups)
  triggers = { g = each.key, all = join(",", var.groups) }
}
