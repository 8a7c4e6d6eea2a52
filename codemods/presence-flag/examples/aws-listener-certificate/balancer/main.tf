terraform {
  required_version = ">= 1.9"
}

variable "name" {
  type = string
}

variable "certificate_arn" {
  type    = string
  default = null
}

resource "aws_lb" "this" {
  name = var.name
}

resource "aws_lb_listener" "https" {
  count = var.certificate_arn != null ? 1 : 0

  load_balancer_arn = aws_lb.this.arn
  port              = 443
  certificate_arn   = var.certificate_arn
}

resource "aws_lb_listener" "plain" {
  count = var.certificate_arn == null ? 1 : 0

  load_balancer_arn = aws_lb.this.arn
  port              = 80
}
