resource "azurerm_public_ip" "edge" {
  name                = "edge"
  resource_group_name = "shop"
  location            = "westeurope"
  allocation_method   = "Dynamic"
  sku                 = "Basic"
}

resource "azurerm_virtual_network" "main" {
  name                = "main"
  resource_group_name = "shop"
  location            = "westeurope"
  address_space       = ["10.0.0.0/16"]
}

resource "azurerm_subnet" "app" {
  name                              = "app"
  resource_group_name               = "shop"
  virtual_network_name              = azurerm_virtual_network.main.name
  address_prefixes                  = [cidrsubnet(tolist(azurerm_virtual_network.main.address_space)[0], 8, 1)]
  private_endpoint_network_policies = "Enabled"
}

resource "azurerm_key_vault" "secrets" {
  name                       = "shop-secrets"
  resource_group_name        = "shop"
  location                   = "westeurope"
  sku_name                   = "standard"
  tenant_id                  = "00000000-0000-0000-0000-000000000000"
  rbac_authorization_enabled = true
}

resource "azurerm_monitor_activity_log_alert" "health" {
  name                = "health"
  resource_group_name = "shop"
  scopes              = [azurerm_key_vault.secrets.id]
  location            = "global"

  criteria {
    category = "ServiceHealth"
  }
}
