resource "random_password" "token" {
  length  = 20
  special = false
}

data "kubectl_path_documents" "agent" {
  pattern        = "${path.module}/agent/*.yaml"
  sensitive_vars = { token = random_password.token.result }
}

resource "terraform_data" "agent" {
  for_each = toset(data.kubectl_path_documents.agent.documents)
  input    = each.value
}
