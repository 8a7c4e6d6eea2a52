variable "zone_id" { default = null }
resource "null_resource" "a" {
  count    = (var.zone_id != null) ? 1 : 0
  triggers = { z = var.zone_id }
}
