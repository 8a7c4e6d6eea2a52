variable "values" {
  type    = map(string)
  default = {}
}

variable "secrets" {
  type    = list(object({ name = string, value = string }))
  default = []
}

variable "renderer" {
  type    = string
  default = null
}

provider "helm" {
  kubernetes {
    host = "https://cluster.example"

    exec {
      api_version = "client.authentication.k8s.io/v1beta1"
      command     = "aws"
      args        = ["eks", "get-token"] # as the CLI is logged in
    }
  }

  registry {
    url      = "oci://registry.example"
    username = "ci"
    password = "example"
  }

  experiments { manifest = true }
}

resource "helm_release" "ingress" {
  name  = "ingress"
  chart = "ingress-nginx"

  # Behind the shared load balancer.
  set {
    name  = "service.type"
    value = "ClusterIP"
  }

  set_list {
    name  = "hosts"
    value = ["a.example", "b.example"]
  }

  set {
    name  = "config"
    value = <<-EOT
      gzip on;
    EOT
    type  = "string"
  } # nginx reads it as it is

  # The caller's own come last.
  dynamic "set" {
    for_each = var.values

    content {
      name  = set.key
      value = set.value
    }
  }

  dynamic "set_sensitive" {
    for_each = var.secrets
    iterator = secret

    content {
      name  = secret.value.name
      value = secret.value["value"]
    }
  }

  dynamic "postrender" {
    for_each = var.renderer == null ? [] : [var.renderer]

    content {
      binary_path = postrender.value
    }
  }

  lifecycle {
    ignore_changes = [set_list]
  }
}

data "helm_template" "preview" {
  name  = "preview"
  chart = "ingress-nginx"

  set {
    name  = "replicas"
    value = 1
  }
}

locals {
  metadata = helm_release.ingress.metadata
}

output "revision" {
  value = helm_release.ingress.metadata[0].revision
}

output "namespace" {
  value = local.metadata.0.namespace
}
