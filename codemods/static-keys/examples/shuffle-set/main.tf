resource "random_shuffle" "z" {
  input        = ["a", "b", "c"]
  result_count = 2
}
resource "null_resource" "a" {
  for_each = toset(random_shuffle.z.result)
  triggers = { z = each.key }
}
