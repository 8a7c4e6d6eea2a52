resource "random_pet" "role" {}

locals {
  vars = { ns = "shop", role = random_pet.role.id }
}

resource "terraform_data" "one_file" {
  for_each = toset(split("\n---\n", templatefile("${path.module}/y/a.yaml", local.vars)))
  input    = each.value
}

resource "terraform_data" "all_files" {
  for_each = toset(flatten([
    for name in fileset(path.module, "y/*.yaml") :
    split("---", templatefile("${path.module}/${name}", local.vars))
  ]))
  input = each.key
}
