resource "random_pet" "p" {}

data "kubectl_path_documents" "x" {
  pattern = "${path.module}/y/*.yaml"
  vars = {
    ns   = "shop"
    role = "x"
  }
}

resource "terraform_data" "r" {
  for_each = toset(data.kubectl_path_documents.x.documents)
  input    = each.key
}

resource "terraform_data" "p" {
  for_each = toset([for f in fileset(path.module, "y/*.yaml") : file(f)])
  input    = each.value
}
