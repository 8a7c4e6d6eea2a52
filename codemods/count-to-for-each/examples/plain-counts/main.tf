locals {
  zones = ["a", "b"]
}

resource "terraform_data" "switch" {
  count = length(local.zones) > 0 ? 1 : 0
  input = local.zones[count.index]
}

resource "terraform_data" "numbered" {
  count = length(local.zones)
  input = "worker-${count.index}"
}
