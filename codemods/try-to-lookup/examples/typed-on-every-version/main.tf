resource "random_pet" "host" {}

module "app" {
  source   = "./app"
  stage    = "live"
  hosts    = { live = { web = random_pet.host.id } }
  defaults = { labels = { owner = random_pet.host.id } }
}

module "bare" {
  source = "./app"
  stage  = null
}
