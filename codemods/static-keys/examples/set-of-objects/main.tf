resource "random_id" "a" { byte_length = 4 }
resource "random_id" "b" { byte_length = 4 }
module "m" {
  source = "./m"
  grants = [{ who = random_id.a.hex, role = "r" }, { who = random_id.b.hex, role = "w" }]
}
