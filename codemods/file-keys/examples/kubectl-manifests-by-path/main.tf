variable "install_karpenter" {
  type    = bool
  default = true
}

resource "aws_iam_role" "node" {
  name_prefix        = "karpenter-node-"
  assume_role_policy = file("${path.module}/trust.json")
}

data "kubectl_path_documents" "karpenter" {
  count = var.install_karpenter ? 1 : 0

  pattern = "${path.module}/karpenter/*.yaml"
  vars = {
    cluster = "orders"
    role    = aws_iam_role.node.name
  }
}

resource "kubectl_manifest" "karpenter" {
  for_each  = var.install_karpenter ? data.kubectl_path_documents.karpenter[0].manifests : {}
  yaml_body = each.value
}
