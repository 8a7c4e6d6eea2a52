locals {
  env = read_terragrunt_config(find_in_parent_folders("env.hcl"))
}

terraform {
  source = "git::file://REMOTE//app?ref=v1"
}

inputs = merge(local.env.locals)
