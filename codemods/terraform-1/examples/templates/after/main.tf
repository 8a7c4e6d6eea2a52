variable "port" {
  default = 8080
}

variable "names" {
  type    = set(string)
  default = ["api", "web"]
}

resource "random_pet" "host" {
  count = 2
}

# What each host is called.
locals {
  host = [
    for index in range(length(random_pet.host)) :
    templatefile("${path.module}/host.tpl", {
      name = random_pet.host[index].id
      port = var.port # for the health check
    })
  ]
}

locals {
  service = {
    for key, value in var.names :
    key => templatefile("${path.module}/service.tpl", {
      name  = key
      port  = tostring(var.port)
      debug = "true"
      hosts = join(",", local.host)
    })
  }
}

locals {
  banner = templatefile("${path.module}/banner.tpl", {})
}

resource "terraform_data" "service" {
  for_each = var.names
  input    = local.service[each.key]

  depends_on = [local.banner]
}

output "first_host" {
  value = local.host[0]
}

output "banner" {
  value = local.banner
}
