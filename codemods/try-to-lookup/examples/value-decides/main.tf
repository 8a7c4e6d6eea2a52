resource "aws_lb" "web" {}

resource "aws_route53_record" "internal" {
  count = can(regex("^internal-", aws_lb.web.dns_name)) ? 1 : 0
}
