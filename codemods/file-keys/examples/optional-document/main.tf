resource "random_pet" "p" {}

data "kubectl_path_documents" "x" {
  pattern = "${path.module}/y/*.yaml"
  vars = {
    ns   = "shop"
    role = random_pet.p.id
  }
}

resource "terraform_data" "r" {
  for_each = toset(data.kubectl_path_documents.x.documents)
  input    = each.value
}

