variable "enabled" {}
resource "null_resource" "a" { count = var.enabled ? 1 : 0 }
