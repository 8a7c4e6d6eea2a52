variable "ids" { type = list(string) }
variable "id" {}
resource "null_resource" "a" { count = length(var.ids) }
resource "null_resource" "b" { count = var.id != "" ? 1 : 0 }
