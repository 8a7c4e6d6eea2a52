resource "random_pet" "target" {}

module "routes" {
  source = "./routes"
  tables = { main = { routes = { default = { to = random_pet.target.id, weight = 1 } } } }
  peers  = [random_pet.target.id]
}

# These rely on the errors that try swallows.
module "other" {
  source = "./routes"
  tables = { legacy = "none", unset = null, empty = {} }
  peers  = "only-one"
}
