variable "name" {
  type = string
}

variable "policy_arns" {
  type    = list(string)
  default = []
}

variable "policy_arns_count" {
  description = "The number of items in policy_arns. Needed only where that is not known until apply."
  type        = number
  default     = null
}

# Keeps the guard in local.policy_arns_count in force when nothing is created from it.
check "policy_arns_count" {
  assert {
    condition     = local.policy_arns_count == length(var.policy_arns)
    error_message = "policy_arns_count must equal the number of items in policy_arns."
  }
}
