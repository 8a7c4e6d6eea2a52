variable "content" {
  type = string
}

data "kubectl_file_documents" "x" {
  content = var.content
}

resource "terraform_data" "r" {
  for_each = data.kubectl_file_documents.x.manifests
  input    = each.value
}
