module "site" {
  source   = "./site"
  for_each = toset(["eu", "us"])

  region = each.key
}

output "queues" {
  value = module.site
}
