resource "random_id" "s" { byte_length = 4 }
module "a" {
  source = "./m"
  ids    = [random_id.s.hex, "", "b"]
  main   = random_id.s.id
}
module "b" {
  source = "./m"
  ids    = ["b"]
}
