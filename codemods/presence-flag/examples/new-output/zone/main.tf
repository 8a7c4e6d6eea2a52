resource "random_id" "zone" {
  count       = fileexists("${path.module}/main.tf") ? 1 : 0
  byte_length = 4
}

output "id" {
  value = try(random_id.zone[0].hex, null)
}
