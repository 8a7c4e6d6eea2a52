resource "random_id" "a" { byte_length = 4 }
resource "random_id" "role" { byte_length = 4 }
module "m" {
  source = "./m"
  role   = random_id.role.hex
  arns   = [random_id.a.hex, "ro"]
}
