variable "zone" {
  type    = object({ id = string })
  default = null
}

variable "groups" {
  type = list(string)
}

resource "null_resource" "record" {
  count    = var.zone != null && length(var.groups) > 0 ? 1 : 0
  triggers = { zone = var.zone.id }
}
