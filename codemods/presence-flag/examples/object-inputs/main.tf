resource "random_id" "k" { byte_length = 2 }
module "x" {
  source  = "./m"
  logging = { bucket = random_id.k.hex }
  opts    = { role = "arn:${random_id.k.hex}", key = random_id.k.id }
  a       = random_id.k.hex
}
module "y" { source = "./m" }
