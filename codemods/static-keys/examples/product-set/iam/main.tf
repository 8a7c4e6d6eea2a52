variable "roles" { type = set(string) }
variable "arns" {
  type    = set(string)
  default = []
}

resource "null_resource" "attach" {
  for_each = { for p in setproduct(var.roles, var.arns) : "${p[0]}/${p[1]}" => { role = p[0], arn = p[1] } }
  triggers = each.value
}
