resource "random_id" "s" { byte_length = 4 }
resource "random_integer" "n" {
  min = 1
  max = 3
}
data "external" "x" { program = ["echo", random_id.s.hex] }
module "a" {
  source = "./m"
  ids    = split(",", data.external.x.result.ids)
  id     = data.external.x.result.id
}
resource "null_resource" "a" { count = length(range(random_integer.n.result)) }
resource "null_resource" "b" { count = length(split("a", random_id.s.hex)) }
resource "null_resource" "c" { count = length(regexall("a", random_id.s.hex)) > 0 ? 1 : 0 }
resource "null_resource" "d" { count = length(distinct([substr(random_id.s.hex, 0, 1), "a"])) }
resource "null_resource" "e" { count = length(random_id.s.hex) }
resource "null_resource" "f" { count = length(distinct([random_integer.n.result, 1])) }
resource "null_resource" "g" { count = length([for x in [random_id.s.hex] : x if x != "abc"]) }
