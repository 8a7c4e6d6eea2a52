variable "ids" { type = set(string) }
resource "null_resource" "a" {
  count    = length(var.ids)
  triggers = { z = tolist(var.ids)[count.index] }
}
