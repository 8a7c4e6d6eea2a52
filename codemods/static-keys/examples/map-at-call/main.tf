resource "random_id" "a" { byte_length = 4 }
resource "random_id" "b" { byte_length = 4 }

module "m" {
  source = "./m"
  routes = {
    (random_id.a.hex)    = "10.0.0.0/8"
    "${random_id.b.hex}" = "10.1.0.0/16"
    fixed                = "10.2.0.0/16"
  }
}
