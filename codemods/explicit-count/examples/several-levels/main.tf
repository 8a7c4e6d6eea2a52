module "net" {
  source = "./net"
  zones  = ["a", "b"]
}
module "app" {
  source  = "./app"
  subnets = module.net.ids
}
