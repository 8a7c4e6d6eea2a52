resource "google_project_service" "container" {
  service = "container.googleapis.com"
}

module "gke" {
  source  = "terraform-google-modules/kubernetes-engine/google"
  version = "~> 30.0"
  name    = "main"
}

module "credentials" {
  source  = "terraform-google-modules/gcloud/google"
  version = "~> 2.0"

  create_cmd_body = "container clusters get-credentials main"

  depends_on = [module.gke]
}

module "crds" {
  source = "./crds"

  depends_on = [module.gke, google_project_service.container]
}
