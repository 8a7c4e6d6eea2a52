resource "terraform_data" "account" {}

module "regions" {
  source     = "./regions"
  depends_on = [terraform_data.account]
}

resource "terraform_data" "replica" {
  for_each = module.regions.names
  input    = each.key
}
