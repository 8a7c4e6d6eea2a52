variable "vpcs" { type = map(string) }
variable "cfg" { type = any }
resource "null_resource" "a" {
  for_each = toset(values(var.vpcs))
  triggers = { id = each.key }
}
resource "null_resource" "b" {
  for_each = toset(var.cfg.subnet_ids)
  triggers = { id = each.key }
}
resource "null_resource" "c" {
  for_each = toset(lookup(var.cfg, "subnet_ids", []))
  triggers = { id = each.key }
}
