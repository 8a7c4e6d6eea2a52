variable "logging" {
  type    = object({ bucket = string })
  default = null
}
variable "opts" { default = {} }
variable "a" { default = "" }
variable "b" { default = "" }
resource "null_resource" "a" {
  count    = var.logging == null ? 0 : var.logging.bucket != "" ? 1 : 0
  triggers = { z = var.logging.bucket }
}
resource "null_resource" "b" {
  count = try(var.opts.role, null) != null ? 1 : 0
}
resource "null_resource" "c" {
  count = lookup(var.opts, "key", "") == "" ? 0 : 1
}
resource "null_resource" "d" {
  count = length(compact([var.a, var.b])) > 0 ? 1 : 0
}
resource "null_resource" "e" {
  count = coalesce(var.a, "none") != "none" ? 1 : 0
}
