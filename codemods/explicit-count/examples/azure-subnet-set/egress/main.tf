terraform {
  required_version = ">= 0.13"
}

variable "subnet_ids" {
  type = set(string)
}

resource "azurerm_subnet_nat_gateway_association" "this" {
  count = length(var.subnet_ids)

  subnet_id      = tolist(var.subnet_ids)[count.index]
  nat_gateway_id = "/subscriptions/0/natGateways/main"
}
