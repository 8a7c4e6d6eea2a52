resource "terraform_data" "key" {}

module "plain" {
  source = "./store"
  key    = "none"
}

module "encrypted" {
  source = "./store"
  key    = terraform_data.key.id
}

module "report" {
  source     = "./report"
  depends_on = [module.plain]
}
