variable "ids" { type = list(string) }
variable "csv" {}
variable "on" { default = true }
resource "null_resource" "a" {
  count    = var.on && length(var.ids) > 0 ? length(var.ids) * 2 : 0
  triggers = { z = element(var.ids, count.index) }
}
resource "null_resource" "b" {
  count    = "${length(split(",", var.csv))}"
  triggers = { z = element(split(",", var.csv), count.index) }
}
resource "null_resource" "c" {
  for_each = { for i, id in var.ids : i => id }
  triggers = { z = each.value }
}
