resource "terraform_data" "cluster" {}

resource "random_pet" "name" {}

module "jobs" {
  source = "./jobs"

  depends_on = [terraform_data.cluster, random_pet.name]
}
