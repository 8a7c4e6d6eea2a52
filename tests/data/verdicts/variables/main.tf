resource "null_resource" "new" {}

locals {
  id = null_resource.new.id
}

module "child" {
  source   = "./child"
  list     = ["a", local.id]
  set      = ["a", local.id]
  single   = [local.id]
  from_set = toset(["a", local.id])
  objects  = [{ k = "a", id = local.id }, { k = "b", id = local.id }]
  map      = { a = local.id }
  narrow   = { k = "a", id = local.id }
  wrapped  = { id = local.id }
  prefixed = "arn:${local.id}"
  filled   = { id = local.id }
  required = local.id
  replaced = null
}
