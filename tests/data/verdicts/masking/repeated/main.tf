resource "null_resource" "a" {}
resource "terraform_data" "once" { count = length(null_resource.a.id) } # error
