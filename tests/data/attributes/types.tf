# Common types besides those of ../formats/main.tf. They are planned, and never applied.

resource "aws_acm_certificate_validation" "it" {
  certificate_arn = aws_acm_certificate.it.arn
}

resource "aws_api_gateway_deployment" "it" {
  rest_api_id = aws_api_gateway_rest_api.it.id
}

resource "aws_api_gateway_domain_name" "it" {
  domain_name              = "api.example.com"
  regional_certificate_arn = aws_acm_certificate.it.arn
}

resource "aws_api_gateway_resource" "it" {
  rest_api_id = aws_api_gateway_rest_api.it.id
  parent_id   = aws_api_gateway_rest_api.it.root_resource_id
  path_part   = "it"
}

resource "aws_api_gateway_rest_api" "it" {
  name = "it"
}

resource "aws_api_gateway_stage" "it" {
  rest_api_id   = aws_api_gateway_rest_api.it.id
  deployment_id = aws_api_gateway_deployment.it.id
  stage_name    = "it"
}

resource "aws_apigatewayv2_api" "it" {
  name          = "it"
  protocol_type = "HTTP"
}

resource "aws_apigatewayv2_domain_name" "it" {
  domain_name = "api.example.com"
  domain_name_configuration {
    certificate_arn = aws_acm_certificate.it.arn
    endpoint_type   = "REGIONAL"
    security_policy = "TLS_1_2"
  }
}

resource "aws_apigatewayv2_stage" "it" {
  api_id = aws_apigatewayv2_api.it.id
  name   = "it"
}

resource "aws_appautoscaling_target" "it" {
  max_capacity       = 2
  min_capacity       = 1
  resource_id        = "service/it/it"
  scalable_dimension = "ecs:service:DesiredCount"
  service_namespace  = "ecs"
}

resource "aws_athena_workgroup" "it" {
  name = "it"
  configuration {
    enforce_workgroup_configuration = true
  }
}

resource "aws_backup_plan" "it" {
  name = "it"
  rule {
    rule_name         = "daily"
    target_vault_name = "it"
  }
}

resource "aws_cloudfront_distribution" "it" {
  enabled = true
  origin {
    domain_name = "a.example.com"
    origin_id   = "a"
  }
  default_cache_behavior {
    allowed_methods        = ["GET", "HEAD"]
    cached_methods         = ["GET", "HEAD"]
    target_origin_id       = "a"
    viewer_protocol_policy = "allow-all"
  }
  restrictions {
    geo_restriction {
      restriction_type = "none"
    }
  }
  viewer_certificate {
    cloudfront_default_certificate = true
  }
}

resource "aws_cloudfront_origin_access_control" "it" {
  name                              = "it"
  origin_access_control_origin_type = "s3"
  signing_behavior                  = "always"
  signing_protocol                  = "sigv4"
}

resource "aws_cloudwatch_event_target" "it" {
  rule = aws_cloudwatch_event_rule.it.name
  arn  = aws_sqs_queue.it.arn
}

resource "aws_cloudwatch_log_stream" "it" {
  name           = "it"
  log_group_name = "it"
}

resource "aws_cognito_user_pool" "it" {
  name = "it"
}

resource "aws_cognito_user_pool_client" "it" {
  name         = "it"
  user_pool_id = aws_cognito_user_pool.it.id
}

resource "aws_customer_gateway" "it" {
  bgp_asn    = 65000
  ip_address = "192.0.2.1"
  type       = "ipsec.1"
}

resource "aws_default_security_group" "it" {
  vpc_id = aws_vpc.it.id
}

resource "aws_docdb_cluster" "it" {
  cluster_identifier = "it"
  master_username    = "admin"
  master_password    = "not-a-secret"
}

resource "aws_ec2_transit_gateway_vpc_attachment" "it" {
  subnet_ids         = [aws_subnet.it.id]
  transit_gateway_id = aws_ec2_transit_gateway.it.id
  vpc_id             = aws_vpc.it.id
}

resource "aws_ecr_lifecycle_policy" "it" {
  repository = "it"
  policy     = "{}"
}

resource "aws_ecs_service" "it" {
  name            = "it"
  cluster         = aws_ecs_cluster.it.id
  task_definition = aws_ecs_task_definition.it.arn
  network_configuration {
    subnets = [aws_subnet.it.id, "subnet-1"]
  }
}

resource "aws_efs_access_point" "it" {
  file_system_id = aws_efs_file_system.it.id
}

resource "aws_efs_mount_target" "it" {
  file_system_id = aws_efs_file_system.it.id
  subnet_id      = aws_subnet.it.id
}

resource "aws_eks_addon" "it" {
  cluster_name = "it"
  addon_name   = "vpc-cni"
}

resource "aws_eks_node_group" "it" {
  cluster_name  = "it"
  node_role_arn = aws_iam_role.it.arn
  subnet_ids    = ["subnet-1", "subnet-2"]
  scaling_config {
    desired_size = 1
    max_size     = 1
    min_size     = 1
  }
}

resource "aws_elasticache_cluster" "it" {
  cluster_id      = "it"
  engine          = "memcached"
  node_type       = "cache.t3.micro"
  num_cache_nodes = 2
}

resource "aws_elasticache_replication_group" "it" {
  replication_group_id = "it"
  description          = "it"
  node_type            = "cache.t3.micro"
  num_cache_clusters   = 2
}

resource "aws_elasticache_subnet_group" "it" {
  name       = "it"
  subnet_ids = [aws_subnet.it.id]
}

