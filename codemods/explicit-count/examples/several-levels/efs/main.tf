terraform {
  required_version = ">= 1.9"
}
variable "subnet_ids" { type = list(string) }
resource "null_resource" "a" {
  for_each = toset([for i in range(length(var.subnet_ids)) : tostring(i)])
  triggers = { z = var.subnet_ids[each.key] }
}
