codemod "helm-3" {
  summary  = "Upgrade to version 3 of the Helm provider"
  opt_in   = true
  safe     = true
  versions = { helm = ">= 3.0" }

  blocks_to_attribute {
    provider = "helm"
    from     = "kubernetes.exec"
    single   = true
  }

  blocks_to_attribute {
    provider = "helm"
    from     = "kubernetes"
    single   = true
  }

  blocks_to_attribute {
    provider = "helm"
    from     = "experiments"
    single   = true
  }

  blocks_to_attribute {
    provider = "helm"
    from     = "registry"
    to       = "registries"
  }

  blocks_to_attribute {
    resource = "helm_release"
    data     = "helm_template"
    from     = "set"
  }

  blocks_to_attribute {
    resource = "helm_release"
    data     = "helm_template"
    from     = "set_list"
  }

  blocks_to_attribute {
    resource = "helm_release"
    data     = "helm_template"
    from     = "set_sensitive"
  }

  blocks_to_attribute {
    resource = "helm_release"
    data     = "helm_template"
    from     = "postrender"
    single   = true
  }

  change_attribute_type {
    resource = "helm_release"
    name     = "metadata"
    from     = "list"
    to       = "object"
  }

  report {
    data    = "helm_template"
    name    = "set_string"
    message = "It is gone. Add each value to `set`, with `type = \"string\"`."
  }
}
