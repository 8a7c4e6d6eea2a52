resource "random_id" "zone" {
  byte_length = 4
}

module "host" {
  source = "./host"
  zone   = { id = random_id.zone.hex }
  groups = [random_id.zone.hex]
}
