resource "terraform_data" "operator" {}

resource "terraform_data" "namespace" {
  input = "queues"
}

data "local_file" "queues" {
  filename = "${path.module}/${terraform_data.namespace.input}.json"

  depends_on = [
    terraform_data.operator, # brings the CRDs
  ]
}

resource "terraform_data" "queue" {
  for_each = toset(jsondecode(data.local_file.queues.content))
  input    = each.key
}
