variable "extra" { default = "" }
variable "with_b" { default = true }
resource "random_id" "a" { byte_length = 4 }
resource "random_id" "b" {
  count       = var.with_b ? 1 : 0
  byte_length = 4
}
resource "null_resource" "x" {
  for_each = toset(compact([random_id.a.hex, var.extra, one(random_id.b[*].hex), var.with_b ? "fixed" : ""]))
  triggers = { v = each.key }
}
