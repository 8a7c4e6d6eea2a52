variable "zones" {}
resource "random_id" "s" {
  for_each    = toset(var.zones)
  byte_length = 4
}
output "ids" { value = compact([for s in random_id.s : s.hex]) }
