variable "create" { default = true }
resource "random_id" "a" {
  count       = var.create ? 1 : 0
  byte_length = 4
}
resource "random_id" "b" {
  count       = 0
  byte_length = 4
}
output "id" { value = try(random_id.a[0].hex, "") }
output "other" { value = try(random_id.b[0].hex, "") }
