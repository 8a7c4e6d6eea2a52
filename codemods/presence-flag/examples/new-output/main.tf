module "zone" {
  source = "./zone"
}

module "host" {
  source  = "./host"
  zone_id = module.zone.id
}
