resource "null_resource" "a" {}
resource "terraform_data" "behind_its_call" { count = length(null_resource.a.id) } # hidden error
