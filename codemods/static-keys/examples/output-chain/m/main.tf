variable "ids" { type = list(string) }
resource "random_pet" "log" {
  for_each = toset(var.ids)
  prefix   = each.value
}
output "logs" { value = { for id, l in random_pet.log : id => l.id } }
