variable "key_id" {
  type    = string
  default = null
}

resource "null_resource" "grant" {
  count    = var.key_id != null ? 1 : 0
  triggers = { key = var.key_id }
}
