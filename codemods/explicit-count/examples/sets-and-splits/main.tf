variable "n" { default = 2 }
variable "extra" { default = ["x"] }
resource "random_id" "s" {
  count       = var.n
  byte_length = 4
}
resource "random_id" "t" { byte_length = 4 }
module "a" {
  source = "./m"
  ids    = random_id.s[*].hex
}
module "b" {
  source = "./m"
  ids    = concat(random_id.s[*].hex, [random_id.t.hex], var.extra)
}
module "c" {
  source = "./l"
  ids    = distinct(random_id.s[*].hex)
  csv    = join(",", random_id.s.*.hex)
}
module "d" {
  source = "./l"
  ids    = sort(compact(flatten([random_id.s[*].hex, random_id.t.hex, var.extra])))
  csv    = "${random_id.t.hex},fixed"
}
