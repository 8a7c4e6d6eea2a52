resource "azurerm_user_assigned_identity" "dns" {
  name                = "dns"
  location            = "westeurope"
  resource_group_name = "platform"
}

data "kubectl_file_documents" "issuer" {
  content = <<-YAML
    apiVersion: cert-manager.io/v1
    kind: ClusterIssuer
    metadata:
      name: acme
    spec:
      clientID: ${azurerm_user_assigned_identity.dns.client_id}
  YAML
}

resource "kubectl_manifest" "issuer" {
  count     = length(data.kubectl_file_documents.issuer.documents)
  yaml_body = element(data.kubectl_file_documents.issuer.documents, count.index)
}
