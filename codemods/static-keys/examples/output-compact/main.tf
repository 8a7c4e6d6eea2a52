module "a" { source = "./a" }
resource "null_resource" "x" {
  for_each = toset(compact([module.a.id, module.a.other]))
  triggers = { z = each.key }
}
