resource "aws_api_gateway_deployment" "api" {
  rest_api_id = "abc123"
  stage_name  = "prod"
}

resource "aws_simpledb_domain" "users" {
  name = "users"
}

data "aws_ami" "any" {
  most_recent = true

  filter {
    name   = "name"
    values = ["debian-*"]
  }
}

output "url" {
  value = aws_api_gateway_deployment.api.invoke_url
}
