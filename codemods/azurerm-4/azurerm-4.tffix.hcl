codemod "azurerm-4" {
  summary  = "Upgrade to version 4 of the Azure provider"
  opt_in   = true
  safe     = true
  versions = { azurerm = ">= 4.0" }

  # The provider.

  remove_argument {
    provider = "azurerm"
    name     = "skip_provider_registration"
    when     = _value == false
  }

  rename_argument {
    provider = "azurerm"
    from     = "skip_provider_registration"
    to       = "resource_provider_registrations"
    values   = { true = "none", false = "legacy" }
  }

  report {
    provider = "azurerm"
    when     = !can(_subscription_id)
    message  = "A subscription must now be named. Set `subscription_id`, unless `ARM_SUBSCRIPTION_ID` is set wherever this runs."
  }

  # Arguments with another name.

  rename_argument {
    resource = "azurerm_analysis_services_server"
    from     = "enable_power_bi_service"
    to       = "power_bi_service_enabled"
  }

  rename_argument {
    resource = "azurerm_cosmosdb_account"
    data     = "azurerm_cosmosdb_account"
    from     = "enable_automatic_failover"
    to       = "automatic_failover_enabled"
  }

  rename_argument {
    resource = "azurerm_cosmosdb_account"
    data     = "azurerm_cosmosdb_account"
    from     = "enable_free_tier"
    to       = "free_tier_enabled"
  }

  rename_argument {
    resource = "azurerm_cosmosdb_account"
    data     = "azurerm_cosmosdb_account"
    from     = "enable_multiple_write_locations"
    to       = "multiple_write_locations_enabled"
  }

  rename_argument {
    resource = "azurerm_kubernetes_cluster"
    from     = "default_node_pool.enable_auto_scaling"
    to       = "default_node_pool.auto_scaling_enabled"
  }

  rename_argument {
    resource = "azurerm_kubernetes_cluster"
    from     = "default_node_pool.enable_host_encryption"
    to       = "default_node_pool.host_encryption_enabled"
  }

  rename_argument {
    resource = "azurerm_kubernetes_cluster"
    from     = "default_node_pool.enable_node_public_ip"
    to       = "default_node_pool.node_public_ip_enabled"
  }

  rename_argument {
    data = "azurerm_kubernetes_cluster"
    from = "agent_pool_profile.enable_auto_scaling"
    to   = "agent_pool_profile.auto_scaling_enabled"
  }

  rename_argument {
    data = "azurerm_kubernetes_cluster"
    from = "agent_pool_profile.enable_node_public_ip"
    to   = "agent_pool_profile.node_public_ip_enabled"
  }

  rename_argument {
    resource = "azurerm_kubernetes_cluster_node_pool"
    data     = "azurerm_kubernetes_cluster_node_pool"
    from     = "enable_auto_scaling"
    to       = "auto_scaling_enabled"
  }

  rename_argument {
    resource = "azurerm_kubernetes_cluster_node_pool"
    data     = "azurerm_kubernetes_cluster_node_pool"
    from     = "enable_node_public_ip"
    to       = "node_public_ip_enabled"
  }

  rename_argument {
    resource = "azurerm_kubernetes_cluster_node_pool"
    from     = "enable_host_encryption"
    to       = "host_encryption_enabled"
  }

  rename_argument {
    resource = "azurerm_network_interface"
    data     = "azurerm_network_interface"
    from     = "enable_accelerated_networking"
    to       = "accelerated_networking_enabled"
  }

  rename_argument {
    resource = "azurerm_network_interface"
    data     = "azurerm_network_interface"
    from     = "enable_ip_forwarding"
    to       = "ip_forwarding_enabled"
  }

  rename_argument {
    resource = "azurerm_redis_cache"
    data     = "azurerm_redis_cache"
    from     = "enable_non_ssl_port"
    to       = "non_ssl_port_enabled"
  }

  rename_argument {
    resource = "azurerm_redis_cache"
    data     = "azurerm_redis_cache"
    from     = "redis_configuration.enable_authentication"
    to       = "redis_configuration.authentication_enabled"
  }

  rename_argument {
    resource = ["azurerm_servicebus_queue", "azurerm_servicebus_subscription", "azurerm_servicebus_topic"]
    from     = "enable_batched_operations"
    to       = "batched_operations_enabled"
  }

  rename_argument {
    resource = ["azurerm_servicebus_queue", "azurerm_servicebus_topic"]
    from     = "enable_express"
    to       = "express_enabled"
  }

  rename_argument {
    resource = ["azurerm_servicebus_queue", "azurerm_servicebus_topic"]
    from     = "enable_partitioning"
    to       = "partitioning_enabled"
  }

  rename_argument {
    resource = "azurerm_storage_account"
    data     = "azurerm_storage_account"
    from     = "enable_https_traffic_only"
    to       = "https_traffic_only_enabled"
  }

  rename_argument {
    resource = "azurerm_automation_software_update_configuration"
    from     = "error_meesage"
    to       = "error_message"
  }

  rename_argument {
    resource = "azurerm_cdn_frontdoor_origin"
    from     = "health_probes_enabled"
    to       = "enabled"
  }

  rename_argument {
    resource = "azurerm_cognitive_deployment"
    from     = "scale"
    to       = "sku"
  }

  rename_argument {
    resource = "azurerm_cognitive_deployment"
    from     = "sku.type"
    to       = "sku.name"
  }

  rename_argument {
    resource = "azurerm_container_app_job"
    from     = "registries"
    to       = "registry"
  }

  rename_argument {
    resource = "azurerm_container_app_job"
    from     = "secrets"
    to       = "secret"
  }

  rename_argument {
    resource = "azurerm_data_protection_backup_policy_blob_storage"
    from     = "retention_duration"
    to       = "operational_default_retention_duration"
  }

  rename_argument {
    resource = "azurerm_kubernetes_cluster"
    from     = "automatic_channel_upgrade"
    to       = "automatic_upgrade_channel"
  }

  rename_argument {
    resource = "azurerm_kubernetes_cluster"
    from     = "node_os_channel_upgrade"
    to       = "node_os_upgrade_channel"
  }

  rename_argument {
    resource = "azurerm_kubernetes_cluster"
    from     = "network_profile.ebpf_data_plane"
    to       = "network_profile.network_data_plane"
  }

  rename_argument {
    resource = ["azurerm_linux_virtual_machine_scale_set", "azurerm_windows_virtual_machine_scale_set"]
    from     = "gallery_applications"
    to       = "gallery_application"
  }

  rename_argument {
    resource = ["azurerm_linux_virtual_machine_scale_set", "azurerm_windows_virtual_machine_scale_set"]
    from     = "gallery_application.package_reference_id"
    to       = "gallery_application.version_id"
  }

  rename_argument {
    resource = ["azurerm_linux_virtual_machine_scale_set", "azurerm_windows_virtual_machine_scale_set"]
    from     = "gallery_application.configuration_reference_blob_uri"
    to       = "gallery_application.configuration_blob_uri"
  }

  rename_argument {
    resource = ["azurerm_linux_virtual_machine_scale_set", "azurerm_windows_virtual_machine_scale_set"]
    from     = "terminate_notification"
    to       = "termination_notification"
  }

  rename_argument {
    resource = "azurerm_machine_learning_workspace"
    from     = "public_access_behind_virtual_network_enabled"
    to       = "public_network_access_enabled"
  }

  rename_argument {
    data = "azurerm_monitor_diagnostic_categories"
    from = "logs"
    to   = "log_category_types"
  }

  rename_argument {
    resource = [
      "azurerm_management_group_policy_remediation",
      "azurerm_resource_group_policy_remediation",
      "azurerm_resource_policy_remediation",
      "azurerm_subscription_policy_remediation",
    ]
    from = "policy_definition_id"
    to   = "policy_definition_reference_id"
  }

  rename_argument {
    resource = "azurerm_sentinel_alert_rule_scheduled"
    from     = "incident_configuration"
    to       = "incident"
  }

  rename_argument {
    resource = "azurerm_sentinel_alert_rule_scheduled"
    from     = "incident.create_incident"
    to       = "incident.create_incident_enabled"
  }

  rename_argument {
    resource = "azurerm_sentinel_alert_rule_scheduled"
    from     = "incident.grouping.group_by_alert_details"
    to       = "incident.grouping.by_alert_details"
  }

  rename_argument {
    resource = "azurerm_sentinel_alert_rule_scheduled"
    from     = "incident.grouping.group_by_custom_details"
    to       = "incident.grouping.by_custom_details"
  }

  rename_argument {
    resource = "azurerm_sentinel_alert_rule_scheduled"
    from     = "incident.grouping.group_by_entities"
    to       = "incident.grouping.by_entities"
  }

  # Arguments with another name and other values.

  rename_argument {
    resource = "azurerm_api_management_api"
    from     = "soap_pass_through"
    to       = "api_type"
    values   = { true = "soap", false = "http" }
    read     = _value == "soap"
  }

  rename_argument {
    resource = "azurerm_automation_software_update_configuration"
    from     = "linux.classification_included"
    to       = "linux.classifications_included"
    value    = split(", ", _value)
    read     = join(", ", _value)
  }

  rename_argument {
    resource = "azurerm_automation_software_update_configuration"
    from     = "windows.classification_included"
    to       = "windows.classifications_included"
    value    = split(", ", _value)
    read     = join(", ", _value)
  }

  attribute_to_blocks {
    resource = "azurerm_bot_channel_web_chat"
    from     = "site_names"
    to       = "site"
    content  = { name = _value }
  }

  rename_argument {
    resource = "azurerm_bot_channels_registration"
    from     = "isolated_network_enabled"
    to       = "public_network_access_enabled"
    value    = !_value
  }

  rename_argument {
    resource = "azurerm_container_registry"
    from     = "retention_policy"
    to       = "retention_policy_in_days"
    value    = lookup(_value, "enabled", false) ? lookup(_value, "days", 7) : null
  }

  rename_argument {
    resource = "azurerm_container_registry"
    from     = "trust_policy"
    to       = "trust_policy_enabled"
    value    = lookup(_value, "enabled", false)
  }

  map_value {
    resource = "azurerm_cosmosdb_account"
    name     = "ip_range_filter"
    when     = tostring(_value) == _value
    value    = compact(split(",", _value))
  }

  rename_argument {
    resource = "azurerm_cosmosdb_sql_container"
    from     = "partition_key_path"
    to       = "partition_key_paths"
    value    = [_value]
    read     = _value[0]
  }

  rename_argument {
    resource = "azurerm_kubernetes_cluster"
    from     = "api_server_authorized_ip_ranges"
    to       = "api_server_access_profile.authorized_ip_ranges"
  }

  rename_argument {
    resource = "azurerm_kubernetes_cluster"
    from     = "web_app_routing.dns_zone_id"
    to       = "web_app_routing.dns_zone_ids"
    value    = compact([_value])
    read     = join("", _value)
  }

  rename_argument {
    resource = ["azurerm_linux_virtual_machine_scale_set", "azurerm_windows_virtual_machine_scale_set"]
    from     = "scale_in_policy"
    to       = "scale_in.rule"
  }

  rename_argument {
    resource = "azurerm_route_table"
    from     = "disable_bgp_route_propagation"
    to       = "bgp_route_propagation_enabled"
    value    = !_value
  }

  rename_argument {
    resource = "azurerm_signalr_service"
    from     = "live_trace_enabled"
    to       = "live_trace.enabled"
    risk     = "A `live_trace` block also turns on three kinds of log by default."
  }

  rename_argument {
    resource = "azurerm_subnet"
    data     = "azurerm_subnet"
    from     = "private_endpoint_network_policies_enabled"
    to       = "private_endpoint_network_policies"
    values   = { true = "Enabled", false = "Disabled" }
    read     = _value == "Enabled"
  }

  rename_argument {
    resource = "azurerm_subnet"
    data     = "azurerm_subnet"
    from     = "enforce_private_link_endpoint_network_policies"
    to       = "private_endpoint_network_policies"
    values   = { true = "Disabled", false = "Enabled" }
    read     = _value == "Disabled"
  }

  rename_argument {
    resource = "azurerm_subnet"
    data     = "azurerm_subnet"
    from     = "enforce_private_link_service_network_policies"
    to       = "private_link_service_network_policies_enabled"
    value    = !_value
  }

  rename_argument {
    resource = "azurerm_virtual_network"
    from     = "subnet.address_prefix"
    to       = "subnet.address_prefixes"
    value    = [_value]
    read     = _value[0]
  }

  attribute_to_blocks {
    resource = "azurerm_vpn_gateway_nat_rule"
    from     = "external_address_space_mappings"
    to       = "external_mapping"
    content  = { address_space = _value }
  }

  attribute_to_blocks {
    resource = "azurerm_vpn_gateway_nat_rule"
    from     = "internal_address_space_mappings"
    to       = "internal_mapping"
    content  = { address_space = _value }
  }

  attribute_to_blocks {
    resource = "azurerm_web_application_firewall_policy"
    from     = "managed_rules.managed_rule_set.rule_group_override.disabled_rules"
    to       = "rule"
    content  = { id = _value, enabled = false }
  }

  attribute_to_blocks {
    resource = "azurerm_logic_app_standard"
    from     = "site_config.ip_restriction"
  }

  attribute_to_blocks {
    resource = "azurerm_logic_app_standard"
    from     = "site_config.ip_restriction.headers"
  }

  attribute_to_blocks {
    resource = "azurerm_logic_app_standard"
    from     = "site_config.scm_ip_restriction"
  }

  attribute_to_blocks {
    resource = "azurerm_logic_app_standard"
    from     = "site_config.scm_ip_restriction.headers"
  }

  rename_argument {
    resource = [
      "azurerm_linux_web_app",
      "azurerm_linux_web_app_slot",
      "azurerm_windows_web_app",
      "azurerm_windows_web_app_slot",
    ]
    data = ["azurerm_linux_web_app", "azurerm_windows_web_app"]
    from = "site_config.auto_heal_setting.trigger.status_code.win32_status"
    to   = "site_config.auto_heal_setting.trigger.status_code.win32_status_code"
  }

  map_value {
    resource = "azurerm_container_group"
    name     = ["container.liveness_probe.http_get.scheme", "container.readiness_probe.http_get.scheme"]
    when     = lower(_value) != _value
    value    = lower(_value)
  }

  map_value {
    resource = "azurerm_redis_cache"
    name     = "family"
    when     = upper(_value) != _value
    value    = upper(_value)
  }

  # A block that is there now means what `enabled = true` did.

  remove_argument {
    resource = ["azurerm_monitor_diagnostic_setting", "azurerm_monitor_aad_diagnostic_setting"]
    name     = "log.enabled"
    when     = _value == true
  }

  rename_argument {
    resource = ["azurerm_monitor_diagnostic_setting", "azurerm_monitor_aad_diagnostic_setting"]
    from     = "log"
    to       = "enabled_log"
    when     = !can(_log.enabled)
  }

  report {
    resource = ["azurerm_monitor_diagnostic_setting", "azurerm_monitor_aad_diagnostic_setting"]
    name     = "log.enabled"
    message  = "It is gone. Write an `enabled_log` block for each category that is on, and none for the others."
  }

  remove_argument {
    resource = ["azurerm_monitor_diagnostic_setting", "azurerm_monitor_aad_diagnostic_setting"]
    name     = "enabled_log.retention_policy"
    when     = _value[0].enabled == false
  }

  remove_argument {
    resource = "azurerm_monitor_diagnostic_setting"
    name     = "metric.retention_policy"
    when     = _value[0].enabled == false
  }

  report {
    resource = ["azurerm_monitor_diagnostic_setting", "azurerm_monitor_aad_diagnostic_setting"]
    name     = "enabled_log.retention_policy"
    message  = "Azure no longer takes it. Keep logs with an `azurerm_storage_management_policy`."
  }

  report {
    resource = "azurerm_monitor_diagnostic_setting"
    name     = "metric.retention_policy"
    message  = "Azure no longer takes it. Keep metrics with an `azurerm_storage_management_policy`."
  }

  remove_argument {
    resource = "azurerm_monitor_diagnostic_setting"
    name     = "metric.enabled"
    when     = _value == true
    versions = { azurerm = ">= 4.31" }
  }

  rename_argument {
    resource = "azurerm_monitor_diagnostic_setting"
    from     = "metric"
    to       = "enabled_metric"
    when     = !can(_metric.enabled) && !can(_metric.retention_policy)
    versions = { azurerm = ">= 4.31" }
  }

  remove_argument {
    resource = "azurerm_container_registry"
    name     = "encryption.enabled"
    when     = _value == true
  }

  report {
    resource = "azurerm_container_registry"
    name     = "encryption.enabled"
    message  = "It is gone. Keep the `encryption` block only where this is true, with a `dynamic` block if that varies."
  }

  remove_argument {
    resource = ["azurerm_managed_disk", "azurerm_snapshot"]
    name     = "encryption_settings.enabled"
    when     = _value == true
  }

  report {
    resource = ["azurerm_managed_disk", "azurerm_snapshot"]
    name     = "encryption_settings.enabled"
    message  = "It is gone. Keep the `encryption_settings` block only where this is true, with a `dynamic` block if that varies."
  }

  remove_argument {
    resource = [
      "azurerm_linux_web_app",
      "azurerm_linux_web_app_slot",
      "azurerm_windows_web_app",
      "azurerm_windows_web_app_slot",
    ]
    name = "site_config.auto_heal_enabled"
    when = _value == can(_auto_heal_setting)
  }

  report {
    resource = [
      "azurerm_linux_web_app",
      "azurerm_linux_web_app_slot",
      "azurerm_windows_web_app",
      "azurerm_windows_web_app_slot",
    ]
    data    = ["azurerm_linux_web_app", "azurerm_windows_web_app"]
    name    = "site_config.auto_heal_enabled"
    message = "It is gone. Keep the `auto_heal_setting` block only where this is true, with a `dynamic` block if that varies."
  }

  remove_argument {
    resource = "azurerm_kubernetes_cluster"
    name     = "azure_active_directory_role_based_access_control.managed"
    when     = _value == true
  }

  report {
    resource = "azurerm_kubernetes_cluster"
    data     = "azurerm_kubernetes_cluster"
    name = [
      "azure_active_directory_role_based_access_control.managed",
      "azure_active_directory_role_based_access_control.client_app_id",
      "azure_active_directory_role_based_access_control.server_app_id",
      "azure_active_directory_role_based_access_control.server_app_secret",
    ]
    message = "It is gone. Move the cluster to the Entra ID integration that AKS manages, and remove this."
  }

  # Lists that became sets.

  change_attribute_type {
    resource = "azurerm_virtual_network"
    name     = "address_space"
    from     = "list"
    to       = "set"
    risk     = "A set has an order of its own, so the index may pick another element."
  }

  change_attribute_type {
    resource = "azurerm_subnet"
    name     = "delegation.service_delegation.actions"
    from     = "list"
    to       = "set"
    risk     = "A set has an order of its own, so the index may pick another element."
  }

  change_attribute_type {
    resource = ["azurerm_virtual_machine", "azurerm_virtual_machine_scale_set"]
    name     = "identity.identity_ids"
    from     = "list"
    to       = "set"
    risk     = "A set has an order of its own, so the index may pick another element."
  }

  change_attribute_type {
    resource = [
      "azurerm_linux_web_app",
      "azurerm_linux_web_app_slot",
      "azurerm_windows_web_app",
      "azurerm_windows_web_app_slot",
    ]
    data = ["azurerm_linux_web_app", "azurerm_windows_web_app"]
    name = "site_config.auto_heal_setting.trigger.status_code"
    from = "list"
    to   = "set"
    risk = "A set has an order of its own, so the index may pick another element."
  }

  change_attribute_type {
    data = "azurerm_container_app"
    name = "secret"
    from = "list"
    to   = "set"
    risk = "A set has an order of its own, so the index may pick another element."
  }

  # Arguments that do nothing any more.

  remove_argument {
    resource = "azurerm_automation_account"
    name     = "encryption.key_source"
  }

  remove_argument {
    resource = "azurerm_automation_software_update_configuration"
    name     = "operating_system"
  }

  remove_argument {
    resource = "azurerm_bot_connection"
    name     = "tags"
  }

  remove_argument {
    resource = [
      "azurerm_consumption_budget_management_group",
      "azurerm_consumption_budget_resource_group",
      "azurerm_consumption_budget_subscription",
    ]
    name = "filter.not"
  }

  remove_argument {
    resource = "azurerm_container_registry"
    name     = "network_rule_set.virtual_network"
  }

  remove_argument {
    resource = "azurerm_dev_test_lab"
    name     = "storage_type"
  }

  remove_argument {
    resource = ["azurerm_eventhub_namespace", "azurerm_servicebus_namespace"]
    data     = ["azurerm_eventhub_namespace", "azurerm_servicebus_namespace"]
    name     = "zone_redundant"
  }

  remove_argument {
    resource = "azurerm_kubernetes_cluster"
    name = [
      "enable_pod_security_policy",
      "network_profile.docker_bridge_cidr",
      "public_network_access_enabled",
      "workload_autoscaler_profile.vertical_pod_autoscaler_controlled_values",
      "workload_autoscaler_profile.vertical_pod_autoscaler_update_mode",
    ]
  }

  remove_argument {
    resource = "azurerm_kubernetes_fleet_manager"
    name     = "hub_profile"
  }

  remove_argument {
    resource = "azurerm_kusto_cluster"
    name     = "engine"
  }

  remove_argument {
    resource = "azurerm_machine_learning_compute_instance"
    name     = "location"
  }

  remove_argument {
    resource = "azurerm_management_group_policy_remediation"
    name     = "resource_discovery_mode"
  }

  remove_argument {
    resource = "azurerm_mssql_managed_database"
    name     = "long_term_retention_policy.immutable_backups_enabled"
  }

  remove_argument {
    resource = "azurerm_recovery_services_vault_resource_guard_association"
    name     = "name"
  }

  remove_argument {
    resource = ["azurerm_redis_enterprise_database", "azurerm_vpn_gateway_nat_rule"]
    data     = "azurerm_redis_enterprise_database"
    name     = "resource_group_name"
  }

  remove_argument {
    resource = "azurerm_sentinel_data_connector_microsoft_threat_intelligence"
    name     = "bing_safety_phishing_url_lookback_date"
  }

  remove_argument {
    resource = "azurerm_site_recovery_replicated_vm"
    name     = "network_interface.is_primary"
  }

  remove_argument {
    resource = "azurerm_hdinsight_kafka_cluster"
    name     = "roles.kafka_management_node.username"
    readable = true
  }

  remove_argument {
    resource = "azurerm_dns_zone"
    name     = "soa_record.host_name"
    readable = true
  }

  remove_argument {
    resource = "azurerm_function_app"
    name     = "site_config.elastic_instance_minimum"
    when     = _value == 0
    readable = true
  }

  # Arguments that are now required, with the value that was their default.

  add_argument {
    resource = "azurerm_monitor_activity_log_alert"
    name     = "location"
    value    = "global"
  }

  add_argument {
    resource = "azurerm_maps_account"
    name     = "location"
    value    = "global"
  }

  add_argument {
    resource = "azurerm_security_center_contact"
    name     = "name"
    value    = "default1"
  }

  add_argument {
    resource = "azurerm_spring_cloud_gateway_route_config"
    name     = "protocol"
    value    = "HTTP"
  }

  add_argument {
    resource = "azurerm_synapse_sql_pool"
    name     = "storage_account_type"
    value    = "GRS"
  }

  # Defaults that changed.

  add_argument {
    resource = "azurerm_api_management_diagnostic"
    name     = "operation_name_format"
    value    = "Name"
    when     = _identifier == "applicationinsights"
    risk     = "The default was `\"Name\"`, and is now none. The fix is right only if this was deployed with the old one."
  }

  add_argument {
    resource = "azurerm_kubernetes_cluster"
    name     = "auto_scaler_profile.skip_nodes_with_local_storage"
    value    = true
    risk     = "The default was `true`, and is now `false`. The fix is right only if this was deployed with the old one."
  }

  add_argument {
    resource = "azurerm_kubernetes_cluster"
    name     = "default_node_pool.kubelet_config.cpu_cfs_quota_enabled"
    value    = false
    risk     = "The default was `false`, and is now `true`. The fix is right only if this was deployed with the old one."
  }

  add_argument {
    resource = "azurerm_kubernetes_cluster"
    name     = "image_cleaner_interval_hours"
    value    = 48
    when     = _image_cleaner_enabled == true
    risk     = "The default was `48`, and is now none. The fix is right only if this was deployed with the old one."
  }

  add_argument {
    resource = "azurerm_kubernetes_cluster_node_pool"
    name     = "kubelet_config.cpu_cfs_quota_enabled"
    value    = false
    risk     = "The default was `false`, and is now `true`. The fix is right only if this was deployed with the old one."
  }

  add_argument {
    resource = ["azurerm_lb", "azurerm_public_ip"]
    name     = "sku"
    value    = "Basic"
    risk     = "The default was `\"Basic\"`, and is now `\"Standard\"`, which replaces the resource. The fix is right only if this was deployed with the old one."
  }

  add_argument {
    resource = "azurerm_log_analytics_cluster"
    name     = "size_gb"
    value    = 1000
    risk     = "The default was `1000`, and is now `100`. The fix is right only if this was deployed with the old one."
  }

  add_argument {
    resource = "azurerm_redis_cache"
    name     = "redis_configuration.data_persistence_authentication_method"
    value    = "SAS"
    when     = _rdb_backup_enabled == true || _aof_backup_enabled == true
    risk     = "The default was `\"SAS\"`, and is now none. The fix is right only if this was deployed with the old one."
  }

  add_argument {
    resource = "azurerm_logic_app_standard"
    name     = "version"
    value    = "~3"
    risk     = "The default was `\"~3\"`, and is now `\"~4\"`. The fix is right only if this was deployed with the old one."
  }

  add_argument {
    data  = "azurerm_storage_account_sas"
    name  = "signed_version"
    value = "2017-07-29"
    risk  = "The default was `\"2017-07-29\"`, and is now `\"2022-11-02\"`. The fix is right only if this was deployed with the old one."
  }

  add_argument {
    resource = "azurerm_storage_account"
    name     = "cross_tenant_replication_enabled"
    value    = true
    risk     = "The default was `true`, and is now `false`. The fix is right only if this was deployed with the old one."
  }

  add_argument {
    resource = "azurerm_subnet"
    name     = "private_endpoint_network_policies"
    value    = "Enabled"
    when     = !can(_private_endpoint_network_policies_enabled) && !can(_enforce_private_link_endpoint_network_policies)
    risk     = "The default was `\"Enabled\"`, and is now `\"Disabled\"`. The fix is right only if this was deployed with the old one."
  }

  add_argument {
    resource = [
      "azurerm_synapse_sql_pool_vulnerability_assessment",
      "azurerm_synapse_workspace_vulnerability_assessment",
    ]
    name  = "recurring_scans.email_subscription_admins_enabled"
    value = false
    risk  = "The default was `false`, and is now `true`. The fix is right only if this was deployed with the old one."
  }

  add_argument {
    provider = "azurerm"
    name     = "features.log_analytics_workspace.permanently_delete_on_destroy"
    value    = true
    risk     = "The default was `true`, and is now `false`. The fix is right only if this was deployed with the old one."
  }

  # What Azure chose, or kept, where the code said nothing. The plan shows whether it differs.

  report {
    resource = "azurerm_analysis_services_server"
    when     = !can(_querypool_connection_mode)
    message  = "`querypool_connection_mode` now has a default. If the plan shows a change, set what is deployed."
  }

  report {
    resource = "azurerm_api_connection"
    when     = !can(_display_name)
    message  = "`display_name` now has a default. If the plan shows a change, set what is deployed."
  }

  report {
    resource = "azurerm_application_gateway"
    name     = "ssl_profile.ssl_policy"
    when     = !can(_value.policy_name) || !can(_value.min_protocol_version)
    readable = true
    message  = "`policy_name` and `min_protocol_version` now have defaults. If the plan shows a change, set what is deployed."
  }

  report {
    resource = "azurerm_application_insights"
    when     = !can(_daily_data_cap_in_gb) || !can(_daily_data_cap_notifications_disabled)
    message  = "`daily_data_cap_in_gb` and `daily_data_cap_notifications_disabled` now have defaults. If the plan shows a change, set what is deployed."
  }

  report {
    resource = "azurerm_bot_channels_registration"
    when     = !can(_icon_url)
    message  = "`icon_url` now has a default. If the plan shows a change, set what is deployed."
  }

  report {
    resource = "azurerm_cdn_frontdoor_origin"
    when     = !can(_enabled)
    message  = "`enabled` now has a default. If the plan shows a change, set what is deployed."
  }

  report {
    resource = "azurerm_cosmosdb_account"
    when     = !can(_minimal_tls_version)
    message  = "`minimal_tls_version` now has a default. If the plan shows a change, set what is deployed."
  }

  report {
    resource = "azurerm_cosmosdb_cassandra_datacenter"
    when     = !can(_sku_name)
    message  = "`sku_name` now has a default. If the plan shows a change, set what is deployed."
  }

  report {
    resource = "azurerm_data_factory_integration_runtime_azure"
    when     = !can(_cleanup_enabled)
    message  = "`cleanup_enabled` now has a default. If the plan shows a change, set what is deployed."
  }

  report {
    resource = "azurerm_databricks_workspace"
    name     = "custom_parameters"
    when     = !can(_value.no_public_ip)
    readable = true
    message  = "`no_public_ip` now has a default. If the plan shows a change, set what is deployed."
  }

  report {
    resource = "azurerm_digital_twins_time_series_database_connection"
    when     = !can(_kusto_table_name)
    message  = "`kusto_table_name` now has a default. If the plan shows a change, set what is deployed."
  }

  report {
    resource = ["azurerm_eventhub_namespace", "azurerm_servicebus_namespace"]
    when     = !can(_minimum_tls_version)
    message  = "`minimum_tls_version` now has a default. If the plan shows a change, set what is deployed."
  }

  report {
    resource = "azurerm_express_route_port"
    when     = !can(_billing_type)
    message  = "`billing_type` now has a default. If the plan shows a change, set what is deployed."
  }

  report {
    resource = "azurerm_firewall_policy"
    when     = !can(_sku)
    message  = "`sku` now has a default. If the plan shows a change, set what is deployed."
  }

  report {
    resource = "azurerm_iotcentral_application"
    when     = !can(_template)
    message  = "`template` now has a default. If the plan shows a change, set what is deployed."
  }

  report {
    resource = "azurerm_iothub"
    when     = !can(_event_hub_partition_count) || !can(_event_hub_retention_in_days)
    message  = "`event_hub_partition_count` and `event_hub_retention_in_days` now have defaults. If the plan shows a change, set what is deployed."
  }

  report {
    resource = "azurerm_iothub"
    name     = "fallback_route"
    when     = !can(_value.enabled)
    readable = true
    message  = "`enabled` now has a default. If the plan shows a change, set what is deployed."
  }

  report {
    resource = "azurerm_iothub"
    name     = "file_upload"
    when     = !can(_value.default_ttl) || !can(_value.lock_duration) || !can(_value.sas_ttl)
    readable = true
    message  = "`default_ttl`, `lock_duration` and `sas_ttl` now have defaults. If the plan shows a change, set what is deployed."
  }

  report {
    resource = "azurerm_kubernetes_cluster"
    when     = !can(_node_os_upgrade_channel)
    message  = "`node_os_upgrade_channel` now has a default. If the plan shows a change, set what is deployed."
  }

  report {
    resource = "azurerm_lb_nat_rule"
    when     = !can(_idle_timeout_in_minutes)
    message  = "`idle_timeout_in_minutes` now has a default. If the plan shows a change, set what is deployed."
  }

  report {
    resource = "azurerm_lb_rule"
    when     = !can(_idle_timeout_in_minutes) || !can(_load_distribution)
    message  = "`idle_timeout_in_minutes` and `load_distribution` now have defaults. If the plan shows a change, set what is deployed."
  }

  report {
    resource = [
      "azurerm_linux_virtual_machine_scale_set",
      "azurerm_windows_virtual_machine_scale_set",
      "azurerm_orchestrated_virtual_machine_scale_set",
    ]
    when    = !can(_extension_operations_enabled)
    message = "`extension_operations_enabled` now has a default. If the plan shows a change, set what is deployed."
  }

  report {
    resource = "azurerm_machine_learning_compute_cluster"
    when     = !can(_ssh_public_access_enabled)
    message  = "`ssh_public_access_enabled` now has a default. If the plan shows a change, set what is deployed."
  }

  report {
    resource = "azurerm_machine_learning_workspace"
    when     = !can(_public_network_access_enabled)
    message  = "`public_network_access_enabled` now has a default. If the plan shows a change, set what is deployed."
  }

  report {
    resource = "azurerm_netapp_pool"
    when     = !can(_qos_type)
    message  = "`qos_type` now has a default. If the plan shows a change, set what is deployed."
  }

  report {
    resource = "azurerm_netapp_volume"
    when     = !can(_network_features)
    message  = "`network_features` now has a default. If the plan shows a change, set what is deployed."
  }

  report {
    resource = "azurerm_network_watcher_flow_log"
    when     = !can(_version)
    message  = "`version` now has a default. If the plan shows a change, set what is deployed."
  }

  report {
    resource = "azurerm_redis_cache"
    when     = !can(_redis_version)
    message  = "`redis_version` now has a default. If the plan shows a change, set what is deployed."
  }

  report {
    resource = "azurerm_servicebus_queue"
    when = (
      !can(_auto_delete_on_idle) ||
      !can(_default_message_ttl) ||
      !can(_duplicate_detection_history_time_window) ||
      !can(_lock_duration)
    )
    message = "`auto_delete_on_idle`, `default_message_ttl`, `duplicate_detection_history_time_window` and `lock_duration` now have defaults. If the plan shows a change, set what is deployed."
  }

  report {
    resource = "azurerm_servicebus_subscription"
    when     = !can(_auto_delete_on_idle) || !can(_default_message_ttl) || !can(_lock_duration)
    message  = "`auto_delete_on_idle`, `default_message_ttl` and `lock_duration` now have defaults. If the plan shows a change, set what is deployed."
  }

  report {
    resource = "azurerm_servicebus_topic"
    when     = !can(_auto_delete_on_idle) || !can(_default_message_ttl) || !can(_duplicate_detection_history_time_window)
    message  = "`auto_delete_on_idle`, `default_message_ttl` and `duplicate_detection_history_time_window` now have defaults. If the plan shows a change, set what is deployed."
  }

  report {
    resource = "azurerm_site_recovery_protection_container_mapping"
    name     = "automatic_update"
    when     = !can(_value.authentication_type)
    readable = true
    message  = "`authentication_type` now has a default. If the plan shows a change, set what is deployed."
  }

  report {
    resource = "azurerm_stream_analytics_job"
    when     = !can(_data_locale)
    message  = "`data_locale` now has a default. If the plan shows a change, set what is deployed."
  }

  report {
    resource = [
      "azurerm_traffic_manager_azure_endpoint",
      "azurerm_traffic_manager_external_endpoint",
      "azurerm_traffic_manager_nested_endpoint",
    ]
    when    = !can(_priority) || !can(_weight)
    message = "`priority` and `weight` now have defaults. If the plan shows a change, set what is deployed."
  }

  report {
    resource = "azurerm_traffic_manager_profile"
    when     = !can(_profile_status)
    message  = "`profile_status` now has a default. If the plan shows a change, set what is deployed."
  }

  report {
    resource = "azurerm_vpn_gateway"
    when     = !can(_routing_preference)
    message  = "`routing_preference` now has a default. If the plan shows a change, set what is deployed."
  }

  report {
    resource = "azurerm_web_application_firewall_policy"
    name     = "managed_rules.managed_rule_set.rule_group_override.rule"
    when     = !can(_value.enabled)
    readable = true
    message  = "`enabled` now has a default. If the plan shows a change, set what is deployed."
  }

  report {
    resource = "azurerm_cdn_endpoint"
    when     = !can(_content_types_to_compress) || !can(_origin_path) || !can(_probe_path)
    message  = "`content_types_to_compress`, `origin_path` and `probe_path` are no longer computed. If the plan shows a change, set what is deployed or use `ignore_changes`."
  }

  report {
    resource = "azurerm_databricks_workspace"
    when     = !can(_network_security_group_rules_required)
    message  = "`network_security_group_rules_required` is no longer computed. If the plan shows a change, set what is deployed or use `ignore_changes`."
  }

  report {
    resource = "azurerm_elastic_cloud_elasticsearch"
    when     = !can(_logs)
    message  = "`logs` is no longer computed. If the plan shows a change, set what is deployed or use `ignore_changes`."
  }

  report {
    resource = "azurerm_kubernetes_cluster"
    name     = "network_profile.load_balancer_profile"
    when     = !can(_value.outbound_ip_address_ids) || !can(_value.outbound_ip_prefix_ids)
    readable = true
    message  = "`outbound_ip_address_ids` and `outbound_ip_prefix_ids` are no longer computed. If the plan shows a change, set what is deployed or use `ignore_changes`."
  }

  report {
    resource = ["azurerm_linux_virtual_machine_scale_set", "azurerm_windows_virtual_machine_scale_set"]
    when     = !can(_scale_in)
    message  = "`scale_in` is no longer computed. If the plan shows a change, set what is deployed or use `ignore_changes`."
  }

  report {
    resource = "azurerm_machine_learning_datastore_datalake_gen2"
    when     = !can(_authority_url)
    message  = "`authority_url` is no longer computed. If the plan shows a change, set what is deployed or use `ignore_changes`."
  }

  report {
    resource = "azurerm_netapp_snapshot_policy"
    when     = !can(_daily_schedule) || !can(_hourly_schedule) || !can(_monthly_schedule) || !can(_weekly_schedule)
    message  = "`daily_schedule`, `hourly_schedule`, `monthly_schedule` and `weekly_schedule` are no longer computed. If the plan shows a change, set what is deployed or use `ignore_changes`."
  }

  report {
    resource = "azurerm_network_connection_monitor"
    when     = !can(_output_workspace_resource_ids)
    message  = "`output_workspace_resource_ids` is no longer computed. If the plan shows a change, set what is deployed or use `ignore_changes`."
  }

  report {
    resource = "azurerm_network_interface"
    when     = !can(_dns_servers)
    message  = "`dns_servers` is no longer computed. If the plan shows a change, set what is deployed or use `ignore_changes`."
  }

  report {
    resource = "azurerm_sentinel_alert_rule_ms_security_incident"
    when     = !can(_display_name_filter)
    message  = "`display_name_filter` is no longer computed. If the plan shows a change, set what is deployed or use `ignore_changes`."
  }

  report {
    resource = "azurerm_signalr_service"
    when     = !can(_cors)
    message  = "`cors` is no longer computed. If the plan shows a change, set what is deployed or use `ignore_changes`."
  }

  # Arguments that are now required, and whose value only the deployment has.

  report {
    resource = "azurerm_automation_software_update_configuration"
    when     = !can(_schedule)
    message  = "`schedule` is now required. Set what is deployed."
  }

  report {
    resource = "azurerm_dashboard_grafana"
    when     = !can(_grafana_major_version)
    message  = "`grafana_major_version` is now required. Set what is deployed."
  }

  report {
    resource = "azurerm_image"
    name     = "os_disk"
    when     = !can(_value.storage_type)
    readable = true
    message  = "`storage_type` is now required. Set what is deployed."
  }

  report {
    resource = "azurerm_image"
    name     = "data_disk"
    when     = !can(_value.storage_type)
    readable = true
    message  = "`storage_type` is now required. Set what is deployed."
  }

  report {
    resource = "azurerm_kubernetes_cluster"
    name     = "service_mesh_profile"
    when     = !can(_value.revisions)
    readable = true
    message  = "`revisions` is now required. Set what is deployed."
  }

  report {
    resource = "azurerm_kubernetes_cluster"
    name     = "windows_profile"
    when     = !can(_value.admin_password)
    readable = true
    message  = "`admin_password` is now required. Set what is deployed."
  }

  report {
    resource = ["azurerm_managed_disk", "azurerm_snapshot"]
    name     = "encryption_settings"
    when     = !can(_value.disk_encryption_key)
    readable = true
    message  = "`disk_encryption_key` is now required. Set what is deployed."
  }

  report {
    resource = "azurerm_monitor_data_collection_rule"
    name     = "data_sources.syslog"
    when     = !can(_value.streams)
    readable = true
    message  = "`streams` is now required. Set what is deployed."
  }

  report {
    resource = "azurerm_monitor_scheduled_query_rules_alert_v2"
    when     = !can(_evaluation_frequency)
    message  = "`evaluation_frequency` is now required. Set what is deployed."
  }

  report {
    resource = "azurerm_postgresql_flexible_server"
    name     = "customer_managed_key"
    when     = !can(_value.key_vault_key_id)
    readable = true
    message  = "`key_vault_key_id` is now required. Set what is deployed."
  }

  report {
    resource = "azurerm_sentinel_alert_rule_nrt"
    when     = !can(_event_grouping)
    message  = "`event_grouping` is now required. Set what is deployed."
  }

  report {
    resource = "azurerm_sentinel_data_connector_microsoft_threat_intelligence"
    when     = !can(_microsoft_emerging_threat_feed_lookback_date)
    message  = "`microsoft_emerging_threat_feed_lookback_date` is now required. Set what is deployed."
  }

  report {
    resource = "azurerm_synapse_spark_pool"
    when     = !can(_spark_version)
    message  = "`spark_version` is now required. Set what is deployed."
  }

  report {
    resource = [
      "azurerm_linux_web_app",
      "azurerm_linux_web_app_slot",
      "azurerm_windows_web_app",
      "azurerm_windows_web_app_slot",
      "azurerm_linux_function_app",
      "azurerm_linux_function_app_slot",
      "azurerm_windows_function_app",
      "azurerm_windows_function_app_slot",
    ]
    name     = "site_config"
    readable = true
    when     = can(_value.health_check_path) != can(_value.health_check_eviction_time_in_min)
    message  = "`health_check_path` and `health_check_eviction_time_in_min` now go together. Set both."
  }

  report {
    resource = "azurerm_nginx_deployment"
    when     = !can(_capacity) && !can(_auto_scale_profile)
    message  = "`capacity` no longer defaults to 20. Where the SKU scales, set it or an `auto_scale_profile`."
  }

  # What takes a decision, or an import.

  report {
    resource = "azurerm_api_management"
    name     = "policy"
    message  = "It is gone. Add an `azurerm_api_management_policy`, and import it."
  }

  report {
    resource = "azurerm_api_management_api_tag"
    message  = "Its ID now has the API's revision, so the first plan creates it again."
  }

  report {
    resource = "azurerm_attestation_provider"
    name     = "policy"
    message  = "It is gone. Give each policy as the `*_policy_base64` argument for its kind."
  }

  report {
    resource = "azurerm_cdn_endpoint_custom_domain"
    name     = "user_managed_https.key_vault_certificate_id"
    message  = "It is gone. Set `key_vault_secret_id` to the certificate's secret."
  }

  report {
    resource = "azurerm_container_app"
    name     = "ingress.custom_domain"
    readable = true
    message  = "It can no longer be set. Add an `azurerm_container_app_custom_domain`, and import it."
  }

  report {
    resource = "azurerm_container_group"
    name     = ["container.gpu", "container.gpu_limit"]
    message  = "It is gone. Azure has retired these GPUs, so run the container elsewhere."
  }

  report {
    resource = "azurerm_container_group"
    name     = "network_profile_id"
    message  = "Azure no longer takes it. Set `subnet_ids`."
  }

  report {
    resource = "azurerm_cosmosdb_account"
    data     = "azurerm_cosmosdb_account"
    name     = "connection_strings"
    message  = "It is gone. Read `primary_sql_connection_string`, or another attribute of that kind."
  }

  report {
    resource = "azurerm_hdinsight_interactive_query_cluster"
    name     = "roles.worker_node.autoscale.capacity"
    message  = "It is gone. Scale by a `recurrence`."
  }

  report {
    resource = [
      "azurerm_key_vault_managed_hardware_security_module_role_assignment",
      "azurerm_key_vault_managed_hardware_security_module_role_definition",
    ]
    data    = "azurerm_key_vault_managed_hardware_security_module_role_definition"
    name    = "vault_base_url"
    message = "It is gone. Set `managed_hsm_id`."
  }

  report {
    resource = "azurerm_kubernetes_cluster"
    name     = "default_node_pool.node_taints"
    message  = "It is gone. Set `only_critical_addons_enabled`, or taint another pool."
  }

  report {
    resource = "azurerm_kubernetes_cluster"
    name = [
      "api_server_access_profile.vnet_integration_enabled",
      "default_node_pool.custom_ca_trust_enabled",
      "default_node_pool.message_of_the_day",
      "storage_profile.disk_driver_version",
    ]
    message = "It is gone. It was a preview, which version 4 does not manage; use the `azapi` provider if you need it."
  }

  report {
    data    = "azurerm_kubernetes_cluster"
    name    = ["custom_ca_trust_certificates_base64", "storage_profile.disk_driver_version"]
    message = "It is gone. It was a preview, which version 4 does not manage; use the `azapi` provider if you need it."
  }

  report {
    resource = "azurerm_kubernetes_cluster_node_pool"
    name     = ["custom_ca_trust_enabled", "message_of_the_day"]
    message  = "It is gone. It was a preview, which version 4 does not manage; use the `azapi` provider if you need it."
  }

  report {
    resource = "azurerm_kubernetes_cluster"
    name     = ["network_profile.outbound_ip_address_ids", "network_profile.outbound_ip_prefix_ids"]
    message  = "It is gone. Set it in `load_balancer_profile`."
  }

  report {
    resource = "azurerm_kubernetes_cluster"
    name     = "default_node_pool.type"
    readable = true
    when     = _value == "AvailabilitySet"
    message  = "`AvailabilitySet` is no longer taken. Move the cluster to scale sets."
  }

  report {
    resource = "azurerm_kubernetes_cluster"
    name     = "default_node_pool.workload_runtime"
    readable = true
    when     = _value == "KataMshvVMIsolation"
    message  = "`KataMshvVMIsolation` is no longer taken. It was a preview, which version 4 does not manage; use the `azapi` provider if you need it."
  }

  report {
    resource = "azurerm_kubernetes_cluster_node_pool"
    name     = "workload_runtime"
    readable = true
    when     = _value == "KataMshvVMIsolation"
    message  = "`KataMshvVMIsolation` is no longer taken. It was a preview, which version 4 does not manage; use the `azapi` provider if you need it."
  }

  report {
    resource = "azurerm_kusto_cluster"
    name     = "language_extensions"
    message  = "It is no longer a set of names. Write a `language_extension` block for each, with its `image`."
  }

  report {
    resource = ["azurerm_linux_web_app", "azurerm_linux_web_app_slot"]
    data     = "azurerm_linux_web_app"
    name = [
      "site_config.application_stack.docker_image",
      "site_config.application_stack.docker_image_tag",
    ]
    message = "It is gone. Set `docker_image_name` to the image with its tag, and `docker_registry_url` to its registry."
  }

  report {
    resource = ["azurerm_windows_web_app", "azurerm_windows_web_app_slot"]
    data     = "azurerm_windows_web_app"
    name = [
      "site_config.application_stack.docker_container_name",
      "site_config.application_stack.docker_container_registry",
      "site_config.application_stack.docker_container_tag",
    ]
    message = "It is gone. Set `docker_image_name` to the image with its tag, and `docker_registry_url` to its registry."
  }

  report {
    resource = ["azurerm_windows_web_app", "azurerm_windows_web_app_slot"]
    name     = "site_config.application_stack.python_version"
    message  = "It is gone. Set `python = true`."
  }

  report {
    resource = [
      "azurerm_linux_web_app",
      "azurerm_linux_web_app_slot",
      "azurerm_windows_web_app",
      "azurerm_windows_web_app_slot",
    ]
    data    = ["azurerm_linux_web_app", "azurerm_windows_web_app"]
    name    = "site_config.auto_heal_setting.trigger.slow_request.path"
    message = "It is gone. Make this block a `slow_request_with_path`."
  }

  report {
    resource = "azurerm_log_analytics_workspace"
    name     = "sku"
    readable = true
    when     = _value == "Free"
    message  = "`Free` is no longer taken. Choose `PerGB2018`."
  }

  report {
    resource = "azurerm_managed_application"
    name     = "parameters"
    message  = "It is gone. Set `parameter_values` to JSON that has `{ value = ... }` for each."
  }

  report {
    resource = "azurerm_monitor_action_group"
    data     = "azurerm_monitor_action_group"
    name     = "event_hub_receiver.event_hub_id"
    message  = "It is gone. Use `event_hub_namespace` and `event_hub_name`."
  }

  report {
    resource = "azurerm_nginx_deployment"
    name     = "configuration"
    message  = "It is gone. Add an `azurerm_nginx_configuration`, and import it."
  }

  report {
    resource = "azurerm_private_dns_resolver_inbound_endpoint"
    name     = "ip_configurations"
    readable = true
    when     = length(_value) > 1
    message  = "There can now be only one such block."
  }

  report {
    resource = "azurerm_sentinel_automation_rule"
    name     = "condition"
    message  = "It is gone. Write the conditions as `condition_json`."
  }

  report {
    resource = "azurerm_sentinel_log_analytics_workspace_onboarding"
    name     = ["resource_group_name", "workspace_name"]
    message  = "It is gone. Set `workspace_id`."
  }

  report {
    resource = "azurerm_site_recovery_replication_recovery_plan"
    name     = "recovery_group"
    message  = "It is gone. Write each as a `boot_recovery_group`, a `failover_recovery_group` or a `shutdown_recovery_group`, by its `type`."
  }

  report {
    resource = "azurerm_storage_share_directory"
    name     = ["share_name", "storage_account_name"]
    message  = "It is gone. Set `storage_share_id`, or in later releases `storage_share_url`."
  }

  report {
    resource = "azurerm_storage_table_entity"
    data     = ["azurerm_storage_table_entity", "azurerm_storage_table_entities"]
    name     = ["storage_account_name", "table_name"]
    message  = "It is gone. Set `storage_table_id`."
  }

  report {
    resource = "azurerm_synapse_workspace"
    name     = "aad_admin"
    message  = "It is gone. Add an `azurerm_synapse_workspace_aad_admin`, and import it."
  }

  report {
    resource = "azurerm_synapse_workspace"
    name     = "sql_aad_admin"
    message  = "It is gone. Add an `azurerm_synapse_workspace_sql_aad_admin`, and import it."
  }

  report {
    data = [
      "azurerm_servicebus_namespace_authorization_rule",
      "azurerm_servicebus_namespace_disaster_recovery_config",
      "azurerm_servicebus_queue",
      "azurerm_servicebus_topic",
    ]
    resource = "azurerm_eventhub"
    name     = ["namespace_name", "resource_group_name"]
    message  = "It is deprecated. Set `namespace_id`."
  }

  report {
    data    = "azurerm_servicebus_subscription"
    name    = ["namespace_name", "resource_group_name", "topic_name"]
    message = "It is deprecated. Set `topic_id`."
  }

  # Types that are gone. The provider takes no `moved` block from any of them.

  change_type {
    data = "azurerm_hybrid_compute_machine"
    to   = "azurerm_arc_machine"
  }

  report {
    resource = "azurerm_dashboard"
    message  = "Its type is gone. While you are still on version 3, take it out of the state and import it as an `azurerm_portal_dashboard`."
  }

  report {
    resource = "azurerm_databricks_workspace_customer_managed_key"
    message  = "Its type is deprecated. While you are still on version 3, take it out of the state and import it as an `azurerm_databricks_workspace_root_dbfs_customer_managed_key`."
  }

  report {
    resource = "azurerm_data_factory_integration_runtime_managed"
    message  = "Its type is gone. While you are still on version 3, take it out of the state and import it as an `azurerm_data_factory_integration_runtime_azure_ssis`."
  }

  report {
    resource = "azurerm_graph_account"
    message  = "Its type is gone. While you are still on version 3, take it out of the state and import it as an `azurerm_graph_services_account`."
  }

  report {
    resource = "azurerm_monitor_action_rule_action_group"
    message  = "Its type is gone. While you are still on version 3, take it out of the state and import it as an `azurerm_monitor_alert_processing_rule_action_group`."
  }

  report {
    resource = "azurerm_monitor_action_rule_suppression"
    message  = "Its type is gone. While you are still on version 3, take it out of the state and import it as an `azurerm_monitor_alert_processing_rule_suppression`."
  }

  report {
    resource = "azurerm_security_center_server_vulnerability_assessment"
    message  = "Its type is gone. While you are still on version 3, take it out of the state and import it as an `azurerm_security_center_server_vulnerability_assessment_virtual_machine`."
  }

  report {
    resource = "azurerm_template_deployment"
    message  = "Its type is gone. While you are still on version 3, take it out of the state and import it as an `azurerm_resource_group_template_deployment`."
  }

  report {
    resource = "azurerm_sql_database"
    message  = "Its type is gone. While you are still on version 3, take it out of the state and import it as an `azurerm_mssql_database`."
  }

  report {
    resource = "azurerm_sql_elasticpool"
    message  = "Its type is gone. While you are still on version 3, take it out of the state and import it as an `azurerm_mssql_elasticpool`."
  }

  report {
    resource = "azurerm_sql_failover_group"
    message  = "Its type is gone. While you are still on version 3, take it out of the state and import it as an `azurerm_mssql_failover_group`."
  }

  report {
    resource = "azurerm_sql_firewall_rule"
    message  = "Its type is gone. While you are still on version 3, take it out of the state and import it as an `azurerm_mssql_firewall_rule`."
  }

  report {
    resource = "azurerm_sql_managed_database"
    message  = "Its type is gone. While you are still on version 3, take it out of the state and import it as an `azurerm_mssql_managed_database`."
  }

  report {
    resource = "azurerm_sql_managed_instance"
    message  = "Its type is gone. While you are still on version 3, take it out of the state and import it as an `azurerm_mssql_managed_instance`."
  }

  report {
    resource = "azurerm_sql_managed_instance_active_directory_administrator"
    message  = "Its type is gone. While you are still on version 3, take it out of the state and import it as an `azurerm_mssql_managed_instance_active_directory_administrator`."
  }

  report {
    resource = "azurerm_sql_managed_instance_failover_group"
    message  = "Its type is gone. While you are still on version 3, take it out of the state and import it as an `azurerm_mssql_managed_instance_failover_group`."
  }

  report {
    resource = "azurerm_sql_server"
    message  = "Its type is gone. While you are still on version 3, take it out of the state and import it as an `azurerm_mssql_server`."
  }

  report {
    resource = "azurerm_sql_virtual_network_rule"
    message  = "Its type is gone. While you are still on version 3, take it out of the state and import it as an `azurerm_mssql_virtual_network_rule`."
  }

  report {
    data    = "azurerm_sql_database"
    message = "Its type is gone. Use `azurerm_mssql_database`."
  }

  report {
    data    = "azurerm_sql_managed_instance"
    message = "Its type is gone. Use `azurerm_mssql_managed_instance`."
  }

  report {
    data    = "azurerm_sql_server"
    message = "Its type is gone. Use `azurerm_mssql_server`."
  }

  report {
    resource = "azurerm_cdn_frontdoor_route_disable_link_to_default_domain"
    message  = "Its type is gone. While you are still on version 3, take it out of the state and set `link_to_default_domain` on the route."
  }

  report {
    resource = "azurerm_servicebus_namespace_network_rule_set"
    message  = "Its type is gone. While you are still on version 3, take it out of the state and set `network_rule_set` on the namespace."
  }

  report {
    resource = "azurerm_sql_active_directory_administrator"
    message  = "Its type is gone. While you are still on version 3, take it out of the state and set `azuread_administrator` on an `azurerm_mssql_server`."
  }

  report {
    resource = [
      "azurerm_mariadb_configuration",
      "azurerm_mariadb_database",
      "azurerm_mariadb_firewall_rule",
      "azurerm_mariadb_server",
      "azurerm_mariadb_virtual_network_rule",
      "azurerm_mysql_active_directory_administrator",
      "azurerm_mysql_configuration",
      "azurerm_mysql_database",
      "azurerm_mysql_firewall_rule",
      "azurerm_mysql_server",
      "azurerm_mysql_server_key",
      "azurerm_mysql_virtual_network_rule",
    ]
    data    = ["azurerm_mariadb_server", "azurerm_mysql_server"]
    message = "Its type is gone, as the service is. Migrate the data to an `azurerm_mysql_flexible_server`."
  }

  report {
    data = [
      "azurerm_app_service_environment",
      "azurerm_mobile_network",
      "azurerm_mobile_network_attached_data_network",
      "azurerm_mobile_network_data_network",
      "azurerm_mobile_network_packet_core_control_plane",
      "azurerm_mobile_network_packet_core_data_plane",
      "azurerm_mobile_network_service",
      "azurerm_mobile_network_sim",
      "azurerm_mobile_network_sim_group",
      "azurerm_mobile_network_sim_policy",
      "azurerm_mobile_network_site",
      "azurerm_mobile_network_slice",
      "azurerm_monitor_log_profile",
      "azurerm_spatial_anchors_account",
    ]
    resource = [
      "azurerm_app_service_environment",
      "azurerm_cosmosdb_notebook_workspace",
      "azurerm_databox_edge_order",
      "azurerm_disk_pool",
      "azurerm_disk_pool_iscsi_target",
      "azurerm_disk_pool_iscsi_target_lun",
      "azurerm_disk_pool_managed_disk_attachment",
      "azurerm_integration_service_environment",
      "azurerm_iot_time_series_insights_access_policy",
      "azurerm_iot_time_series_insights_event_source_eventhub",
      "azurerm_iot_time_series_insights_event_source_iothub",
      "azurerm_iot_time_series_insights_gen2_environment",
      "azurerm_iot_time_series_insights_reference_data_set",
      "azurerm_iot_time_series_insights_standard_environment",
      "azurerm_lab_service_lab",
      "azurerm_lab_service_plan",
      "azurerm_lab_service_schedule",
      "azurerm_lab_service_user",
      "azurerm_logz_monitor",
      "azurerm_logz_sub_account",
      "azurerm_logz_sub_account_tag_rule",
      "azurerm_logz_tag_rule",
      "azurerm_media_asset",
      "azurerm_media_asset_filter",
      "azurerm_media_content_key_policy",
      "azurerm_media_job",
      "azurerm_media_live_event",
      "azurerm_media_live_event_output",
      "azurerm_media_services_account",
      "azurerm_media_services_account_filter",
      "azurerm_media_streaming_endpoint",
      "azurerm_media_streaming_locator",
      "azurerm_media_streaming_policy",
      "azurerm_media_transform",
      "azurerm_mobile_network",
      "azurerm_mobile_network_attached_data_network",
      "azurerm_mobile_network_data_network",
      "azurerm_mobile_network_packet_core_control_plane",
      "azurerm_mobile_network_packet_core_data_plane",
      "azurerm_mobile_network_service",
      "azurerm_mobile_network_sim",
      "azurerm_mobile_network_sim_group",
      "azurerm_mobile_network_sim_policy",
      "azurerm_mobile_network_site",
      "azurerm_mobile_network_slice",
      "azurerm_monitor_log_profile",
      "azurerm_spatial_anchors_account",
      "azurerm_video_analyzer",
      "azurerm_video_analyzer_edge_module",
    ]
    message = "Its type is gone, as Azure has retired the service. Take it out of the code and the state while you are still on version 3."
  }

  # Deprecated in later releases of version 4. Each needs the release that has its new name.

  rename_argument {
    resource = "azurerm_api_management"
    from     = "protocols.enable_http2"
    to       = "protocols.http2_enabled"
    versions = { azurerm = ">= 4.28" }
  }

  rename_argument {
    resource = "azurerm_api_management"
    from     = "security.enable_backend_ssl30"
    to       = "security.backend_ssl30_enabled"
    versions = { azurerm = ">= 4.28" }
  }

  rename_argument {
    resource = "azurerm_api_management"
    from     = "security.enable_backend_tls10"
    to       = "security.backend_tls10_enabled"
    versions = { azurerm = ">= 4.28" }
  }

  rename_argument {
    resource = "azurerm_api_management"
    from     = "security.enable_backend_tls11"
    to       = "security.backend_tls11_enabled"
    versions = { azurerm = ">= 4.28" }
  }

  rename_argument {
    resource = "azurerm_api_management"
    from     = "security.enable_frontend_ssl30"
    to       = "security.frontend_ssl30_enabled"
    versions = { azurerm = ">= 4.28" }
  }

  rename_argument {
    resource = "azurerm_api_management"
    from     = "security.enable_frontend_tls10"
    to       = "security.frontend_tls10_enabled"
    versions = { azurerm = ">= 4.28" }
  }

  rename_argument {
    resource = "azurerm_api_management"
    from     = "security.enable_frontend_tls11"
    to       = "security.frontend_tls11_enabled"
    versions = { azurerm = ">= 4.28" }
  }

  rename_argument {
    resource = "azurerm_application_gateway"
    from     = "enable_http2"
    to       = "http2_enabled"
    versions = { azurerm = ">= 4.62" }
  }

  rename_argument {
    resource = "azurerm_bot_channel_ms_teams"
    from     = "enable_calling"
    to       = "calling_enabled"
    versions = { azurerm = ">= 4.51" }
  }

  rename_argument {
    resource = "azurerm_express_route_connection"
    from     = "enable_internet_security"
    to       = "internet_security_enabled"
    versions = { azurerm = ">= 4.62" }
  }

  rename_argument {
    resource = "azurerm_key_vault"
    data     = "azurerm_key_vault"
    from     = "enable_rbac_authorization"
    to       = "rbac_authorization_enabled"
    versions = { azurerm = ">= 4.42" }
  }

  rename_argument {
    resource = ["azurerm_lb_nat_rule", "azurerm_lb_rule"]
    data     = "azurerm_lb_rule"
    from     = "enable_floating_ip"
    to       = "floating_ip_enabled"
    versions = { azurerm = ">= 4.42" }
  }

  rename_argument {
    resource = ["azurerm_lb_nat_rule", "azurerm_lb_outbound_rule", "azurerm_lb_rule"]
    data     = "azurerm_lb_rule"
    from     = "enable_tcp_reset"
    to       = "tcp_reset_enabled"
    versions = { azurerm = ">= 4.42" }
  }

  rename_argument {
    resource = "azurerm_private_link_service"
    data     = "azurerm_private_link_service"
    from     = "enable_proxy_protocol"
    to       = "proxy_protocol_enabled"
    versions = { azurerm = ">= 4.62" }
  }

  rename_argument {
    resource = ["azurerm_virtual_network_gateway", "azurerm_virtual_network_gateway_connection"]
    data     = "azurerm_virtual_network_gateway"
    from     = "enable_bgp"
    to       = "bgp_enabled"
    versions = { azurerm = ">= 4.62" }
  }

  rename_argument {
    resource = "azurerm_windows_virtual_machine"
    from     = "enable_automatic_updates"
    to       = "automatic_updates_enabled"
    versions = { azurerm = ">= 4.42" }
  }

  rename_argument {
    resource = "azurerm_api_management"
    from     = "hostname_configuration.developer_portal.key_vault_id"
    to       = "hostname_configuration.developer_portal.key_vault_certificate_id"
    versions = { azurerm = ">= 4.28" }
  }

  rename_argument {
    resource = "azurerm_api_management"
    from     = "hostname_configuration.management.key_vault_id"
    to       = "hostname_configuration.management.key_vault_certificate_id"
    versions = { azurerm = ">= 4.28" }
  }

  rename_argument {
    resource = "azurerm_api_management"
    from     = "hostname_configuration.portal.key_vault_id"
    to       = "hostname_configuration.portal.key_vault_certificate_id"
    versions = { azurerm = ">= 4.28" }
  }

  rename_argument {
    resource = "azurerm_api_management"
    from     = "hostname_configuration.proxy.key_vault_id"
    to       = "hostname_configuration.proxy.key_vault_certificate_id"
    versions = { azurerm = ">= 4.28" }
  }

  rename_argument {
    resource = "azurerm_api_management"
    from     = "hostname_configuration.scm.key_vault_id"
    to       = "hostname_configuration.scm.key_vault_certificate_id"
    versions = { azurerm = ">= 4.28" }
  }

  rename_argument {
    resource = "azurerm_api_management_custom_domain"
    from     = "developer_portal.key_vault_id"
    to       = "developer_portal.key_vault_certificate_id"
    versions = { azurerm = ">= 4.28" }
  }

  rename_argument {
    resource = "azurerm_api_management_custom_domain"
    from     = "gateway.key_vault_id"
    to       = "gateway.key_vault_certificate_id"
    versions = { azurerm = ">= 4.28" }
  }

  rename_argument {
    resource = "azurerm_api_management_custom_domain"
    from     = "management.key_vault_id"
    to       = "management.key_vault_certificate_id"
    versions = { azurerm = ">= 4.28" }
  }

  rename_argument {
    resource = "azurerm_api_management_custom_domain"
    from     = "portal.key_vault_id"
    to       = "portal.key_vault_certificate_id"
    versions = { azurerm = ">= 4.28" }
  }

  rename_argument {
    resource = "azurerm_api_management_custom_domain"
    from     = "scm.key_vault_id"
    to       = "scm.key_vault_certificate_id"
    versions = { azurerm = ">= 4.28" }
  }

  rename_argument {
    resource = "azurerm_application_gateway"
    from     = "ssl_profile.verify_client_cert_issuer_dn"
    to       = "ssl_profile.verify_client_certificate_issuer_dn"
    versions = { azurerm = ">= 4.62" }
  }

  rename_argument {
    resource = "azurerm_cdn_frontdoor_custom_domain"
    from     = "tls.minimum_tls_version"
    to       = "tls.minimum_version"
    versions = { azurerm = ">= 4.72" }
  }

  rename_argument {
    resource = "azurerm_data_factory_linked_service_azure_blob_storage"
    from     = "key_vault_sas_token"
    to       = "sas_token_linked_key_vault_key"
    versions = { azurerm = ">= 4.61" }
  }

  rename_argument {
    resource = "azurerm_data_factory_linked_service_azure_databricks"
    from     = "msi_work_space_resource_id"
    to       = "msi_workspace_id"
    versions = { azurerm = ">= 4.61" }
  }

  rename_argument {
    resource = "azurerm_datadog_monitor_sso_configuration"
    from     = "single_sign_on_enabled"
    to       = "single_sign_on"
    versions = { azurerm = ">= 4.23" }
  }

  rename_argument {
    resource = "azurerm_eventgrid_system_topic"
    from     = "source_arm_resource_id"
    to       = "source_resource_id"
    versions = { azurerm = ">= 4.40" }
  }

  rename_argument {
    resource = "azurerm_federated_identity_credential"
    from     = "parent_id"
    to       = "user_assigned_identity_id"
    versions = { azurerm = ">= 4.65" }
  }

  rename_argument {
    resource = "azurerm_kubernetes_cluster"
    from     = "default_node_pool.kubelet_config.container_log_max_line"
    to       = "default_node_pool.kubelet_config.container_log_max_files"
    versions = { azurerm = ">= 4.71" }
  }

  rename_argument {
    resource = "azurerm_kubernetes_cluster"
    from     = "default_node_pool.linux_os_config.transparent_huge_page_enabled"
    to       = "default_node_pool.linux_os_config.transparent_huge_page"
    versions = { azurerm = ">= 4.36" }
  }

  rename_argument {
    resource = "azurerm_kubernetes_cluster_node_pool"
    from     = "kubelet_config.container_log_max_line"
    to       = "kubelet_config.container_log_max_files"
    versions = { azurerm = ">= 4.71" }
  }

  rename_argument {
    resource = "azurerm_kubernetes_cluster_node_pool"
    from     = "linux_os_config.transparent_huge_page_enabled"
    to       = "linux_os_config.transparent_huge_page"
    versions = { azurerm = ">= 4.36" }
  }

  rename_argument {
    resource = "azurerm_kusto_attached_database_configuration"
    from     = "cluster_resource_id"
    to       = "cluster_id"
    versions = { azurerm = ">= 4.21" }
  }

  rename_argument {
    resource = "azurerm_kusto_eventgrid_data_connection"
    from     = "eventgrid_resource_id"
    to       = "eventgrid_event_subscription_id"
    versions = { azurerm = ">= 4.21" }
  }

  rename_argument {
    resource = "azurerm_kusto_eventgrid_data_connection"
    from     = "managed_identity_resource_id"
    to       = "managed_identity_id"
    versions = { azurerm = ">= 4.21" }
  }

  rename_argument {
    resource = "azurerm_netapp_volume"
    from     = "export_policy_rule.protocols_enabled"
    to       = "export_policy_rule.protocol"
    versions = { azurerm = ">= 4.37" }
  }

  rename_argument {
    resource = "azurerm_network_watcher_flow_log"
    from     = "network_security_group_id"
    to       = "target_resource_id"
    versions = { azurerm = ">= 4.11" }
  }

  rename_argument {
    resource = "azurerm_log_analytics_workspace"
    from     = "local_authentication_disabled"
    to       = "local_authentication_enabled"
    value    = !_value
    versions = { azurerm = ">= 4.35" }
  }

  report {
    provider = "azurerm"
    name     = "features.virtual_machine.graceful_shutdown"
    message  = "Later releases deprecate it. Remove it."
  }

  report {
    resource = "azurerm_batch_pool"
    data     = "azurerm_batch_pool"
    name     = "certificate"
    message  = "Later releases deprecate it. Keep certificates in a Key Vault."
  }

  report {
    resource = ["azurerm_disk_encryption_set", "azurerm_mssql_server_transparent_data_encryption"]
    name     = "managed_hsm_key_id"
    message  = "Later releases deprecate it. Set `key_vault_key_id`."
  }

  report {
    resource = "azurerm_storage_account"
    name     = "customer_managed_key.managed_hsm_key_id"
    message  = "Later releases deprecate it. Set `key_vault_key_id`."
  }

  report {
    resource = "azurerm_storage_account_customer_managed_key"
    name     = ["key_name", "key_vault_id", "key_vault_uri", "key_version", "managed_hsm_key_id"]
    message  = "Later releases deprecate it. Set `key_vault_key_id`."
  }

  report {
    resource = "azurerm_express_route_connection"
    name     = "private_link_fast_path_enabled"
    message  = "Later releases deprecate it. Remove it."
  }

  report {
    resource = "azurerm_federated_identity_credential"
    name     = "resource_group_name"
    message  = "Later releases deprecate it. Remove it."
  }

  report {
    resource = "azurerm_key_vault"
    name     = "contact"
    message  = "Later releases deprecate it. Add an `azurerm_key_vault_certificate_contacts`, and import it."
  }

  report {
    resource = "azurerm_kusto_cluster"
    name     = "virtual_network_configuration"
    message  = "Later releases deprecate it. Use a private endpoint."
  }

  report {
    resource = ["azurerm_linux_virtual_machine", "azurerm_windows_virtual_machine"]
    name     = "vm_agent_platform_updates_enabled"
    message  = "Later releases deprecate it. Remove it, as Azure sets it."
  }

  report {
    resource = "azurerm_logic_app_standard"
    name     = "site_config.public_network_access_enabled"
    message  = "Later releases deprecate it. Set `public_network_access`."
  }

  report {
    resource = "azurerm_monitor_diagnostic_setting"
    name     = "metric.enabled"
    message  = "Later releases deprecate it. Write an `enabled_metric` block for each category that is on, and none for the others."
  }

  report {
    resource = "azurerm_mssql_virtual_machine"
    name     = "auto_backup.encryption_enabled"
    message  = "Later releases deprecate it. Remove it, as `encryption_password` turns it on."
  }

  report {
    resource = "azurerm_nginx_deployment"
    data     = "azurerm_nginx_deployment"
    name     = ["diagnose_support_enabled", "logging_storage_account", "managed_resource_group"]
    message  = "Later releases deprecate it. Remove it."
  }

  report {
    resource = "azurerm_policy_set_definition"
    name     = "management_group_id"
    message  = "Later releases deprecate it. Take the definition out of the state, and import it as an `azurerm_management_group_policy_set_definition`."
  }

  report {
    resource = "azurerm_recovery_services_vault"
    name     = "soft_delete_enabled"
    message  = "Later releases deprecate it. Remove it, as soft delete is always on."
  }

  report {
    resource = "azurerm_sentinel_alert_rule_fusion"
    name     = "name"
    message  = "Later releases deprecate it. Remove it."
  }

  report {
    resource = "azurerm_storage_account"
    name     = "queue_properties"
    message  = "Later releases deprecate it. Add an `azurerm_storage_account_queue_properties`, and import it."
  }

  report {
    resource = "azurerm_storage_account"
    name     = "static_website"
    message  = "Later releases deprecate it. Add an `azurerm_storage_account_static_website`, and import it."
  }

  report {
    resource = ["azurerm_storage_container", "azurerm_storage_queue", "azurerm_storage_share"]
    data     = "azurerm_storage_queue"
    name     = "storage_account_name"
    message  = "Later releases deprecate it. Set `storage_account_id`, and check that the plan replaces nothing."
  }

  report {
    resource = ["azurerm_storage_container", "azurerm_storage_queue", "azurerm_storage_share"]
    data     = ["azurerm_storage_container", "azurerm_storage_queue", "azurerm_storage_share"]
    name     = "resource_manager_id"
    message  = "Later releases deprecate it. Once `storage_account_id` is set, read `id`."
  }

  report {
    resource = ["azurerm_storage_share_directory", "azurerm_storage_share_file"]
    name     = "storage_share_id"
    message  = "Later releases deprecate it. Set `storage_share_url`."
  }

  report {
    resource = ["azurerm_windows_web_app", "azurerm_windows_web_app_slot"]
    name = [
      "site_config.application_stack.java_container",
      "site_config.application_stack.java_container_version",
    ]
    message = "Later releases deprecate it. Set `tomcat_version` or `java_embedded_server_enabled`."
  }
}
