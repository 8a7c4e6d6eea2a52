resource "azurerm_key_vault" "main" {
  name = "shop"
}

resource "azurerm_storage_account" "main" {
  name = "shopassets"
}

locals {
  monitored = [azurerm_key_vault.main.id, azurerm_storage_account.main.id]
}

resource "azurerm_monitor_diagnostic_setting" "audit" {
  for_each = toset(local.monitored)

  name               = "audit"
  target_resource_id = each.key
}
