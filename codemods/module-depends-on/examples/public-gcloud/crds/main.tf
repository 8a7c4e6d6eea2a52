resource "kubernetes_namespace" "system" {
  metadata {
    name = "system"
  }
}

module "apply" {
  source = "git::https://github.com/terraform-google-modules/terraform-google-gcloud.git//modules/kubectl-wrapper?ref=v3.1.2"

  kubectl_create_command = "kubectl apply -f crds.yaml"
  module_depends_on      = [kubernetes_namespace.system]
}
