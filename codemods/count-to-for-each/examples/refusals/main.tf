resource "terraform_data" "network" {}

locals {
  repeated     = ["a", "b", "a"]
  computed     = [terraform_data.network.id]
  secret       = [sensitive("hunter2")]
  nameless     = [{ from = 80, to = 81 }]
  by_workspace = terraform.workspace == "prod" ? ["a", "b"] : ["b"]
}

resource "terraform_data" "repeated" {
  count = length(local.repeated)
  input = local.repeated[count.index]
}

resource "terraform_data" "computed" {
  count = length(local.computed)
  input = local.computed[count.index]
}

resource "terraform_data" "secret" {
  count = length(local.secret)
  input = local.secret[count.index]
}

resource "terraform_data" "nameless" {
  count = length(local.nameless)
  input = local.nameless[count.index]
}

resource "terraform_data" "by_workspace" {
  count = length(local.by_workspace)
  input = local.by_workspace[count.index]
}
