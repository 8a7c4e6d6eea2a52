variable "create" { default = true }
variable "name" { default = "x" }
locals { on = var.create && var.name != "" }
resource "random_id" "z" {
  count       = local.on ? 1 : 0
  byte_length = 2
}
output "one" { value = one(random_id.z[*].id) }
output "tried" { value = try(random_id.z[0].id, null) }
output "joined" { value = join("", random_id.z.*.id) }
output "old" { value = element(concat(random_id.z.*.id, [""]), 0) }
