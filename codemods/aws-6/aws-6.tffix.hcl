codemod "aws-6" {
  summary  = "Upgrade to version 6 of the AWS provider"
  opt_in   = true
  safe     = true
  versions = { aws = ">= 6.0" }

  # `region` now says where a resource is managed.

  rename_argument {
    data = "aws_region"
    from = "name"
    to   = "region"
  }

  rename_attribute {
    resource = "aws_s3_bucket"
    data     = "aws_s3_bucket"
    from     = "region"
    to       = "bucket_region"
    when     = !can(_region)
  }

  rename_argument {
    resource = "aws_cloudformation_stack_set_instance"
    from     = "region"
    to       = "stack_set_instance_region"
  }

  rename_argument {
    resource = "aws_config_aggregate_authorization"
    from     = "region"
    to       = "authorized_aws_region"
    risk     = "The provider replaces a deployed authorization for this. To keep it, take it out of the state and import it again."
  }

  rename_attribute {
    resource = "aws_dx_hosted_connection"
    from     = "region"
    to       = "connection_region"
  }

  rename_argument {
    resource = "aws_servicequotas_template"
    from     = "region"
    to       = "aws_region"
    risk     = "The provider may take this for a change of region. Check that the plan replaces and removes nothing."
  }

  rename_argument {
    data = "aws_servicequotas_templates"
    from = "region"
    to   = "aws_region"
  }

  rename_argument {
    resource = "aws_ssmincidents_replication_set"
    from     = "region"
    to       = "regions"
    risk     = "The provider may take this for a change of region. Check that the plan replaces and removes nothing."
  }

  rename_attribute {
    data = "aws_ssmincidents_replication_set"
    from = "region"
    to   = "regions"
  }

  rename_attribute {
    data = "aws_vpc_endpoint_service"
    from = "region"
    to   = "service_region"
  }

  rename_attribute {
    data = "aws_vpc_peering_connection"
    from = "region"
    to   = "requester_region"
  }

  report {
    data     = "aws_vpc_peering_connection"
    name     = ["region", "peer_region"]
    readable = true
    message  = "It can no longer be set. Find the connection by its `id` or with a `filter`."
  }

  # Arguments with another name or form.

  rename_argument {
    resource = "aws_batch_compute_environment"
    data     = "aws_batch_compute_environment"
    from     = "compute_environment_name"
    to       = "name"
  }

  rename_argument {
    resource = "aws_batch_compute_environment"
    from     = "compute_environment_name_prefix"
    to       = "name_prefix"
  }

  attribute_to_blocks {
    resource = "aws_batch_job_queue"
    from     = "compute_environments"
    to       = "compute_environment_order"
    content  = { compute_environment = _value, order = _key }
  }

  attribute_to_blocks {
    resource = "aws_auditmanager_assessment"
    from     = "roles"
    content  = { role_arn = _value.role_arn, role_type = _value.role_type }
  }

  rename_argument {
    resource = "aws_dx_gateway_association"
    from     = "vpn_gateway_id"
    to       = "associated_gateway_id"
  }

  rename_argument {
    resource = "aws_eip"
    from     = "vpc"
    to       = "domain"
    value    = _value ? "vpc" : null
    read     = _value == "vpc"
  }

  add_argument {
    resource = "aws_eks_addon"
    name     = "resolve_conflicts_on_create"
    value    = _resolve_conflicts == "PRESERVE" ? "NONE" : _resolve_conflicts
    when     = can(_resolve_conflicts)
    risk     = "The next plan updates the resource in place, to record the new argument."
  }

  rename_argument {
    resource = "aws_eks_addon"
    from     = "resolve_conflicts"
    to       = "resolve_conflicts_on_update"
    risk     = "The next plan updates the resource in place, to record the new argument."
  }

  rename_argument {
    resource = "aws_guardduty_organization_configuration"
    from     = "auto_enable"
    to       = "auto_enable_organization_members"
    values   = { true = "NEW", false = "NONE" }
    read     = _value != "NONE"
  }

  rename_argument {
    data = ["aws_identitystore_group", "aws_identitystore_user"]
    from = "filter"
    to   = "alternate_identifier.unique_attribute"
  }

  rename_argument {
    resource = ["aws_instance", "aws_spot_instance_request"]
    from     = "cpu_core_count"
    to       = "cpu_options.core_count"
  }

  rename_argument {
    resource = ["aws_instance", "aws_spot_instance_request"]
    from     = "cpu_threads_per_core"
    to       = "cpu_options.threads_per_core"
  }

  rename_argument {
    resource = "aws_lakeformation_opt_in"
    from     = "resource_data.lf_tag.value"
    to       = "resource_data.lf_tag.values"
    value    = [_value]
    read     = one(_value)
    versions = { aws = ">= 6.46" }
  }

  rename_argument {
    resource = "aws_networkmanager_core_network"
    from     = "base_policy_region"
    to       = "base_policy_regions"
    value    = [_value]
    read     = one(_value)
    risk     = "The next plan updates the resource in place, to record the new argument."
  }

  attribute_to_blocks {
    resource = "aws_ssm_association"
    from     = "instance_id"
    to       = "targets"
    content  = { key = "InstanceIds", values = [_value] }
    for_each = [_value]
    risk     = "The next plan changes the association from an instance to a target."
  }

  # Attributes with another name.

  rename_attribute {
    resource = [
      "aws_batch_job_queue",
      "aws_bcmdataexports_export",
      "aws_codeconnections_connection",
      "aws_codeconnections_host",
      "aws_rds_integration",
      "aws_resourceexplorer2_index",
      "aws_resourceexplorer2_view",
      "aws_securitylake_data_lake",
      "aws_ssoadmin_application",
    ]
    from = "id"
    to   = "arn"
  }

  rename_attribute {
    resource = [
      "aws_auditmanager_account_registration",
      "aws_bedrock_model_invocation_logging_configuration",
      "aws_devopsguru_event_sources_config",
      "aws_devopsguru_service_integration",
    ]
    from = "id"
    to   = "region"
  }

  rename_attribute {
    resource = "aws_bedrock_custom_model"
    from     = "id"
    to       = "job_arn"
  }

  rename_attribute {
    resource = "aws_bedrock_provisioned_model_throughput"
    from     = "id"
    to       = "provisioned_model_arn"
  }

  rename_attribute {
    resource = "aws_redshift_logging"
    from     = "id"
    to       = "cluster_identifier"
  }

  rename_attribute {
    resource = "aws_shield_application_layer_automatic_response"
    from     = "id"
    to       = "resource_arn"
  }

  rename_attribute {
    resource = "aws_ssoadmin_application_assignment_configuration"
    from     = "id"
    to       = "application_arn"
  }

  rename_attribute {
    resource = "aws_ssoadmin_application"
    from     = "application_arn"
    to       = "arn"
  }

  rename_attribute {
    resource = "aws_cloudfront_key_value_store"
    from     = "id"
    to       = "name"
    risk     = "`id` has another value now. The fix is right only if this code was written for the old one."
  }

  rename_attribute {
    resource = "aws_sagemaker_image_version"
    from     = "id"
    to       = "image_name"
    risk     = "`id` has another value now. The fix is right only if this code was written for the old one."
  }

  rename_attribute {
    resource = "aws_opensearch_domain"
    data     = "aws_opensearch_domain"
    from     = "kibana_endpoint"
    to       = "dashboard_endpoint"
    risk     = "The new address ends with `/_dashboards`, and the old one with `/_plugin/kibana/`."
  }

  # Single blocks that became lists, and a list that became a set.

  change_attribute_type {
    data = "aws_lb_listener_rule"
    name = [
      "action.authenticate_cognito",
      "action.authenticate_oidc",
      "action.fixed_response",
      "action.forward",
      "action.forward.stickiness",
      "action.redirect",
      "condition.host_header",
      "condition.http_header",
      "condition.http_request_method",
      "condition.path_pattern",
      "condition.query_string",
      "condition.source_ip",
    ]
    from = "object"
    to   = "list"
  }

  change_attribute_type {
    resource = "aws_bedrock_model_invocation_logging_configuration"
    name = [
      "logging_config",
      "logging_config.cloudwatch_config",
      "logging_config.cloudwatch_config.large_data_delivery_s3_config",
      "logging_config.s3_config",
    ]
    from = "object"
    to   = "list"
  }

  change_attribute_type {
    resource = "aws_opensearchserverless_security_config"
    data     = "aws_opensearchserverless_security_config"
    name     = "saml_options"
    from     = "object"
    to       = "list"
  }

  change_attribute_type {
    resource = "aws_paymentcryptography_key"
    name     = ["key_attributes", "key_attributes.key_modes_of_use"]
    from     = "object"
    to       = "list"
  }

  change_attribute_type {
    resource = "aws_rekognition_stream_processor"
    name     = "regions_of_interest.bounding_box"
    from     = "object"
    to       = "list"
  }

  change_attribute_type {
    resource = "aws_resiliencehub_resiliency_policy"
    name     = ["policy", "policy.az", "policy.hardware", "policy.region", "policy.software"]
    from     = "object"
    to       = "list"
  }

  change_attribute_type {
    resource = "aws_verifiedpermissions_schema"
    name     = "definition"
    from     = "object"
    to       = "list"
  }

  change_attribute_type {
    resource = "aws_guardduty_detector_feature"
    name     = "additional_configuration"
    from     = "list"
    to       = "set"
    risk     = "A set has an order of its own, so the index may pick another element."
  }

  # Values.

  map_value {
    resource = "aws_accessanalyzer_archive_rule"
    name     = "filter.exists"
    when     = contains(["0", "1"], tostring(_value))
    value    = tostring(_value) == "1"
  }

  map_value {
    resource = ["aws_alb_target_group", "aws_lb_target_group"]
    name     = "preserve_client_ip"
    when     = contains(["0", "1"], tostring(_value))
    value    = tostring(_value) == "1"
  }

  map_value {
    resource = "aws_cloudtrail_event_data_store"
    name     = "suspend"
    when     = contains(["0", "1"], tostring(_value))
    value    = tostring(_value) == "1"
  }

  map_value {
    resource = "aws_spot_fleet_request"
    name     = "terminate_instances_on_delete"
    when     = contains(["0", "1"], tostring(_value))
    value    = tostring(_value) == "1"
  }

  map_value {
    resource = ["aws_elasticache_cluster", "aws_elasticache_replication_group"]
    name     = "auto_minor_version_upgrade"
    when     = contains(["0", "1"], tostring(_value))
    value    = tostring(_value) == "1"
  }

  map_value {
    resource = "aws_elasticache_replication_group"
    name     = "at_rest_encryption_enabled"
    when     = contains(["0", "1"], tostring(_value))
    value    = tostring(_value) == "1"
  }

  map_value {
    resource = "aws_evidently_feature"
    name     = "variations.value.bool_value"
    when     = contains(["0", "1"], tostring(_value))
    value    = tostring(_value) == "1"
  }

  map_value {
    resource = "aws_imagebuilder_container_recipe"
    name = [
      "instance_configuration.block_device_mapping.ebs.delete_on_termination",
      "instance_configuration.block_device_mapping.ebs.encrypted",
    ]
    when  = contains(["0", "1"], tostring(_value))
    value = tostring(_value) == "1"
  }

  map_value {
    resource = "aws_imagebuilder_image_recipe"
    name     = ["block_device_mapping.ebs.delete_on_termination", "block_device_mapping.ebs.encrypted"]
    when     = contains(["0", "1"], tostring(_value))
    value    = tostring(_value) == "1"
  }

  map_value {
    resource = "aws_launch_template"
    name = [
      "block_device_mappings.ebs.delete_on_termination",
      "block_device_mappings.ebs.encrypted",
      "ebs_optimized",
      "network_interfaces.associate_carrier_ip_address",
      "network_interfaces.associate_public_ip_address",
      "network_interfaces.delete_on_termination",
      "network_interfaces.primary_ipv6",
    ]
    when  = contains(["0", "1"], tostring(_value))
    value = tostring(_value) == "1"
  }

  map_value {
    resource = "aws_mq_broker"
    name     = "logs.audit"
    when     = contains(["0", "1"], tostring(_value))
    value    = tostring(_value) == "1"
  }

  map_value {
    resource = ["aws_elasticache_replication_group", "aws_elasticache_user", "aws_elasticache_user_group"]
    name     = "engine"
    when     = lower(_value) != _value
    value    = lower(_value)
  }

  # Arguments that are now required, and defaults that changed.

  add_argument {
    resource = "aws_cur_report_definition"
    name     = "s3_prefix"
    value    = ""
  }

  add_argument {
    resource = "aws_ssoadmin_account_assignment"
    name     = "target_type"
    value    = "AWS_ACCOUNT"
  }

  add_argument {
    resource = "aws_elasticache_replication_group"
    name     = "auth_token_update_strategy"
    value    = _auth_token == null ? null : "ROTATE"
    when     = can(_auth_token)
    risk     = "The default was `\"ROTATE\"`, and there is none now. The fix is right only if this was deployed with the old one."
  }

  add_argument {
    resource = "aws_redshift_cluster"
    name     = "encrypted"
    value    = false
    when     = !can(_kms_key_id)
    risk     = "The default was `false`, and is now `true`. The fix is right only if this was deployed with the old one."
  }

  add_argument {
    resource = "aws_redshift_cluster"
    name     = "publicly_accessible"
    value    = true
    risk     = "The default was `true`, and is now `false`. The fix is right only if this was deployed with the old one."
  }

  add_argument {
    resource = "aws_wafv2_web_acl"
    name     = "rule.statement.managed_rule_group_statement.managed_rule_group_configs.aws_managed_rules_bot_control_rule_set.enable_machine_learning"
    value    = true
    risk     = "The default was `true`, and is now `false`. The fix is right only if this was deployed with the old one."
  }

  # Arguments that do nothing any more.

  remove_argument {
    provider = "aws"
    name = [
      "endpoints.iotanalytics",
      "endpoints.iotevents",
      "endpoints.opsworks",
      "endpoints.sdb",
      "endpoints.simpledb",
      "endpoints.worklink",
    ]
  }

  remove_argument {
    provider = "aws"
    name     = "endpoints.lookoutmetrics"
    versions = { aws = ">= 6.46" }
  }

  remove_argument {
    provider = "aws"
    name     = "s3_us_east_1_regional_endpoint"
    when     = _value == "regional"
  }

  remove_argument {
    resource = "aws_api_gateway_account"
    name     = "reset_on_delete"
    when     = _value == true
  }

  remove_argument {
    resource = "aws_cloudfront_response_headers_policy"
    name     = "etag"
    readable = true
  }

  remove_argument {
    resource = "aws_ecs_task_definition"
    data     = "aws_ecs_task_definition"
    name     = "inference_accelerator"
  }

  remove_argument {
    data = "aws_ecs_task_execution"
    name = "overrides.inference_accelerator_overrides"
  }

  remove_argument {
    resource = "aws_launch_template"
    data     = "aws_launch_template"
    name     = ["elastic_gpu_specifications", "elastic_inference_accelerator"]
  }

  remove_argument {
    resource = ["aws_lb_listener", "aws_alb_listener"]
    name = [
      "mutual_authentication.advertise_trust_store_ca_names",
      "mutual_authentication.ignore_client_certificate_expiry",
      "mutual_authentication.trust_store_arn",
    ]
    when     = _mode == "off" || _mode == "passthrough"
    readable = true
  }

  remove_argument {
    data = ["aws_quicksight_data_set", "aws_service_discovery_service"]
    name = "tags_all"
  }

  remove_argument {
    resource = "aws_redshift_cluster"
    name     = ["cluster_public_key", "cluster_revision_number", "endpoint"]
    readable = true
  }

  remove_argument {
    resource = "aws_sagemaker_notebook_instance"
    name     = "accelerator_types"
    note     = "For acceleration, choose an `instance_type` with Inferentia."
  }

  remove_argument {
    resource = "aws_spot_instance_request"
    name     = "block_duration_minutes"
  }

  remove_argument {
    resource = "aws_spot_instance_request"
    name     = "network_interface.network_card_index"
    readable = true
  }

  # What takes a decision, or an import.

  report {
    provider = "aws"
    name     = "s3_us_east_1_regional_endpoint"
    message  = "The global S3 endpoint is deprecated. Check that the regional one works for you, and remove this."
  }

  report {
    data     = "aws_ami"
    name     = "most_recent"
    readable = true
    when = (
      _value == true && !can(_owners) && !can(_allow_unsafe_filter) &&
      (!can(_filter) || !anytrue([for filter in _filter : contains(["image-id", "owner-id"], filter.name)]))
    )
    message = "It is now an error without an owner. Set `owners`, or filter by `owner-id` or `image-id`."
  }

  report {
    data     = "aws_globalaccelerator_accelerator"
    name     = "id"
    readable = true
    message  = "It can no longer be set. Find the accelerator by its `arn` or its `name`."
  }

  report {
    resource = "aws_api_gateway_account"
    name     = "reset_on_delete"
    message  = "It is gone, and a destroy always resets the account. To keep the settings, drop the resource with a `removed` block."
  }

  report {
    resource = "aws_api_gateway_deployment"
    name     = ["stage_name", "stage_description", "canary_settings", "invoke_url", "execution_arn"]
    message  = "It is gone. Add an `aws_api_gateway_stage`, import the stage as `REST_API_ID/STAGE_NAME`, and use that."
  }

  report {
    resource = "aws_cognito_user_in_group"
    name     = "id"
    message  = "It is now the pool, the group and the user, with commas between. Check what reads it, and any import."
  }

  report {
    resource = "aws_db_instance"
    name     = "character_set_name"
    readable = true
    when     = can(_replicate_source_db) || can(_restore_to_point_in_time) || can(_s3_import) || can(_snapshot_identifier)
    message  = "It no longer goes with a replica, a snapshot, a restore or an import from S3. Make sure that it is null for those."
  }

  report {
    resource = "aws_dms_endpoint"
    name     = "s3_settings"
    message  = "It is gone. Take the endpoint out of the state, and import it as an `aws_dms_s3_endpoint`."
  }

  report {
    resource = "aws_flow_log"
    name     = "log_group_name"
    message  = "It is gone. Set `log_destination` to the log group's ARN, and check that the plan does not replace the flow log."
  }

  report {
    resource = "aws_guardduty_detector"
    name     = "datasources"
    message  = "It is deprecated. Add an `aws_guardduty_detector_feature` for each source."
  }

  report {
    resource = "aws_guardduty_organization_configuration"
    name     = "datasources"
    message  = "It is deprecated. Add an `aws_guardduty_organization_configuration_feature` for each source."
  }

  report {
    resource = "aws_guardduty_organization_configuration"
    when     = !can(_auto_enable) && !can(_auto_enable_organization_members)
    message  = "`auto_enable_organization_members` is now required."
  }

  report {
    resource = "aws_instance"
    name     = "user_data"
    readable = true
    message  = "The state and the plan now have it in clear text. Keep secrets out of it, and give what is encoded as `user_data_base64`."
  }

  report {
    resource = ["aws_lb_listener", "aws_alb_listener"]
    name     = "mutual_authentication"
    readable = true
    when     = !can(_value.trust_store_arn) && _value[0].mode == "verify"
    message  = "`mode = \"verify\"` now needs `trust_store_arn`."
  }

  report {
    resource = "aws_macie2_classification_export_configuration"
    when     = !can(_s3_destination)
    message  = "`s3_destination` is now required."
  }

  report {
    resource = "aws_redshift_cluster"
    name     = "logging"
    message  = "It is gone. Add an `aws_redshift_logging`, and import it by the cluster's identifier."
  }

  report {
    resource = "aws_redshift_cluster"
    name     = "snapshot_copy"
    message  = "It is gone. Add an `aws_redshift_snapshot_copy`, and import it by the cluster's identifier."
  }

  report {
    resource = [
      "aws_opsworks_application",
      "aws_opsworks_custom_layer",
      "aws_opsworks_ecs_cluster_layer",
      "aws_opsworks_ganglia_layer",
      "aws_opsworks_haproxy_layer",
      "aws_opsworks_instance",
      "aws_opsworks_java_app_layer",
      "aws_opsworks_memcached_layer",
      "aws_opsworks_mysql_layer",
      "aws_opsworks_nodejs_app_layer",
      "aws_opsworks_permission",
      "aws_opsworks_php_app_layer",
      "aws_opsworks_rails_app_layer",
      "aws_opsworks_rds_db_instance",
      "aws_opsworks_stack",
      "aws_opsworks_static_web_layer",
      "aws_opsworks_user_profile",
      "aws_simpledb_domain",
      "aws_worklink_fleet",
      "aws_worklink_website_certificate_authority_association",
    ]
    message = "Its type is gone, as the service is. Take it out of the code and the state while you are still on version 5."
  }

  report {
    data    = "aws_redshift_service_account"
    message = "Its type is gone. Name the service principal `redshift.amazonaws.com` in the policy."
  }

  report {
    data    = "aws_cloudtrail_service_account"
    message = "Its type is deprecated. Name the service principal `cloudtrail.amazonaws.com` in the policy."
  }

  report {
    data    = "aws_kms_secret"
    message = "Its type does nothing. Use `aws_kms_secrets`."
  }

  report {
    resource = ["aws_elastictranscoder_pipeline", "aws_elastictranscoder_preset"]
    message  = "Its type is deprecated, as AWS is ending the service. Move to Elemental MediaConvert."
  }

  report {
    resource = [
      "aws_evidently_feature",
      "aws_evidently_launch",
      "aws_evidently_project",
      "aws_evidently_segment",
    ]
    message = "Its type is deprecated, as AWS is ending the service. Move to the feature flags of AppConfig."
  }

  report {
    resource = "aws_kinesis_analytics_application"
    message  = "Its type is deprecated, as AWS is ending the service. Move to `aws_kinesisanalyticsv2_application`."
  }

  report {
    resource = ["aws_media_store_container", "aws_media_store_container_policy"]
    message  = "Its type is deprecated, as AWS is ending the service. Move to S3 or MediaPackage."
  }

  report {
    resource = ["aws_pinpoint_email_channel", "aws_pinpoint_email_template"]
    message  = "Its type is deprecated, as AWS is ending the service. Move to SES."
  }

  report {
    resource = "aws_pinpoint_event_stream"
    message  = "Its type is deprecated, as AWS is ending the service. Move to `aws_pinpointsmsvoicev2_event_destination`."
  }

  # Deprecated in 6.46, and not in 5.100.

  report {
    resource = "aws_cloudfrontkeyvaluestore_key"
    name     = "id"
    message  = "It is deprecated. Read `key_value_store_arn` and `key`."
  }

  report {
    resource = "aws_dynamodb_table"
    name     = ["global_secondary_index.hash_key", "global_secondary_index.range_key"]
    message  = "Later releases deprecate it. Use `key_schema` blocks, and check that the plan keeps the index."
  }

  report {
    data    = "aws_eks_access_entry"
    name    = "tags_all"
    message = "Later releases deprecate it. Read `tags`."
  }

  report {
    resource = ["aws_instance", "aws_spot_instance_request"]
    name     = "network_interface"
    message  = "Later releases deprecate it. Use `primary_network_interface`, or an `aws_network_interface_attachment`."
  }

  report {
    resource = "aws_organizations_account"
    name     = "status"
    message  = "Later releases deprecate it. Read `state`, which has more values."
  }

  report {
    resource = "aws_pinpoint_app"
    name     = ["campaign_hook", "limits", "quiet_time"]
    message  = "Later releases deprecate it, as AWS is ending the feature. Remove it."
  }

  report {
    resource = [
      "aws_s3_bucket_accelerate_configuration",
      "aws_s3_bucket_acl",
      "aws_s3_bucket_cors_configuration",
      "aws_s3_bucket_lifecycle_configuration",
      "aws_s3_bucket_logging",
      "aws_s3_bucket_object_lock_configuration",
      "aws_s3_bucket_request_payment_configuration",
      "aws_s3_bucket_server_side_encryption_configuration",
      "aws_s3_bucket_versioning",
      "aws_s3_bucket_website_configuration",
    ]
    name    = "expected_bucket_owner"
    message = "Later releases deprecate it. Remove it, and check that the plan replaces nothing."
  }

  report {
    resource = "aws_s3_bucket_acl"
    name = [
      "access_control_policy.grant.grantee.display_name",
      "access_control_policy.owner.display_name",
    ]
    message = "Later releases deprecate it, as AWS no longer returns it. Use the `id`."
  }

  report {
    resource = "aws_s3_bucket_logging"
    name     = "target_grant.grantee.display_name"
    message  = "Later releases deprecate it, as AWS no longer returns it. Use the `id`."
  }

  report {
    resource = "aws_service_discovery_service"
    name     = "health_check_custom_config.failure_threshold"
    message  = "It is deprecated, and always 1. Remove it, and check that the plan does not replace the service."
  }
}
