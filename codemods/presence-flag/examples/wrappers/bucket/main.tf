variable "kms_key_id" { type = string }
locals {
  encrypted = var.kms_key_id != null && var.kms_key_id != ""
}
resource "null_resource" "a" {
  count    = local.encrypted ? 1 : 0
  triggers = { z = var.kms_key_id }
}
resource "null_resource" "b" {
  for_each = !local.encrypted ? toset(["x"]) : toset([])
}
