variable "subnet_ids" {
  type = list(string)
}

resource "terraform_data" "route" {
  count = length([for subnet_id_of_the_network in var.subnet_ids : subnet_id_of_the_network if subnet_id_of_the_network != ""])
}

resource "terraform_data" "peering" {
  count = length([for subnet_id_of_the_network in var.subnet_ids : subnet_id_of_the_network if subnet_id_of_the_network == ""])
}
