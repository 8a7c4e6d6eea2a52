variable "policy_arns" {
  type    = list(string)
  default = []
}

variable "subnet_ids" {
  type    = set(string)
  default = []
}

variable "cidr_blocks" {
  type    = list(string)
  default = []
}

resource "terraform_data" "attachment" {
  for_each = toset(var.policy_arns)
  input    = each.key
}

resource "terraform_data" "mount" {
  for_each = var.subnet_ids
  input    = each.value
}

resource "terraform_data" "rule" {
  for_each = toset(var.cidr_blocks)
  input    = each.key
}

output "subnets" {
  value = var.subnet_ids
}
