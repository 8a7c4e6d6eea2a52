resource "aws_acm_certificate" "site" {
  count = var.public ? 1 : 0

  domain_name       = "shop.example.com"
  validation_method = "DNS"
}

variable "public" {
  type    = bool
  default = true
}

module "balancer" {
  source = "./balancer"

  name            = "shop"
  certificate_arn = one(aws_acm_certificate.site[*].arn)
}
