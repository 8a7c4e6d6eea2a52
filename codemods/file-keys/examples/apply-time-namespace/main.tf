resource "random_pet" "p" {}

data "kubectl_path_documents" "x" {
  pattern = "${path.module}/y/*.yaml"
  vars = {
    ns   = "ns-${random_pet.p.id}"
    role = random_pet.p.id
  }
}

resource "terraform_data" "r" {
  for_each = data.kubectl_path_documents.x.manifests
  input    = { k = each.key, v = each.value }
}
