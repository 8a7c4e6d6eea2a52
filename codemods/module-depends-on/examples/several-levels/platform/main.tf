resource "terraform_data" "cluster" {}

module "agents" {
  source   = "./agents"
  for_each = toset(["blue", "green"])

  pool       = each.key
  depends_on = [terraform_data.cluster]
}

module "labels" {
  source = "./labels"
}

output "labels" {
  value = module.labels.id
}
