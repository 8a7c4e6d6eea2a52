resource "random_id" "a" { byte_length = 4 }
resource "random_id" "b" { byte_length = 4 }

module "svc" {
  source = "./svc"
  groups = [random_id.a.hex, random_id.b.hex]
}
output "ids" { value = module.svc.ids[random_id.a.hex] }
