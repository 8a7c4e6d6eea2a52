resource "null_resource" "a" {}

output "id" { value = null_resource.a.id }
output "constant" { value = 1 }
