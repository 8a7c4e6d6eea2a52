variable "settings" {
  type    = any
  default = { web = { targets = { a = "one" } } }
}

variable "role" {
  type    = string
  default = "web"
}

variable "subnet_id" {
  type    = string
  default = "subnet-1"
}

locals {
  pools = { blue = { members = { a = var.subnet_id } } }
}

# Either argument may fail, so the rewrite would test and then read both.
resource "terraform_data" "member" {
  for_each = try(local.pools[var.role].members, var.settings[var.role].targets)
  input    = each.value
}
