resource "random_id" "private" {
  for_each    = toset(["a", "b"])
  byte_length = 4
}
resource "random_id" "public" {
  for_each    = toset(["a", "b"])
  byte_length = 4
}
output "private_ids" { value = [for s in random_id.private : s.hex] }
output "public_ids" { value = values(random_id.public)[*].hex }
