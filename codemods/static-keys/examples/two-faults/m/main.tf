variable "role" {
  type    = string
  default = null
}
variable "arns" {
  type    = list(string)
  default = []
}
resource "null_resource" "a" {
  for_each = var.role != null ? toset(var.arns) : toset([])
  triggers = { role = var.role, arn = each.key }
}
