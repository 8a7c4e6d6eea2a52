variable "scope" {
  type = string
}

data "azuread_group" "operators" {
  display_name = "operators"
}

resource "azurerm_role_assignment" "operator" {
  for_each = toset(data.azuread_group.operators.members)

  scope                = var.scope
  principal_id         = each.key
  role_definition_name = "Contributor"
}
