variable "ids" { default = [] }
variable "more" { default = [] }
resource "null_resource" "a" {
  for_each = toset(concat(var.ids, var.more))
  triggers = { v = each.key }
}
output "k" { value = { for k, v in null_resource.a : k => v.id } }
