variable "subnet_ids" {
  type = list(string)
}

resource "terraform_data" "public" {
  count = length([for subnet_id_of_the_network in var.subnet_ids : subnet_id_of_the_network if subnet_id_of_the_network != ""])
}

resource "terraform_data" "private" {
  count = length([for subnet_id_of_the_network in var.subnet_ids : subnet_id_of_the_network if subnet_id_of_the_network != null])
}
