resource "terraform_data" "cluster" {}

module "stack" {
  source = "./stack"
}

module "hook" {
  source = "./hook"

  depends_on = [terraform_data.cluster]
}
