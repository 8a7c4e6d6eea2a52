resource "null_resource" "a" {}
resource "terraform_data" "never" { count = length(null_resource.a.id) }
