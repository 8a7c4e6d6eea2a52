resource "terraform_data" "subnet" {
  count = 2
}

module "routes" {
  source     = "./routes"
  subnet_ids = terraform_data.subnet[*].id
}
