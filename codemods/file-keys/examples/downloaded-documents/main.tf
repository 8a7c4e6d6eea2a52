resource "aws_s3_bucket" "releases" {}

data "http" "operator" {
  url = "https://${aws_s3_bucket.releases.bucket_domain_name}/operator.yaml"
}

data "kubectl_file_documents" "operator" {
  content = data.http.operator.response_body
}

resource "kubectl_manifest" "operator" {
  for_each  = data.kubectl_file_documents.operator.manifests
  yaml_body = each.value
}
