variable "cidr" {
  description = "The VPC's address range."
  type        = string
}
