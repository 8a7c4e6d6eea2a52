module "public" {
  source = "./subnets"
  subnets = [
    { name = "web", cidr = "10.0.1.0/24" },
    { name = "edge", cidr = "10.0.2.0/24" },
  ]
}

module "private" {
  source   = "./subnets"
  for_each = { blue = 1, green = 2 }

  subnets = [{ name = "app-${each.key}", cidr = "10.${each.value}.0.0/24" }]
}

module "spare" {
  source  = "./subnets"
  create  = false
  subnets = null
}

output "ids" {
  value = [module.public.ids, module.private["blue"].ids, module.spare.ids]
}
