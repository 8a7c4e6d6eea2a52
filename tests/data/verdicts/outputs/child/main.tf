variable "name" { default = "a" }

resource "null_resource" "a" {}

output "ids" { value = [null_resource.a.id] }

output "name" {
  value      = var.name
  depends_on = [null_resource.a]
}
