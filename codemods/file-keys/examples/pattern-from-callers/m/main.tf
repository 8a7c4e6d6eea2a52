variable "pattern" {
  type = string
}

variable "vars" {
  type = map(string)
}

data "kubectl_path_documents" "x" {
  pattern = var.pattern
  vars    = var.vars
}

resource "terraform_data" "r" {
  for_each = toset(data.kubectl_path_documents.x.documents)
  input    = each.value
}
