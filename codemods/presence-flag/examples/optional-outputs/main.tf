variable "dns" { default = true }
module "zone" {
  source = "./zone"
  create = var.dns
}
module "a" {
  source  = "./host"
  zone_id = module.zone.one
}
module "b" {
  source  = "./host"
  zone_id = module.zone.tried
}
module "c" {
  source = "./host"
  ref    = module.zone.joined
}
module "d" {
  source = "./host"
  ref    = module.zone.old
}
