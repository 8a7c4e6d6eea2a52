variable "subnet_ids" {
  description = "Subnets that get a mount target."
  type        = list(string)
  default     = []
}
