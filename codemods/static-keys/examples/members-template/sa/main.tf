resource "random_pet" "this" {}
output "email" { value = "${random_pet.this.id}@x.test" }
