variable "ids" { type = list(string) }
variable "main" { default = "" }
variable "other" { default = "" }
locals {
  ids  = compact(var.ids)
  both = compact([var.main, var.other, "x"])
}
resource "null_resource" "a" {
  count    = length(local.ids)
  triggers = { z = local.ids[count.index] }
}
resource "null_resource" "b" {
  count    = length(local.both)
  triggers = { z = local.both[count.index] }
}
resource "null_resource" "c" {
  count = length([for id in var.ids : id if id != ""])
}
