variable "audit_policy_arn" {
  description = "Attached in production only."
  type        = string
  default     = ""
}
