variable "zones" {
  type = list(string)

  validation {
    condition     = length(distinct(compact(var.zones))) == length(var.zones)
    error_message = "Name each zone once."
  }
}

resource "terraform_data" "subnet" {
  count = length(var.zones)
  input = var.zones[count.index]
}
