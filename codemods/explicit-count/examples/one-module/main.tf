variable "opt" { default = false }
variable "xs" { default = ["a", "b"] }
resource "random_id" "s" {
  count       = 2
  byte_length = 4
}
resource "random_pet" "p" {}
resource "terraform_data" "d" { input = tolist(var.xs) }
resource "random_shuffle" "z" { input = var.xs }
locals {
  ids   = compact(concat(random_id.s[*].hex, [var.opt ? random_pet.p.id : ""]))
  names = distinct(["a.${random_pet.p.id}", "b.${random_pet.p.id}", "a.${random_pet.p.id}"])
  set   = [for s in random_id.s : s.hex if s.hex != ""]
}
resource "null_resource" "a" {
  count    = length(local.ids)
  triggers = { z = local.ids[count.index] }
}
resource "null_resource" "b" {
  count    = length(terraform_data.d.output)
  triggers = { z = terraform_data.d.output[count.index] }
}
resource "null_resource" "c" {
  count    = length(random_shuffle.z.result) - 1
  triggers = { z = random_shuffle.z.result[count.index] }
}
resource "null_resource" "d" {
  count    = length(local.names)
  triggers = { z = local.names[count.index] }
}
resource "null_resource" "e" {
  count = length(local.set)
}
resource "null_resource" "f" {
  count    = length(toset(random_id.s[*].hex))
}
