variable "zone_id" {
  default = null
}

resource "null_resource" "record" {
  count    = var.zone_id != null ? 1 : 0
  triggers = { zone = var.zone_id }
}
