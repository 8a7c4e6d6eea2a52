resource "random_id" "a" { byte_length = 4 }
module "m" {
  source = "./m"
  ids    = [random_id.a.hex]
}
module "n" {
  source = "./m"
  more   = [random_id.a.hex, "k"]
}
