variable "zone_id" { default = null }
variable "ref" { default = "" }
resource "null_resource" "a" {
  count    = var.zone_id == null ? 0 : 1
  triggers = { z = var.zone_id }
}
resource "null_resource" "b" {
  count    = length(var.ref) > 0 ? 1 : 0
  triggers = { z = var.ref }
}
