resource "terraform_data" "cluster" {}

module "stack" {
  source = "./stack"

  depends_on = [terraform_data.cluster]
}

# No call of this module has `depends_on`, so it is left alone.
module "report" {
  source = "./report"
}

module "hook" {
  source = "./hook"

  depends_on = [terraform_data.cluster]
}
