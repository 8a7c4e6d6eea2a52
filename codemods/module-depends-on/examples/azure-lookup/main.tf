resource "azurerm_resource_group" "app" {
  name     = "app"
  location = "westeurope"
}

module "access" {
  source     = "./access"
  scope      = azurerm_resource_group.app.id
  depends_on = ["azurerm_resource_group.app"]
}
