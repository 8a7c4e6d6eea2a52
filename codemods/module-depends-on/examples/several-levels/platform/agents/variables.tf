variable "pool" {
  type = string
}
