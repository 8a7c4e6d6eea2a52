resource "terraform_data" "network" {}

resource "terraform_data" "zone" {
  count = 0
}

module "platform" {
  source = "./platform"

  depends_on = [
    terraform_data.network, # routes first
    terraform_data.zone[0],
  ]
}
