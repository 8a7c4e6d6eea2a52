module "net" { source = "./net" }
resource "null_resource" "assoc" {
  for_each = toset(concat(module.net.private_ids, module.net.public_ids))
  triggers = { subnet = each.value }
}
output "all" { value = [for a in null_resource.assoc : a.triggers.subnet] }
