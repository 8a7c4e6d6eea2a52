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
  kubernetes = {
    host = "https://cluster.example"

    exec = {
      api_version = "client.authentication.k8s.io/v1beta1"
      command     = "aws"
      args        = ["eks", "get-token"] # as the CLI is logged in
    }
  }

  registries = [
    {
      url      = "oci://registry.example"
      username = "ci"
      password = "example"
    },
  ]

  experiments = { manifest = true }
}

resource "helm_release" "ingress" {
  name  = "ingress"
  chart = "ingress-nginx"

  set = concat(
    [
      # Behind the shared load balancer.
      {
        name  = "service.type"
        value = "ClusterIP"
      },
      {
        name  = "config"
        value = <<-EOT
      gzip on;
    EOT
        type  = "string"
      }, # nginx reads it as it is
    ],
    # The caller's own come last.
    [
      for key, set in var.values : {
        name  = key
        value = set
      }
    ],
  )

  set_list = [
    {
      name  = "hosts"
      value = ["a.example", "b.example"]
    },
  ]

  set_sensitive = [
    for secret in var.secrets : {
      name  = secret.name
      value = secret["value"]
    }
  ]

  postrender = one([
    for postrender in(var.renderer == null ? [] : [var.renderer]) : {
      binary_path = postrender
    }
  ])

  lifecycle {
    ignore_changes = [set_list]
  }
}

data "helm_template" "preview" {
  name  = "preview"
  chart = "ingress-nginx"

  set = [
    {
      name  = "replicas"
      value = 1
    },
  ]
}

locals {
  metadata = helm_release.ingress.metadata
}

output "revision" {
  value = helm_release.ingress.metadata.revision
}

output "namespace" {
  value = local.metadata.namespace
}
