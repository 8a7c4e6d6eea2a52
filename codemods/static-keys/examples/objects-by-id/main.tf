resource "random_id" "a" { byte_length = 4 }
resource "random_id" "b" { byte_length = 4 }

module "m" {
  source  = "./m"
  subnets = [{ id = random_id.a.hex, zone = "x" }, { id = random_id.b.hex, zone = "y" }]
}
