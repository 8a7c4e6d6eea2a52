resource "azurerm_subnet" "apps" {
  name = "apps"
}

module "vault" {
  source  = "./vault"
  network = { endpoints = { apps = azurerm_subnet.apps.id } }
}

module "public_vault" {
  source = "./vault"
}
