resource "google_container_cluster" "main" {
  name = "main"
}

module "unheard_of" {
  source     = "example/tools/google"
  depends_on = [google_container_cluster.main]
}

module "before_the_data_source" {
  source     = "terraform-google-modules/gcloud/google"
  version    = "~> 1.2.0"
  depends_on = [google_container_cluster.main]
}

module "switched_off" {
  source     = "terraform-google-modules/gcloud/google"
  version    = "~> 3.1"
  enabled    = false
  depends_on = [google_container_cluster.main]
}
