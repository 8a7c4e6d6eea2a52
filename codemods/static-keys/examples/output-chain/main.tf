resource "random_id" "a" { byte_length = 4 }
resource "random_id" "b" { byte_length = 4 }

module "m" {
  source = "./m"
  ids    = [random_id.a.hex, random_id.b.hex]
}
resource "null_resource" "alarm" {
  for_each = module.m.logs
  triggers = { net = each.key, log = each.value }
}
