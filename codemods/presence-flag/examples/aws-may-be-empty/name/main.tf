variable "address" {
  type = string
}

resource "aws_route53_record" "this" {
  count = var.address != "" ? 1 : 0

  zone_id = "Z0"
  name    = "web"
  type    = "A"
  records = [var.address]
}
