resource "google_container_cluster" "main" {
  name = "main"
}

module "asm" {
  source  = "terraform-google-modules/kubernetes-engine/google//modules/asm"
  version = "21.2.0"

  cluster_name = "main"
  depends_on   = [google_container_cluster.main]
}
