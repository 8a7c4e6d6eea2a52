resource "random_id" "a" { byte_length = 4 }
resource "random_id" "b" { byte_length = 4 }
module "m" {
  source = "./m"
  vpcs   = { east = random_id.a.hex, west = random_id.b.hex }
  cfg    = { name = "x", subnet_ids = [random_id.a.hex, random_id.b.hex] }
}