resource "aws_elb" "it" {
  availability_zones = ["eu-west-1a"]
  listener {
    instance_port     = 80
    instance_protocol = "http"
    lb_port           = 80
    lb_protocol       = "http"
  }
}

resource "aws_flow_log" "it" {
  vpc_id       = aws_vpc.it.id
  traffic_type = "ALL"
}

resource "aws_iam_access_key" "it" {
  user = "it"
}

resource "aws_iam_role_policy" "it" {
  role   = aws_iam_role.it.id
  policy = local.policy
}

resource "aws_iam_role_policy_attachment" "it" {
  role       = "it"
  policy_arn = aws_iam_policy.it.arn
}

resource "aws_lambda_alias" "it" {
  name             = "it"
  function_name    = "it"
  function_version = "1"
}

resource "aws_lambda_event_source_mapping" "it" {
  event_source_arn = aws_sqs_queue.it.arn
  function_name    = "it"
}

resource "aws_lambda_function_url" "it" {
  function_name      = "it"
  authorization_type = "AWS_IAM"
}

resource "aws_lambda_permission" "it" {
  action        = "lambda:InvokeFunction"
  function_name = "it"
  principal     = "events.amazonaws.com"
}

resource "aws_lb_listener_rule" "it" {
  listener_arn = aws_lb_listener.it.arn
  action {
    type             = "forward"
    target_group_arn = aws_lb_target_group.it.arn
  }
  condition {
    path_pattern {
      values = ["/"]
    }
  }
}

resource "aws_lb_target_group_attachment" "it" {
  target_group_arn = aws_lb_target_group.it.arn
  target_id        = aws_instance.it.id
}

resource "aws_msk_cluster" "it" {
  cluster_name           = "it"
  kafka_version          = "3.6.0"
  number_of_broker_nodes = 2
  broker_node_group_info {
    instance_type   = "kafka.t3.small"
    client_subnets  = ["subnet-1", "subnet-2"]
    security_groups = ["sg-1"]
  }
}

resource "aws_opensearch_domain" "it" {
  domain_name = "search"
  cluster_config {
    instance_type = "t3.small.search"
  }
}

resource "aws_organizations_account" "it" {
  name  = "it"
  email = "aws@example.com"
}

resource "aws_rds_cluster_instance" "it" {
  cluster_identifier = aws_rds_cluster.it.id
  instance_class     = "db.r5.large"
  engine             = "aurora-postgresql"
}

resource "aws_redshift_cluster" "it" {
  cluster_identifier = "it"
  node_type          = "ra3.large"
}

resource "aws_route" "it" {
  route_table_id         = aws_route_table.it.id
  destination_cidr_block = "0.0.0.0/0"
  gateway_id             = aws_internet_gateway.it.id
}

resource "aws_route53_record" "it" {
  zone_id = aws_route53_zone.it.zone_id
  name    = "www"
  type    = "A"
  ttl     = 60
  records = ["192.0.2.1"]
}

resource "aws_route53_zone" "it" {
  name = "example.com"
}

resource "aws_route_table_association" "it" {
  route_table_id = aws_route_table.it.id
  subnet_id      = aws_subnet.it.id
}

resource "aws_s3_bucket_lifecycle_configuration" "it" {
  bucket = "it"
  rule {
    id     = "old"
    status = "Enabled"
    filter {}
    expiration {
      days = 30
    }
  }
}

resource "aws_s3_bucket_server_side_encryption_configuration" "it" {
  bucket = "it"
  rule {
    apply_server_side_encryption_by_default {
      sse_algorithm = "AES256"
    }
  }
}

resource "aws_s3_object" "it" {
  bucket  = "it"
  key     = "it"
  content = "it"
}

resource "aws_secretsmanager_secret_version" "it" {
  secret_id     = aws_secretsmanager_secret.it.id
  secret_string = "not-a-secret"
}

resource "aws_security_group_rule" "it" {
  type              = "ingress"
  from_port         = 80
  to_port           = 80
  protocol          = "tcp"
  security_group_id = aws_security_group.it.id
  cidr_blocks       = ["10.0.0.0/8"]
}

resource "aws_service_discovery_private_dns_namespace" "it" {
  name = "it.local"
  vpc  = aws_vpc.it.id
}

resource "aws_sns_topic_subscription" "it" {
  topic_arn = aws_sns_topic.it.arn
  protocol  = "sqs"
  endpoint  = aws_sqs_queue.it.arn
}

resource "aws_sqs_queue_policy" "it" {
  queue_url = aws_sqs_queue.it.id
  policy    = local.policy
}

resource "aws_volume_attachment" "it" {
  device_name = "/dev/sdh"
  volume_id   = aws_ebs_volume.it.id
  instance_id = aws_instance.it.id
}

resource "aws_vpc_peering_connection" "it" {
  vpc_id      = aws_vpc.it.id
  peer_vpc_id = "vpc-1"
}

resource "aws_vpc_security_group_ingress_rule" "it" {
  security_group_id = aws_security_group.it.id
  ip_protocol       = "-1"
  cidr_ipv4         = "10.0.0.0/8"
}

resource "aws_vpn_connection" "it" {
  customer_gateway_id = aws_customer_gateway.it.id
  vpn_gateway_id      = aws_vpn_gateway.it.id
  type                = "ipsec.1"
}

resource "aws_wafv2_ip_set" "it" {
  name               = "it"
  scope              = "REGIONAL"
  ip_address_version = "IPV4"
  addresses          = ["${aws_eip.it.public_ip}/32", "192.0.2.1/32"]
}
