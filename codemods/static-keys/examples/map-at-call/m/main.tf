variable "routes" { type = map(string) }
resource "null_resource" "route" {
  for_each = var.routes
  triggers = { table = each.key, cidr = each.value }
}
