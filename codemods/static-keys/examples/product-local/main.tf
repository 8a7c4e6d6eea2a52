resource "random_id" "subnet" {
  for_each    = toset(["a", "b"])
  byte_length = 4
}
resource "random_id" "sg" {
  count       = 2
  byte_length = 4
}

locals {
  pairs = [
    for p in setproduct(values(random_id.subnet)[*].hex, random_id.sg[*].hex) : {
      subnet = p[0]
      sg     = p[1]
    }
  ]
}

resource "null_resource" "x" {
  for_each = { for p in local.pairs : "${p.subnet}.${p.sg}" => p }
  triggers = each.value
}
