variable "network" {
  type    = object({ endpoints = map(string) })
  default = null
}

resource "azurerm_private_endpoint" "this" {
  for_each  = try(var.network.endpoints, {})
  subnet_id = each.value
}

resource "azurerm_private_dns_zone" "this" {
  count = length(try(var.network.endpoints, {})) > 0 ? 1 : 0
  name  = "privatelink.vaultcore.azure.net"
}
