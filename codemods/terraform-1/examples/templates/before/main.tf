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
data "template_file" "host" {
  count    = length(random_pet.host)
  template = file("${path.module}/host.tpl")

  vars = {
    name = random_pet.host[count.index].id
    port = var.port # for the health check
  }
}

data "template_file" "service" {
  for_each = var.names
  template = file("${path.module}/service.tpl")

  vars = {
    name  = each.key
    port  = var.port
    debug = true
    hosts = join(",", data.template_file.host.*.rendered)
  }
}

data "template_file" "banner" {
  template = file("${path.module}/banner.tpl")
}

resource "terraform_data" "service" {
  for_each = var.names
  input    = data.template_file.service[each.key].rendered

  depends_on = [data.template_file.banner]
}

output "first_host" {
  value = data.template_file.host[0].rendered
}

output "banner" {
  value = data.template_file.banner.rendered
}
