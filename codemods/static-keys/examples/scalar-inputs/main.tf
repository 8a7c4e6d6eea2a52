resource "random_pet" "a" {}
module "m" {
  source  = "./m"
  project = random_pet.a.id
  roles   = ["viewer", "editor"]
}
module "n" {
  source  = "./m"
  project = "known"
  roles   = ["viewer"]
}
