variable "groups" {
  type = any
}

locals {
  rules = flatten([
    for group, settings in var.groups : [
      for name, rule in try(settings.rules, {}) : merge(rule, { key = "${group}/${name}" })
    ]
  ])
}

resource "aws_security_group_rule" "ingress" {
  for_each = { for rule in local.rules : rule.key => rule }

  from_port                = each.value.port
  source_security_group_id = try(each.value.source, null)
}
