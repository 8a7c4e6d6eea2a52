variable "create_workspace" {
  type    = bool
  default = true
}

variable "workspace_id" {
  type    = string
  default = null
}

resource "azurerm_log_analytics_workspace" "this" {
  count = var.create_workspace ? 1 : 0

  name                = "logs"
  location            = "westeurope"
  resource_group_name = "ops"
}

locals {
  workspace_id = var.create_workspace ? azurerm_log_analytics_workspace.this[0].id : var.workspace_id
}

resource "azurerm_monitor_diagnostic_setting" "subscription" {
  count = local.workspace_id != null ? 1 : 0

  name                       = "audit"
  target_resource_id         = "/subscriptions/0"
  log_analytics_workspace_id = local.workspace_id
}
