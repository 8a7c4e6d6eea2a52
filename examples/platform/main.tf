resource "aws_iam_policy" "artifacts" {
  name   = "artifacts"
  policy = jsonencode({ Statement = [{ Effect = "Allow", Action = "s3:GetObject", Resource = "*" }] })
}

module "deployer" {
  source = "./modules/role"

  policy_arns = compact([aws_iam_policy.artifacts.arn, var.audit_policy_arn])
}

resource "google_container_cluster" "apps" {
  name     = "apps"
  location = "europe-west1"
}

module "credentials" {
  source  = "terraform-google-modules/gcloud/google"
  version = "~> 3.0"

  create_cmd_body = "container clusters get-credentials apps"

  depends_on = [google_container_cluster.apps]
}

data "kubectl_path_documents" "scaler" {
  pattern = "${path.module}/manifests/*.yaml"
  vars    = { role = module.deployer.arn }
}

resource "kubectl_manifest" "scaler" {
  for_each  = toset(data.kubectl_path_documents.scaler.documents)
  yaml_body = each.value
}
