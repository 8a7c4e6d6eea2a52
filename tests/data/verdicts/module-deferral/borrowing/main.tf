data "local_file" "a" { filename = "main.tf" }
resource "terraform_data" "reads" { count = length(data.local_file.a.content) > 0 ? 1 : 0 } # error in 1.15
