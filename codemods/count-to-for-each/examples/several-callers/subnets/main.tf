variable "create" {
  type    = bool
  default = true
}

variable "subnets" {
  type = list(object({ name = string, cidr = string }))
}

resource "terraform_data" "subnet" {
  count = var.create ? length(var.subnets) : 0

  input = {
    name = var.subnets[count.index].name
    cidr = var.subnets[count.index]["cidr"]
    zone = element(["a", "b"], count.index)
  }
}

output "ids" {
  value = terraform_data.subnet[*].id
}
