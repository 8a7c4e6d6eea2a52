variable "inventory" {
  type = string
}

data "local_file" "inventory" {
  filename = var.inventory
}

resource "terraform_data" "host" {
  for_each = toset(jsondecode(data.local_file.inventory.content))
}
