variable "propagates_routes" {
  type = bool
}

variable "log_categories" {
  type = set(string)
}

locals {
  group    = "shop"
  location = "westeurope"
}

provider "azurerm" {
  subscription_id                 = "00000000-0000-0000-0000-000000000000"
  resource_provider_registrations = "none"

  features {}
}

resource "azurerm_virtual_network" "main" {
  name                = "main"
  resource_group_name = local.group
  location            = local.location
  address_space       = ["10.0.0.0/16"]

  subnet {
    name             = "legacy"
    address_prefixes = ["10.0.9.0/24"]
  }
}

resource "azurerm_subnet" "endpoints" {
  name                                          = "endpoints"
  resource_group_name                           = local.group
  virtual_network_name                          = azurerm_virtual_network.main.name
  address_prefixes                              = ["10.0.1.0/24"]
  private_endpoint_network_policies             = "Disabled"
  private_link_service_network_policies_enabled = false
}

resource "azurerm_route_table" "main" {
  name                          = "main"
  resource_group_name           = local.group
  location                      = local.location
  bgp_route_propagation_enabled = var.propagates_routes
}

resource "azurerm_storage_account" "files" {
  name                             = "shopfiles"
  resource_group_name              = local.group
  location                         = local.location
  account_tier                     = "Standard"
  account_replication_type         = "LRS"
  cross_tenant_replication_enabled = false
  https_traffic_only_enabled       = true
}

resource "azurerm_kubernetes_cluster" "main" {
  name                      = "main"
  resource_group_name       = local.group
  location                  = local.location
  dns_prefix                = "shop"
  automatic_upgrade_channel = "patch"
  node_os_upgrade_channel   = "SecurityPatch"

  default_node_pool {
    name                 = "system"
    vm_size              = "Standard_D2s_v5"
    auto_scaling_enabled = true
    min_count            = 1
    max_count            = 3
  }

  identity {
    type = "SystemAssigned"
  }

  azure_active_directory_role_based_access_control {
    tenant_id = "00000000-0000-0000-0000-000000000000"
  }

  network_profile {
    network_plugin = "azure"
  }

  api_server_access_profile {
    authorized_ip_ranges = ["192.0.2.0/24"]
  }

  lifecycle {
    ignore_changes = [default_node_pool[0].auto_scaling_enabled]
  }
}

resource "azurerm_container_registry" "images" {
  name                = "shopimages"
  resource_group_name = local.group
  location            = local.location
  sku                 = "Premium"

  retention_policy_in_days = 30

  trust_policy_enabled = true
}

resource "azurerm_cosmosdb_account" "orders" {
  name                       = "orders"
  resource_group_name        = local.group
  location                   = local.location
  offer_type                 = "Standard"
  automatic_failover_enabled = true
  ip_range_filter            = ["192.0.2.1", "198.51.100.0/24"]

  consistency_policy {
    consistency_level = "Session"
  }

  geo_location {
    location          = local.location
    failover_priority = 0
  }
}

resource "azurerm_cosmosdb_sql_container" "orders" {
  name                = "orders"
  resource_group_name = local.group
  account_name        = azurerm_cosmosdb_account.orders.name
  database_name       = "shop"
  partition_key_paths = ["/customer"]
}

resource "azurerm_monitor_diagnostic_setting" "cluster" {
  name               = "cluster"
  target_resource_id = azurerm_kubernetes_cluster.main.id
  storage_account_id = azurerm_storage_account.files.id

  dynamic "enabled_log" {
    for_each = var.log_categories

    content {
      category = enabled_log.value
    }
  }
}

resource "azurerm_web_application_firewall_policy" "edge" {
  name                = "edge"
  resource_group_name = local.group
  location            = local.location

  managed_rules {
    managed_rule_set {
      version = "3.2"

      rule_group_override {
        rule_group_name = "REQUEST-920-PROTOCOL-ENFORCEMENT"

        rule {
          id      = "920300"
          enabled = false
        }

        rule {
          id      = "920440"
          enabled = false
        }
      }
    }
  }
}

output "scales" {
  value = [for pool in azurerm_kubernetes_cluster.main.default_node_pool : pool.auto_scaling_enabled]
}

output "isolated" {
  value = !azurerm_route_table.main.bgp_route_propagation_enabled
}
