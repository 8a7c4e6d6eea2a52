resource "random_pet" "database" {}

data "kubectl_file_documents" "storefront" {
  content = templatefile("${path.module}/templates/storefront.yaml", {
    namespace = "shop"
    db_host   = random_pet.database.id
  })
}

# The same documents with placeholders for apply-time values, so that a plan can list them.
data "kubectl_file_documents" "storefront_outline" {
  content = templatefile("${path.module}/templates/storefront.yaml", {
    namespace = "shop"
    db_host   = "__db_host__"
  })
}

locals {
  # The real documents as the outline lists them. tobool fails, rather than drop one it lacks.
  storefront_manifests = {
    for key in keys(data.kubectl_file_documents.storefront_outline.manifests) : key => (
      length(data.kubectl_file_documents.storefront.manifests) == length(data.kubectl_file_documents.storefront_outline.manifests)
      ? data.kubectl_file_documents.storefront.manifests[key]
      : tobool("storefront and its outline have different documents")
    )
  }
}

resource "terraform_data" "storefront" {
  for_each = local.storefront_manifests

  input          = each.value
}

output "objects" {
  value = keys(terraform_data.storefront)
}
