resource "random_id" "k" { byte_length = 2 }
module "app" {
  source = "./app"
  key    = random_id.k.hex
}
module "plain" { source = "./app" }
