resource "random_pet" "p" {}

module "m" {
  source  = "./m"
  pattern = "${path.module}/y/*.yaml"
  vars    = { ns = "shop", role = random_pet.p.id }
}

module "n" {
  source  = "./m"
  pattern = "${path.module}/y/a*.yaml"
  vars    = { ns = "other", role = "fixed" }
}
