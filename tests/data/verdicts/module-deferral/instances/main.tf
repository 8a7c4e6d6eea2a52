variable "on" { type = bool }

resource "null_resource" "a" { count = var.on ? 1 : 0 }

data "local_file" "a" {
  filename   = "main.tf"
  depends_on = [null_resource.a]
}
resource "terraform_data" "on" { count = var.on ? length(data.local_file.a.content) : 0 } # error
resource "terraform_data" "off" { count = var.on ? 0 : min(1, length(data.local_file.a.content)) }
