variable "stage" {
  type = string
}

variable "hosts" {
  type    = map(map(string))
  default = null
}

variable "overrides" {
  type    = object({ labels = map(string) })
  default = null
}

variable "defaults" {
  type    = object({ labels = map(string) })
  default = null
}

resource "terraform_data" "host" {
  for_each = try(var.hosts[var.stage], {})
  input    = each.value
}

resource "terraform_data" "label" {
  for_each = try(var.overrides.labels, var.defaults.labels, {})
  input    = each.value
}
