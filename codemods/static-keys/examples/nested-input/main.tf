resource "random_id" "p" { byte_length = 4 }
module "m" {
  source = "./m"
  roles = {
    app = { policies = [random_id.p.hex, "ro"] }
    ops = { policies = ["admin"] }
  }
}
