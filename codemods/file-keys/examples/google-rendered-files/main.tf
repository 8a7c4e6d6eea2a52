resource "google_service_account" "worker" {
  account_id = "worker"
}

locals {
  rendered = [
    for name in fileset("${path.module}/k8s", "*.yaml") :
    templatefile("${path.module}/k8s/${name}", {
      account = google_service_account.worker.unique_id # for workload identity
    })
  ]
}

resource "kubectl_manifest" "worker" {
  for_each  = toset(local.rendered)
  yaml_body = each.key
}
