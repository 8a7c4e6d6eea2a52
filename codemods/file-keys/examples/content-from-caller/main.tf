resource "random_pet" "p" {}

module "m" {
  source  = "./m"
  content = templatefile("${path.module}/y/a.yaml", { ns = "shop", role = random_pet.p.id })
}

module "n" {
  source  = "./m"
  content = file("${path.module}/y/b.yaml")
}
