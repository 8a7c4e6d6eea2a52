variable "prefixes" {
  type    = list(string)
  default = ["10.0.1.0/24", "10.0.2.0/24"]
}

resource "azurerm_subnet" "app" {
  count = length(var.prefixes)

  name                 = "app-${count.index}"
  resource_group_name  = "app"
  virtual_network_name = "app"
  address_prefixes     = [var.prefixes[count.index]]
}

module "egress" {
  source     = "./egress"
  subnet_ids = azurerm_subnet.app[*].id
}
