module "network" {
  source = "../.."
  zones  = ["a", "b"]
}
